#include "train/level_list.h"

#include <stdio.h>

#include "base/error.h"

const char *level_name(level_id id)
{
    static const char *const names[N_HLD_LEVELS] = {"word", "pos", "dep", "semantic"};
    return names[id];
}

hld_status level_list_parse(level_list *out, const char *names, hld_error *err)
{
    *out = (level_list){};
    for (slice rest = slice_of(names ? names : ""); rest.n > 0;) {
        slice name = slice_trim(slice_take(&rest, ','));
        level_id id = 0;
        while (id < N_HLD_LEVELS && !slice_is(name, level_name(id)))
            id++;
        if (id == N_HLD_LEVELS)
            return fail(err, HLD_ERR_ARGUMENT,
                        "--levels takes some of word,pos,dep,semantic, not \"%s\"", names);
        out->has[id] = true;
    }
    for (level_id id = 0; id < N_HLD_LEVELS; id++) {
        out->has[id] |= !names;
        if (out->has[id])
            out->at[out->n++] = id;
    }
    return HLD_OK;
}

void add_level_names(model_writer *writer, const level_list *levels)
{
    char names[sizeof "word pos dep semantic"] = "";
    for (size_t i = 0, used = 0; i < levels->n; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? " " : "",
                                 level_name(levels->at[i]));
    model_writer_add_text(writer, "model", "levels", names);
}
