#include "annotate/discourse.h"

#include <math.h>

#include "base/branchless.h"
#include "base/hash.h"
#include "text/sentences.h"

/* Words down to this rank say more of style than of topic. */
#define SKELETON_WORDS 256

#define MEMORY_SIZE 4096
#define JUST_NOW 8 /* Tokens. */
#define LATELY 32

static void mark_skeleton(passage *p)
{
    for (size_t i = 0; i < p->n; i++)
        stream_of(p, STREAM_SKELETON)[i] =
            pick(stream_of(p, STREAM_RANK)[i] - 1 < SKELETON_WORDS, stream_of(p, STREAM_FORM)[i],
                 stream_of(p, STREAM_TAG)[i]);
}

static void mark_rhythm(passage *p)
{
    uint32_t rhythm_before = 0;
    for (size_t first = 0, end; first < p->n; first = end) {
        end = sentence_end(p->tokens, first, p->n);
        uint32_t rhythm = 1 + (uint32_t)(1.3 * sqrt((double)(end - first)));
        for (size_t i = first; i < end; i++) {
            stream_of(p, STREAM_RHYTHM)[i] = rhythm;
            stream_of(p, STREAM_PACE)[i] = rhythm - rhythm_before;
        }
        rhythm_before = rhythm;
    }
}

/* For each value, 0 if it was not met before; else 1 for just now, 2 for lately, 3 for earlier. */
static void recall(uint16_t *restrict out, const uint32_t *restrict values, size_t n)
{
    uint16_t last_met[MEMORY_SIZE] = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        out[i] = last_met[values[i] % MEMORY_SIZE];
        last_met[values[i] % MEMORY_SIZE] = (uint16_t)(i + 1);
    }
    for (int16_t i = 0; i < (int16_t)n; i++) {
        int16_t distance = (int16_t)(i + 1 - out[i]);
        out[i] = (uint16_t)((1 + (distance >= JUST_NOW) + (distance >= LATELY)) & -(out[i] != 0));
    }
}

static void mark_recurrence(passage *p)
{
    uint16_t words[PASSAGE_CAPACITY], pairs[PASSAGE_CAPACITY], clusters[PASSAGE_CAPACITY];
    const uint32_t *lower = stream_of(p, STREAM_LOWER), *before = lower - 1;
    const size_t n = p->n;
    for (size_t i = 0; i < n; i++)
        p->hashes[0][i] = hash_mix(before[i] << 1, lower[i]);
    recall(words, lower, n);
    recall(pairs, p->hashes[0], n);
    recall(clusters, stream_of(p, STREAM_CLUSTER), n);
    for (size_t i = 0; i < n; i++) {
        stream_of(p, STREAM_REPEAT)[i] = pick(words[i], words[i] | pick(pairs[i], 4, 0), 0);
        stream_of(p, STREAM_ECHO)[i] = pick(words[i], words[i], (uint32_t)clusters[i] << 2);
    }
}

static void annotate_passage(const void *, passage *p)
{
    mark_skeleton(p);
    mark_rhythm(p);
    mark_recurrence(p);
}

const annotator_kind discourse_annotator = {.name = "discourse",
                                            .annotate_passage = annotate_passage};
