#include "pretrained/training/lengths.h"

#include "base/error.h"
#include "text/sentences.h"

/* Without some short ones, a network guesses at any text that is shorter than those it was given.
 */
#define SHORTENED_ONE_IN 3
#define SHORTENING 4

typedef struct {
    bool machine;
    size_t n_words, number;
} sized_text;

static int by_class_and_length(const void *a, const void *b)
{
    const sized_text *x = a, *y = b;
    if (x->machine != y->machine)
        return x->machine - y->machine;
    return x->n_words != y->n_words ? (x->n_words > y->n_words) - (x->n_words < y->n_words)
                                    : (x->number > y->number) - (x->number < y->number);
}

hld_status match_lengths(size_t *limits, const corpus *c, const selection *chosen, hld_error *err)
{
    size_t n = chosen->numbers.n, counts[2] = {};
    sized_text *texts = calloc(n, sizeof *texts);
    if (!texts)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        size_t number = chosen->numbers.at[i];
        texts[i] = (sized_text){c->texts.at[number].machine, c->kept.at[number].n_words, number};
        counts[texts[i].machine]++;
    }
    qsort(texts, n, sizeof *texts, by_class_and_length);
    const sized_text *of_class[] = {texts, texts + counts[0]};
    for (size_t own = 0; own < 2; own++) {
        for (size_t i = 0; i < counts[own]; i++) {
            const sized_text *text = &of_class[own][i];
            const sized_text *other = &of_class[!own][i * counts[!own] / counts[own]];
            limits[text->number] =
                MIN(text->n_words, other->n_words) / (i % SHORTENED_ONE_IN ? 1 : SHORTENING);
        }
    }
    free(texts);
    return HLD_OK;
}

void select_opening(analysis *a, size_t n_words)
{
    const token *tokens = a->list.tokens.at;
    size_t n = a->list.tokens.n, kept = 0;
    for (size_t end, n_before = 0; kept < n; kept = end) {
        end = sentence_end(tokens, kept, n);
        size_t in_sentence = count_words(tokens + kept, end - kept);
        if (kept > 0 && n_before + in_sentence / 2 > n_words)
            break;
        n_before += in_sentence;
    }
    analysis_select(a, 0, kept);
}
