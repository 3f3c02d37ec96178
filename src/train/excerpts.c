#include "train/excerpts.h"

#include "base/hash.h"
#include "base/random.h"
#include "text/sentences.h"

#define GREATEST_DIVISOR 8

static passage *next_excerpt(piece_walk *walk)
{
    if (!walk->with_excerpts || !walk->tokens || walk->divisor == GREATEST_DIVISOR)
        return nullptr;
    walk->divisor *= 2;
    size_t n = walk->n_tokens / walk->divisor, last = walk->n_tokens - n;
    if (n < fewest_words(walk->analysis->clean.by_characters))
        return nullptr;
    size_t first = random_below(&walk->random, last + 1);
    first = nearest_sentence_start(walk->tokens, first, MIN(first, last - first));
    const analysis *a = walk->analysis;
    return annotate(a->annotations, a->clean.bytes.at, walk->tokens + first, n);
}

passage *next_piece(piece_walk *walk)
{
    passage *p = next_excerpt(walk);
    walk->at_excerpt = p != nullptr;
    if (!p && (p = analysis_next(walk->analysis)) != nullptr) {
        add_composition(&walk->whole, p, 0, p->n);
        walk->tokens = p->tokens;
        walk->n_tokens = p->n;
        walk->divisor = 1;
        walk->random = hash_bytes(stream_of(p, STREAM_FORM), p->n * sizeof(uint32_t));
    }
    return p;
}

text_piece describe_piece(const piece_walk *walk, const passage *p)
{
    float share = (float)p->n / (float)walk->analysis->list.tokens.n;
    return (text_piece){.words = (uint32_t)count_words(p->tokens, p->n),
                        .share = walk->at_excerpt ? 0 : share,
                        .excerpt = walk->at_excerpt};
}

bool walked_text_is_assessable(const piece_walk *walk)
{
    return is_assessable(&walk->whole, walk->analysis->list.n_words);
}
