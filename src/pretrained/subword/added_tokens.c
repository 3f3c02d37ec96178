#include "pretrained/subword/added_tokens.h"

#include "base/error.h"
#include "text/properties.h"
#include "text/unicode.h"

hld_status added_tokens_add(added_tokens *set, slice content, added_token token,
                            const part_file *file, hld_error *err)
{
    TRY(vocabulary_add(&set->places, content, set->tokens.n, file, err));
    return array_push(&set->tokens, token) ? HLD_OK : fail_memory(err);
}

added_match added_tokens_take(const added_tokens *set, slice *rest)
{
    uint32_t place;
    size_t length;
    added_match match = {.before = vocabulary_take_unmatched(&place, &length, &set->places, rest)};
    if (length == 0)
        return match;
    added_token token = set->tokens.at[place];
    match.id = token.id;
    match.token = slice_cut(rest, length);
    if (token.strips_left)
        match.before = strip_right(match.before);
    if (token.strips_right)
        *rest = strip_left(*rest);
    return match;
}

void added_tokens_free(added_tokens *set)
{
    vocabulary_free(&set->places);
    free(set->tokens.at);
    *set = (added_tokens){};
}

slice strip_left(slice text)
{
    for (size_t at = 0; text.n > 0 && has_white_space_property(utf8_next(text, &at)); at = 0)
        slice_cut(&text, at);
    return text;
}

slice strip_right(slice text)
{
    for (size_t at = text.n; at > 0 && has_white_space_property(utf8_previous(text, &at));)
        text.n = at;
    return text;
}
