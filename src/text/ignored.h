/* Leaves out of a text's tokens what it shares with another: an assignment's prompt or template. */
#ifndef HLD_TEXT_IGNORED_H
#define HLD_TEXT_IGNORED_H

#include "text/tokenise.h"

/* Shorter runs of words are shared by chance, or because an answer echoes its question. */
#define IGNORED_RUN_WORDS 8

/* A zeroed one ignores nothing. One thread at a time. */
typedef struct ignored_text {
    hash_list hashes; /* Of each run of words, and of each shorter line. */
    ARRAY(bool) matched;
} ignored_text;

hld_status ignored_text_set(ignored_text *ignored, slice text, hld_error *err);

/* Moves the matches from the list's tokens to its omissions. False when out of memory. */
bool leave_out_ignored(token_list *list, ignored_text *ignored, const char *clean_bytes);

void ignored_text_free(ignored_text *ignored);

#endif
