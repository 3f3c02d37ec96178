/* One input that holds several named things, such as a folder's files. Each entry is the mark, its
 * name, a line break and its bytes. A mutation changes one entry, so small ones get their share. */
#ifndef HLD_TESTS_FUZZ_BUNDLE_H
#define HLD_TESTS_FUZZ_BUNDLE_H

#include "fuzz/fuzz.h"

/* As in bundles.py. */
#define ENTRY_MARK "\n==entry==> "

typedef struct {
    slice name, bytes;
} entry;

/* False unless `*rest` starts with one. */
bool take_entry(entry *out, slice *rest);

/* Empty where there is none. */
slice find_entry(slice bundle, const char *name);

/* Leaves in the folder "in" a file for each entry whose name starts with "in/", and no others. */
void write_entries(slice bundle);

/* The entry "text", on the heap where a sanitizer guards its ends. Free its bytes. */
slice copy_text_entry(slice bundle);

#endif
