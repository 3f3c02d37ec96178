/* Reads what a pickle of Python's describes, and runs none of it: a call is only written down. It
 * knows the instructions that a state dict needs, of protocols 2 to 5. */
#ifndef HLD_PRETRAINED_HUB_PICKLE_H
#define HLD_PRETRAINED_HUB_PICKLE_H

#include "pretrained/hub/part_file.h"

typedef enum {
    PICKLE_NONE,
    PICKLE_COUNT, /* An integer from 0 up. */
    PICKLE_TEXT,
    PICKLE_TUPLE,
    PICKLE_NAME,       /* Its items are a module and a name in that. */
    PICKLE_CALL,       /* Its items are a function and a tuple of arguments. */
    PICKLE_PERSISTENT, /* Its item tells the reader where to find an object. */
    PICKLE_OTHER       /* Lists and dictionaries too. */
} pickle_kind;

/* A value's number. 0 is None, which the accessors also give for what is not there. */
typedef uint32_t pickled;

typedef struct {
    pickle_kind kind;
    uint32_t first_item, n_items;
    size_t count;
    slice text; /* In the file. */
} pickle_value;

/* What was put into a dictionary or a list, or into the result of a call. */
typedef struct {
    pickled owner, key, value;
} pickle_entry;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(pickle_value) values;
    ARRAY(pickled) items;
    ARRAY(pickle_entry) entries;
    pickled root;
} pickle;

/* Replaces `out` with the pickle that it takes from `*rest`, which is part of `file`. */
hld_status pickle_read(pickle *out, slice *rest, const part_file *file, hld_error *err);
void pickle_free(pickle *p);

static inline const pickle_value *pickle_get(const pickle *p, pickled value)
{
    return &p->values.at[value];
}

pickled pickle_item(const pickle *p, pickled value, size_t index);

/* False for anything but a count. */
bool pickle_count(size_t *out, const pickle *p, pickled value);

/* The name, if the value is a name in that module; otherwise empty. */
slice pickle_name(const pickle *p, pickled value, const char *module);

#endif
