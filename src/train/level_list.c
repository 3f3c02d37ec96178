#include "train/level_list.h"

#include <stdio.h>

#include "base/error.h"

const char *const hld_level_names[] = {"word", "pos", "dep", "semantic", nullptr};

#define LIST_SIZE ((size_t)MAX_LEVELS * LEVEL_NAME_SIZE)

static const char *join(char out[LIST_SIZE], const char *const *names, const char *between)
{
    *out = '\0';
    for (size_t i = 0, used = 0; i < MAX_LEVELS && names[i]; i++)
        used += (size_t)snprintf(out + used, LIST_SIZE - used, "%s%s", i ? between : "", names[i]);
    return out;
}

hld_status level_list_parse(level_list *out, const char *names, const char *const *choices,
                            hld_error *err)
{
    char list[LIST_SIZE];
    *out = (level_list){};
    for (slice rest = slice_of(names ? names : ""); rest.n > 0;) {
        slice name = slice_trim(slice_take(&rest, ','));
        size_t id = 0;
        while (choices[id] && !slice_is(name, choices[id]))
            id++;
        if (!choices[id])
            return fail(err, HLD_ERR_ARGUMENT, "--levels takes some of %s, not \"%s\"",
                        join(list, choices, ","), names);
        out->has[id] = true;
    }
    for (size_t id = 0; choices[id]; id++) {
        out->has[id] |= !names;
        if (out->has[id]) {
            out->names[out->n] = choices[id];
            out->at[out->n++] = id;
        }
    }
    return HLD_OK;
}

void add_level_names(model_writer *writer, const level_list *levels)
{
    char list[LIST_SIZE];
    model_writer_add_text(writer, "model", "levels", join(list, levels->names, " "));
}
