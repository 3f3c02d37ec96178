#include "jobs/labels.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/numbers.h"

/* A table's column of numbers may have been saved as 1.0 and 0.0. */
static bool is_same_label(slice word, const char *known)
{
    double given, wanted;
    return slice_is_any_case(word, known) ||
           (parse_number(&given, word) && parse_number(&wanted, slice_of(known)) &&
            given == wanted);
}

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
        if (known[i].word && is_same_label(slice_trim(word), known[i].word)) {
            *out = known[i].label;
            return true;
        }
    }
    return false;
}

/* Only the folder that the file is in: one further up may be named "ai" for any reason. */
static bool read_folder_label(text_label *out, const char *path, const hld_options *options)
{
    slice rest = slice_of(path), folder = {};
    for (slice name = slice_take(&rest, '/'); rest.n > 0; name = slice_take(&rest, '/'))
        folder = name.n > 0 ? name : folder;
    return read_label(out, folder, options);
}

hld_status document_label(text_label *out, const document *doc, const hld_options *options,
                          hld_error *err)
{
    slice word;
    if (doc->line == 0 && !read_folder_label(out, doc->path, options))
        return fail(err, HLD_ERR_INPUT,
                    "no label; its path must end in human/FILE or machine/FILE");
    if (doc->line == 0)
        return HLD_OK;
    if (!document_field(&word, doc, options->label_field))
        return fail(err, HLD_ERR_INPUT, "no field \"%s\"; name the label's with --label-field",
                    options->label_field);
    if (read_label(out, word, options))
        return HLD_OK;
    if (slice_trim(word).n == 0)
        return fail(err, HLD_ERR_INPUT, "its \"%s\" is blank", options->label_field);
    return fail(err, HLD_ERR_ARGUMENT,
                "%s: %s %" PRIu64 ": unknown label \"%.*s\"; use human and machine, or say which "
                "is which with --human-label and --machine-label",
                doc->path, doc->unit, doc->line, (int)MIN(word.n, 60), word.at);
}

uint64_t field_hash(const document *doc, const char *name, uint64_t otherwise)
{
    slice value;
    return document_field(&value, doc, name) && value.n > 0 ? hash_bytes(value.at, value.n)
                                                            : otherwise;
}
