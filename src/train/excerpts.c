#include "train/excerpts.h"

#include "base/hash.h"
#include "base/random.h"
#include "detect/screen.h"
#include "text/sentences.h"

size_t choose_excerpts(excerpt *excerpts, passage *p)
{
    uint64_t random = hash_bytes(stream_of(p, STREAM_FORM), p->n * sizeof(uint32_t));
    size_t count = 0;
    for (size_t n = p->n / 2; count < MAX_EXCERPTS && n >= MIN_WORDS; n /= 2) {
        size_t first = random_below(&random, p->n - n + 1);
        first = nearest_sentence_start(p->tokens, first, MIN(first, p->n - n - first));
        excerpts[count++] = (excerpt){first, n};
    }
    return count;
}
