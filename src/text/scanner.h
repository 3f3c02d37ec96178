/* What the tokenisers of words and of characters share. */
#ifndef HLD_TEXT_SCANNER_H
#define HLD_TEXT_SCANNER_H

#include "text/tokenise.h"

/* The text is padded with NUL, so every rule may look a few bytes past its end. */
typedef struct {
    slice text;
    token_list *list;
    uint32_t layout;     /* Flags for the next token. */
    bool item_may_start; /* At the start of a line, or after the end of a sentence. */
    bool in_quotes[2];   /* Single and double, among characters. */
} scanner;

static inline scanner scanner_at_paragraph(token_list *list, slice text)
{
    return (scanner){text, list, TOKEN_STARTS_LINE | TOKEN_STARTS_PARAGRAPH, true, {}};
}

/* The caller has reserved room. Returns `end`. */
static inline size_t emit(scanner *s, size_t start, size_t end, uint32_t flags)
{
    s->list->tokens.at[s->list->tokens.n++] =
        (token){(uint32_t)start, (uint32_t)end, flags | s->layout};
    s->list->n_words += flags & TOKEN_WORD;
    s->layout = 0;
    s->item_may_start = false;
    return end;
}

/* Moves past one byte of white space, which may end a line. */
static inline size_t scan_blank(scanner *s, size_t start)
{
    const char *at = s->text.at + start;
    if (at[0] == '\n' || (at[0] == '\r' && at[1] != '\n')) {
        s->item_may_start = true;
        s->layout |= s->layout & TOKEN_STARTS_LINE ? TOKEN_STARTS_PARAGRAPH : TOKEN_STARTS_LINE;
    }
    return start + 1;
}

#endif
