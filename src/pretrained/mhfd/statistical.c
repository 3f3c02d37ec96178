#include <math.h>

#include "base/hash.h"
#include "pretrained/mhfd/groups.h"
#include "text/sentences.h"

/* Of the distinct things among some, each as a share of them all. */
typedef struct {
    double entropy, distinct, single, commonest;
} frequencies;

static void add_count(frequencies *f, size_t count, size_t n)
{
    double share = (double)count / (double)n;
    f->entropy -= share * log(share); /* Eq. 8 */
    f->distinct += 1 / (double)n;
    f->single += count == 1 ? share : 0;
    f->commonest = fmax(f->commonest, share);
}

static int ascending(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* Sorts them. */
static frequencies count_hashes(uint32_t *hashes, size_t n)
{
    frequencies f = {};
    qsort(hashes, n, sizeof *hashes, ascending);
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && hashes[end] == hashes[first])
            end++;
        add_count(&f, end - first, n);
    }
    return f;
}

static double byte_entropy(const passage *p)
{
    size_t counts[UINT8_MAX + 1] = {}, n = 0;
    for (const token *t = p->tokens; t < p->tokens + p->n; t++)
        for (size_t at = t->start; at < t->end; at++, n++)
            counts[(uint8_t)p->text[at]]++;
    frequencies f = {};
    for (size_t byte = 0; byte < COUNT_OF(counts); byte++)
        if (counts[byte] > 0)
            add_count(&f, counts[byte], n);
    return f.entropy;
}

static void tally_words(tally t, passage *p)
{
    uint32_t words[PASSAGE_CAPACITY], pairs[PASSAGE_CAPACITY];
    size_t n = 0;
    double share = 1 / fmax((double)count_words(p->tokens, p->n), 1);
    for (uint32_t i = 0; i < p->n; i++) {
        if (!(p->tokens[i].flags & TOKEN_WORD))
            continue;
        uint32_t rank = stream_of(p, STREAM_RANK)[i];
        tally_add(t, STATISTICAL_RARITY, share * log(MAX(rank, 1)), i);
        tally_add(t, STATISTICAL_UNKNOWN_WORDS, share * (rank == 0), i);
        tally_add(t, STATISTICAL_WORD_LENGTH, share * (p->tokens[i].end - p->tokens[i].start), i);
        words[n] = stream_of(p, STREAM_LOWER)[i];
        pairs[n] = hash_mix(hash_mix(0, n ? words[n - 1] : 0), words[n]);
        n++;
    }
    frequencies f = count_hashes(words, n);
    tally_add(t, STATISTICAL_WORD_ENTROPY, f.entropy, NO_TOKEN);
    tally_add(t, STATISTICAL_PAIR_ENTROPY, count_hashes(pairs, n).entropy, NO_TOKEN);
    tally_add(t, STATISTICAL_BYTE_ENTROPY, byte_entropy(p), NO_TOKEN);
    tally_add(t, STATISTICAL_DISTINCT_WORDS, f.distinct, NO_TOKEN);
    tally_add(t, STATISTICAL_SINGLE_WORDS, f.single, NO_TOKEN);
    tally_add(t, STATISTICAL_COMMONEST_WORD, f.commonest, NO_TOKEN);
}

static void tally_sentences(tally t, const passage *p)
{
    double n = 0, sum = 0, squares = 0;
    for (size_t first = 0, end; first < p->n; first = end, n++) {
        end = sentence_end(p->tokens, first, p->n);
        double length = (double)count_words(p->tokens + first, end - first);
        sum += length;
        squares += length * length;
    }
    tally_add(t, STATISTICAL_SENTENCE_LENGTH, sum / n, NO_TOKEN);
    tally_add(t, STATISTICAL_SENTENCE_SPREAD, sqrt(fmax(squares * n - sum * sum, 0)) / n, NO_TOKEN);
}

void tally_statistical(tally t, passage *p)
{
    for (statistic_id id = 0; id < N_MHFD_STATISTICS; id++) {
        double slope = t.features ? 0 : t.slopes[id];
        tally_add(t, id, measure_statistic(t.evidence, slope, id, &p->predictions), NO_TOKEN);
    }
    tally_words(t, p);
    tally_sentences(t, p);
}
