#include "annotate/templates.h"

#include "base/error.h"
#include "base/hash.h"

/* Reads "name" or "name[offset]". */
static bool add_part(feature_template *t, slice text, stream_id n_streams)
{
    slice name = slice_take(&text, '[');
    stream_id id = 0;
    while (id < n_streams && !slice_is(name, stream_name(id)))
        id++;
    long offset = 0;
    if (text.n > 0) {
        char *end;
        offset = strtol(text.at, &end, 10);
        if (end != text.at + text.n - 1 || *end != ']')
            return false;
    }
    if (id == n_streams || offset < -STREAM_MARGIN || offset > STREAM_MARGIN ||
        t->n_parts == MAX_TEMPLATE_PARTS)
        return false;
    t->streams[t->n_parts] = id;
    t->offsets[t->n_parts++] = (int)offset;
    t->seed = hash_mix(hash_mix(t->seed, (uint32_t)hash_bytes(name.at, name.n)), (uint32_t)offset);
    return true;
}

hld_status templates_parse(template_set *set, const char *text, stream_id n_streams, hld_error *err)
{
    *set = (template_set){};
    slice rest = slice_of(text);
    do {
        if (set->n == MAX_TEMPLATES)
            return fail(err, HLD_ERR_ARGUMENT, "more than %d templates", MAX_TEMPLATES);
        slice whole = slice_trim(slice_take(&rest, ',')), parts = whole;
        feature_template *t = &set->at[set->n++];
        do {
            if (!add_part(t, slice_take(&parts, ' '), n_streams))
                return fail(err, HLD_ERR_ARGUMENT, "\"%.*s\" is not a template such as \"%s\"",
                            (int)MIN(whole.n, 100), whole.at, "tag[-1] tag");
            parts = slice_trim(parts);
        } while (parts.n > 0);
    } while (rest.n > 0);
    return HLD_OK;
}

hld_status templates_open(template_set *set, const model_file *file, const char *part,
                          const char *field, stream_id n_streams, hld_error *err)
{
    const char *text;
    TRY(model_file_text(&text, file, part, field, err));
    if (templates_parse(set, text, n_streams, err) != HLD_OK)
        return fail(err, HLD_ERR_VERSION,
                    "%s uses features that this build lacks (%s.%s); "
                    "upgrade hld",
                    file->path, part, field);
    return HLD_OK;
}

void templates_hash(passage *p, const template_set *set, const kernel_set *kernels)
{
    for (size_t i = 0; i < set->n; i++) {
        const feature_template *t = &set->at[i];
        const uint32_t *parts[MAX_TEMPLATE_PARTS];
        for (size_t j = 0; j < t->n_parts; j++)
            parts[j] = stream_of(p, t->streams[j]) + t->offsets[j];
        kernels->hash_parts(p->hashes[i], parts, t->seed, t->n_parts, p->n);
    }
}
