/* Reads a column through Arrow's C interface, in place. */
#ifndef HLD_PYTHON_ARROW_H
#define HLD_PYTHON_ARROW_H

#include "block.h"

/* Each scores every row before it returns. They take what `__arrow_c_array__` and
 * `__arrow_c_stream__` give. */
bool add_arrow_array(text_block *block, PyObject *capsules);
bool add_arrow_stream(text_block *block, PyObject *capsule);

#endif
