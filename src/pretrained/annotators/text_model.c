#include "pretrained/annotators/text_model.h"

#include "base/error.h"

hld_status text_model_open(text_model *m, const model_file *file, const char *name,
                           const char *moved_to, const hld_options *options,
                           transformer_request *request, hld_error *err)
{
    TRY(part_find(&m->part, file, name, moved_to, options, err));
    const char *folder = buffer_string(&m->part.folder);
    if (request) {
        request->kind = &cpu_device;
        request->precision = m->part.precision;
        TRY(transformer_open(&m->network, folder, request, err));
    }
    TRY(tokeniser_open(&m->tokeniser, folder, err));
    const tokeniser_facts *facts = tokeniser_about(m->tokeniser);
    if (request && facts->vocabulary_size > m->network.config.table_rows[TABLE_IDS])
        return fail_part_damaged(err, safetensors_file(m->network.file),
                                 "it has fewer subwords than its tokeniser");
    return part_accept(&m->part, facts->digest ^ m->network.digest, file, err);
}

void text_model_close(text_model *m)
{
    transformer_close(&m->network);
    tokeniser_close(m->tokeniser);
    part_close(&m->part);
    *m = (text_model){};
}

hld_status find_pieces(passage_pieces *out, const text_model *m, const passage *p, hld_error *err)
{
    TRY(plain_text_of(&out->text, p, err));
    if (!tokeniser_split(&out->subwords, m->tokeniser, buffer_slice(&out->text.bytes)))
        return fail_memory(err);
    const subword *pieces = out->subwords.pieces.at;
    size_t n = out->subwords.pieces.n;
    if (!array_resize(&out->ids, n) || !array_resize(&out->places, n))
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        out->ids.at[i] = pieces[i].id;
        out->places.at[i] = token_at(&out->text, pieces[i].start, i ? out->places.at[i - 1] : 0);
    }
    return HLD_OK;
}

void passage_pieces_free(passage_pieces *pieces)
{
    buffer_free(&pieces->text.bytes);
    subwords_free(&pieces->subwords);
    free(pieces->ids.at);
    free(pieces->places.at);
}
