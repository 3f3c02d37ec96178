#include "jobs/labels.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/hash.h"

/* 0 and 1 are left out, because published data sets use them both ways round. */
static bool read_label(text_label *out, slice word, const hld_options *options)
{
    const struct {
        const char *word;
        text_label label;
    } known[] = {{options->human_label, LABEL_HUMAN},
                 {options->machine_label, LABEL_MACHINE},
                 {"human", LABEL_HUMAN},
                 {"machine", LABEL_MACHINE},
                 {"llm", LABEL_MACHINE},
                 {"ai", LABEL_MACHINE},
                 {"mixed", LABEL_MIXED}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].word && slice_is_any_case(slice_trim(word), known[i].word)) {
            *out = known[i].label;
            return true;
        }
    }
    return false;
}

/* The innermost folder whose name is a label. */
static bool read_folder_label(text_label *out, const char *path, const hld_options *options)
{
    bool found = false;
    for (slice rest = slice_of(path); rest.n > 0;) {
        slice name = slice_take(&rest, '/');
        found |= rest.n > 0 && read_label(out, name, options);
    }
    return found;
}

hld_status document_label(text_label *out, const document *doc, const hld_options *options,
                          hld_error *err)
{
    slice word;
    if (doc->line == 0 && !read_folder_label(out, doc->path, options))
        return fail(err, HLD_ERR_INPUT, "no label; put it in a folder named human or machine");
    if (doc->line == 0)
        return HLD_OK;
    if (!document_field(&word, doc, options->label_field))
        return fail(err, HLD_ERR_INPUT, "no field \"%s\"; name the label's with --label-field",
                    options->label_field);
    if (read_label(out, word, options))
        return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT,
                "%s: line %" PRIu64 ": unknown label \"%.*s\"; use human and machine, or say which "
                "is which with --human-label and --machine-label",
                doc->path, doc->line, (int)MIN(word.n, 60), word.at);
}

uint64_t field_hash(const document *doc, const char *name, uint64_t otherwise)
{
    slice value;
    return document_field(&value, doc, name) && value.n > 0 ? hash_bytes(value.at, value.n)
                                                            : otherwise;
}
