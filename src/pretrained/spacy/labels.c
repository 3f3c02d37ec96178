#include "pretrained/spacy/labels.h"

#include "text/ascii.h"

bool label_names_init(label_names *names)
{
    uint32_t number = 0;
    for (size_t kind = 0; kind < N_SPACY_LABEL_KINDS; kind++) {
        if (!string_set_add(&names->of[kind], slice_of(""), &number))
            return false;
    }
    return true;
}

void label_names_free(label_names *names)
{
    for (size_t kind = 0; kind < N_SPACY_LABEL_KINDS; kind++)
        string_set_free(&names->of[kind]);
}

hld_status label_names_add(uint8_t *out, label_names *names, spacy_label_kind kind, slice name,
                           spacy_folder *f)
{
    for (size_t i = 0; i < name.n; i++) {
        if (is_blank(name.at[i]))
            return fail_unsupported(f, "the label '%.*s' has white space", QUOTED(name));
    }
    uint32_t number = 0;
    if (!string_set_add(&names->of[kind], name, &number))
        return fail_memory(f->err);
    if (number >= MAX_SPACY_LABELS)
        return fail_unsupported(f, "it has over %d labels", MAX_SPACY_LABELS - 1);
    *out = (uint8_t)number;
    return HLD_OK;
}
