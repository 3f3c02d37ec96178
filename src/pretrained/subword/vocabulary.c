#include "pretrained/subword/vocabulary.h"

#include "base/error.h"
#include "text/unicode.h"

hld_status vocabulary_add(vocabulary *v, slice string, size_t id, const part_file *file,
                          hld_error *err)
{
    if (string.n > MAX_ENTRY_BYTES || id > MAX_SUBWORD_ID)
        return fail_part_damaged(err, file, "a token is too long or has no valid id");
    for (size_t at = 0; at < string.n;)
        if (utf8_next(string, &at) < 0)
            return fail_part_damaged(err, file, "a token is not UTF-8");
    uint32_t number;
    if (string.n == 0)
        return HLD_OK;
    if (!string_set_add(&v->strings, string, &number) ||
        !array_resize(&v->ids, string_set_count(&v->strings)))
        return fail_memory(err);
    v->ids.at[number] = (uint32_t)id;
    uint16_t *longest = &v->longest[(uint8_t)string.at[0]];
    *longest = (uint16_t)MAX(*longest, string.n);
    return HLD_OK;
}

bool vocabulary_find(uint32_t *id, const vocabulary *v, slice string)
{
    uint32_t number;
    if (!string_set_find(&v->strings, string, &number))
        return false;
    *id = v->ids.at[number];
    return true;
}

size_t vocabulary_match(uint32_t *id, const vocabulary *v, slice text)
{
    for (size_t n = MIN(text.n, v->longest[(uint8_t)text.at[0]]); n > 0; n--)
        if (vocabulary_find(id, v, (slice){text.at, n}))
            return n;
    return 0;
}

slice vocabulary_take_unmatched(uint32_t *id, size_t *length, const vocabulary *v, slice *rest)
{
    *length = 0;
    for (size_t i = 0; v->ids.n > 0 && i < rest->n; i++)
        if (v->longest[(uint8_t)rest->at[i]] &&
            (*length = vocabulary_match(id, v, (slice){rest->at + i, rest->n - i})))
            return slice_cut(rest, i);
    return slice_cut(rest, rest->n);
}

void vocabulary_free(vocabulary *v)
{
    string_set_free(&v->strings);
    free(v->ids.at);
    *v = (vocabulary){};
}
