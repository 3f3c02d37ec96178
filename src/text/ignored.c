#include "text/ignored.h"

#include <string.h>

#include "base/error.h"

/* Goes over the runs of words and the short lines of a text. Case and punctuation do not count. */
typedef struct {
    ignored_text *ignored;
    bool learning, failed;
} matcher;

static void visit(matcher *m, uint64_t hash, size_t first, size_t last)
{
    if (m->learning)
        m->failed |= !array_push(&m->ignored->hashes, hash);
    else if (hash_list_has(&m->ignored->hashes, hash))
        memset(m->ignored->matched.at + first, true, last + 1 - first);
}

static uint64_t hash_pair(uint64_t before, uint64_t word)
{
    return (before << 7 | before >> 57) * 0x9E3779B97F4A7C15u + word;
}

static void visit_runs(matcher *m, const token *tokens, size_t n, const char *text)
{
    uint64_t words[IGNORED_RUN_WORDS];
    size_t places[IGNORED_RUN_WORDS];
    for (size_t i = 0, n_words = 0; i < n; i++) {
        if (!(tokens[i].flags & TOKEN_WORD))
            continue;
        words[n_words % IGNORED_RUN_WORDS] = hash_any_case(0, token_text(text, tokens[i]));
        places[n_words++ % IGNORED_RUN_WORDS] = i;
        if (n_words < IGNORED_RUN_WORDS)
            continue;
        uint64_t hash = 0;
        for (size_t k = 0; k < IGNORED_RUN_WORDS; k++)
            hash = hash_pair(hash, words[(n_words + k) % IGNORED_RUN_WORDS]);
        visit(m, hash, places[n_words % IGNORED_RUN_WORDS], i);
    }
}

/* A heading matches a whole line, and a label such as "Name:" the start of one. */
static void visit_short_lines(matcher *m, const token *tokens, size_t n, const char *text)
{
    uint64_t hash = 0;
    for (size_t i = 0, first = 0, n_words = 0; i < n; i++) {
        if (tokens[i].flags & TOKEN_STARTS_LINE) {
            hash = n_words = 0;
            first = i;
        }
        if (tokens[i].flags & TOKEN_WORD && n_words++ < IGNORED_RUN_WORDS)
            hash = hash_pair(hash, hash_any_case(0, token_text(text, tokens[i])));
        bool ends_line = i + 1 == n || tokens[i + 1].flags & TOKEN_STARTS_LINE;
        if ((ends_line || text[tokens[i].start] == ':') && n_words > 0 &&
            n_words < IGNORED_RUN_WORDS) {
            visit(m, hash, first, i);
            first = m->learning || !m->ignored->matched.at[i] ? first : i;
        }
    }
}

static void visit_all(matcher *m, const token_list *list, const char *text)
{
    visit_runs(m, list->tokens.at, list->tokens.n, text);
    visit_short_lines(m, list->tokens.at, list->tokens.n, text);
}

hld_status ignored_text_set(ignored_text *ignored, slice text, hld_error *err)
{
    clean_text clean = {};
    token_list list = {.keeps_blocks = true};
    matcher m = {.ignored = ignored, .learning = true};
    hld_error cause;
    hld_status status = normalise(&clean, text, &cause);
    if (status == HLD_OK)
        status = tokenise(&list, &clean, &plain_kernels, &cause);
    if (status == HLD_OK)
        visit_all(&m, &list, clean.bytes.at);
    hash_list_sort(&ignored->hashes);
    clean_text_free(&clean);
    token_list_free(&list);
    if (status == HLD_ERR_INPUT)
        return fail(err, HLD_ERR_ARGUMENT, "the text to ignore: %s", cause.message);
    return status != HLD_OK || m.failed ? fail_memory(err) : HLD_OK;
}

/* A match takes with it the punctuation that touches it. */
static void match_punctuation(bool *matched, const token *tokens, size_t n)
{
    for (size_t i = 1; i < n; i++)
        matched[i] |= matched[i - 1] && !(tokens[i].flags & TOKEN_WORD) &&
                      tokens[i - 1].end == tokens[i].start;
    for (size_t i = n; i-- > 1;)
        matched[i - 1] |= matched[i] && !(tokens[i - 1].flags & TOKEN_WORD) &&
                          tokens[i - 1].end == tokens[i].start;
}

static int by_start(const void *a, const void *b)
{
    size_t x = ((const hld_omission *)a)->start, y = ((const hld_omission *)b)->start;
    return (x > y) - (x < y);
}

bool leave_out_ignored(token_list *list, ignored_text *ignored, const char *clean_bytes)
{
    token *tokens = list->tokens.at;
    size_t n = list->tokens.n, n_kept = 0, n_blocks = list->omissions.n;
    if (n == 0 || ignored->hashes.n == 0)
        return true;
    if (!array_resize(&ignored->matched, n))
        return false;
    bool *matched = memset(ignored->matched.at, false, n);
    visit_all(&(matcher){.ignored = ignored}, list, clean_bytes);
    match_punctuation(matched, tokens, n);

    for (size_t i = 0, block = 0; i < n; i++) {
        bool goes_on = i > 0 && matched[i - 1];
        for (; block < n_blocks && list->omissions.at[block].start < tokens[i].start; block++)
            goes_on = false;
        if (!matched[i]) {
            tokens[n_kept++] = tokens[i];
            continue;
        }
        list->n_words -= tokens[i].flags & TOKEN_WORD;
        list->n_omitted_words[HLD_IGNORED] += tokens[i].flags & TOKEN_WORD;
        hld_omission found = {tokens[i].start, tokens[i].end, HLD_IGNORED};
        if (goes_on)
            list->omissions.at[list->omissions.n - 1].end = found.end;
        else if (!array_push(&list->omissions, found))
            return false;
    }
    list->tokens.n = n_kept;
    if (list->omissions.n > n_blocks)
        qsort(list->omissions.at, list->omissions.n, sizeof *list->omissions.at, by_start);
    return true;
}

void ignored_text_free(ignored_text *ignored)
{
    free(ignored->hashes.at);
    free(ignored->matched.at);
}
