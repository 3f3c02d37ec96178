#include "text/sentences.h"

#include <string.h>

#include "text/ascii.h"

static bool is_terminal(const char *mark)
{
    /* The last is the ideographic full stop. */
    return *mark == '.' || *mark == '!' || *mark == '?' || memcmp(mark, "\xE3\x80\x82", 3) == 0;
}

/* A quote closes the sentence when it touches the mark before it, Markdown emphasis aside. */
static bool closes_sentence(const char *text, token before, token t)
{
    char mark = text[t.start];
    if (t.flags & (TOKEN_OPENS_QUOTE | TOKEN_CLOSES_QUOTE))
        return t.flags & TOKEN_CLOSES_QUOTE;
    if (mark == '"' || mark == '\'')
        return before.end + strspn(text + before.end, "*_") == t.start;
    return mark == ')' || mark == ']' || is_terminal(text + t.start);
}

void mark_sentences(token *tokens, const char *clean_bytes, size_t n)
{
    if (n > 0)
        tokens[0].flags |= TOKEN_STARTS_SENTENCE;
    for (size_t i = 0; i < n; i++) {
        if (tokens[i].flags & TOKEN_WORD || !is_terminal(clean_bytes + tokens[i].start))
            continue;
        bool full_stop = slice_is(token_text(clean_bytes, tokens[i]), ".");
        while (i + 1 < n && closes_sentence(clean_bytes, tokens[i], tokens[i + 1]))
            i++;
        if (i + 1 == n)
            break;
        /* Lower case carries a sentence on, as in: "Why?" she asked. After a full stop it is more
         * often a writer who uses no capitals. */
        char next = clean_bytes[tokens[i + 1].start];
        if ((full_stop || !is_lower(next)) && next != ',' && next != ';' && next != ':')
            tokens[i + 1].flags |= TOKEN_STARTS_SENTENCE;
    }
}

size_t nearest_sentence_start(const token *tokens, size_t wanted, size_t reach)
{
    for (size_t distance = 0; distance <= reach; distance++) {
        if (tokens[wanted - distance].flags & TOKEN_STARTS_SENTENCE)
            return wanted - distance;
        if (tokens[wanted + distance].flags & TOKEN_STARTS_SENTENCE)
            return wanted + distance;
    }
    return wanted;
}
