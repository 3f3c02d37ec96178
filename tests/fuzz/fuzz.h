/* What a fuzz target defines, and what it may use. Each fuzz_NAME.c is one target: scripts/fuzz
 * runs it under libFuzzer, and the unit tests give it the inputs in findings/NAME. */
#ifndef HLD_TESTS_FUZZ_FUZZ_H
#define HLD_TESTS_FUZZ_FUZZ_H

#include <string.h>

#include "base/array.h"
#include "hld.h"

/* The target. `input` lies on the heap, where a sanitizer guards its ends. The working folder is a
 * scratch folder of the process's own. */
void fuzz(slice input);

/* A finding, unless the condition holds. */
#define require(condition)                                                                         \
    ((condition) ? (void)0 : fail_requirement(#condition, __FILE__, __LINE__))
[[noreturn]] void fail_requirement(const char *condition, const char *file, int line);

/* From names and values in turn, which end with null. */
hld_options *options_of(const char *const *settings);

/* Each makes the folders above the file too. The second allows for a path that cannot be a file's.
 */
void write_file(const char *path, slice bytes);
bool try_to_write_file(const char *path, slice bytes);

void remove_folder(const char *path);

/* For the two drivers. It first makes absolute each argument that is a path, the program's too,
 * beside which the library finds its models. The folder is removed when the process exits. */
void enter_scratch_folder(char **arguments);

#endif
