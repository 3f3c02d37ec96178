#include "pretrained/subword/kind.h"

#include "base/error.h"
#include "text/ascii.h"
#include "text/unicode.h"

bool stretch_add_piece(const stretch *s, uint32_t id, slice normal)
{
    const normal_text *whole = &s->out->scratch->normal;
    const uint32_t *origins = whole->origins.at + (normal.at - whole->bytes.at);
    size_t end = origins[normal.n - 1];
    if (is_ascii(s->text.at[end]))
        end++;
    else
        utf8_next(s->text, &end);
    subword piece = {id, (uint32_t)(s->offset + origins[0]), (uint32_t)(s->offset + end)};
    return array_push(&s->out->pieces, piece);
}

slice copy_after_space(buffer *out, slice text)
{
    out->n = 0;
    out->failed = false;
    buffer_putc(out, ' ');
    buffer_add(out, text.at, text.n);
    return out->failed ? slice_of("") : buffer_slice(out);
}

slice type_of(json_object *settings)
{
    return json_text(json_member(settings, "type"));
}

hld_status expect_type(json_object *root, const char *stage, const char *type,
                       const part_file *file, hld_error *err)
{
    slice found = type_of(json_member(root, stage));
    if (!slice_is(found, type))
        return fail_unsupported(err, file, "its %s is \"%.40s\", not %s", stage, found.at, type);
    return HLD_OK;
}

hld_status read_id(uint32_t *out, tokeniser *t, json_object *id, const part_file *file,
                   hld_error *err)
{
    size_t number;
    if (!json_count(&number, id, MAX_SUBWORD_ID))
        return fail_part_damaged(err, file, "a token has no valid id");
    t->facts.vocabulary_size = MAX(t->facts.vocabulary_size, number + 1);
    *out = (uint32_t)number;
    return HLD_OK;
}

hld_status read_added_token(tokeniser *t, json_object *token, uint32_t id, const part_file *file,
                            hld_error *err)
{
    slice content = json_text(json_member(token, "content"));
    added_token added = {id, json_flag(json_member(token, "lstrip"), false),
                         json_flag(json_member(token, "rstrip"), false)};
    if (json_flag(json_member(token, "single_word"), false))
        return fail_unsupported(err, file, "an added token has \"single_word\"");
    if (!json_flag(json_member(token, "normalized"), false))
        return added_tokens_add(&t->raw_added, content, added, file, err);
    subword_scratch scratch = {};
    t->kind->normalise(&scratch, t->model, content);
    content = buffer_slice(&scratch.normal.bytes);
    hld_status status = scratch.normal.bytes.failed
                            ? fail_memory(err)
                            : added_tokens_add(&t->normal_added, content, added, file, err);
    subword_scratch_free(&scratch);
    return status;
}

void subword_scratch_free(subword_scratch *scratch)
{
    normal_text_free(&scratch->normal);
    free(scratch->marks.at);
    buffer_free(&scratch->spaced);
    merged_word_free(&scratch->merged);
    free(scratch->path.at);
    *scratch = (subword_scratch){};
}
