/* Characters and lower case as Python's str sees them, for models that were trained on its view. */
#ifndef HLD_TEXT_PYTHON_STR_H
#define HLD_TEXT_PYTHON_STR_H

#include <stdint.h>

#include "base/array.h"

bool python_isalpha(int32_t code_point);
bool python_isupper(int32_t code_point);
bool python_isdigit(int32_t code_point);
bool python_isspace(int32_t code_point);

/* Appends str.lower() of valid UTF-8. */
void python_lower(buffer *out, slice text);

#endif
