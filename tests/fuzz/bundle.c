#define _GNU_SOURCE /* memmem */
#include "fuzz/bundle.h"

#include <stdio.h>

#define MARK_SIZE (sizeof ENTRY_MARK - 1)

bool take_entry(entry *out, slice *rest)
{
    if (rest->n < MARK_SIZE || !slice_is(slice_cut(rest, MARK_SIZE), ENTRY_MARK))
        return false;
    out->name = slice_take(rest, '\n');
    const char *end = memmem(rest->at, rest->n, ENTRY_MARK, MARK_SIZE);
    out->bytes = slice_cut(rest, end ? (size_t)(end - rest->at) : rest->n);
    return true;
}

slice find_entry(slice bundle, const char *name)
{
    for (entry e; take_entry(&e, &bundle);)
        if (slice_is(e.name, name))
            return e.bytes;
    return slice_of("");
}

void write_entries(slice bundle)
{
    remove_folder("in");
    for (entry e; take_entry(&e, &bundle);) {
        char path[64];
        snprintf(path, sizeof path, "%.*s", (int)e.name.n, e.name.at);
        if (strncmp(path, "in/", 3) == 0 && !strstr(path, ".."))
            try_to_write_file(path, e.bytes);
    }
}

slice copy_text_entry(slice bundle)
{
    slice text = find_entry(bundle, "text");
    char *copy = malloc(MAX(text.n, 1));
    require(copy);
    return (slice){memcpy(copy, text.at, text.n), text.n};
}
