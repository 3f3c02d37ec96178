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

/* 0 for a value not met before; else 1 for just now, 2 for lately, 3 for earlier. */
static uint32_t recall(uint16_t *last_met, uint32_t value, size_t position)
{
    uint32_t last = last_met[value % MEMORY_SIZE], distance = (uint32_t)position + 1 - last;
    last_met[value % MEMORY_SIZE] = (uint16_t)(position + 1);
    return pick(last, 1 + (distance >= JUST_NOW) + (distance >= LATELY), 0);
}

static void mark_recurrence(passage *p)
{
    uint16_t words[MEMORY_SIZE] = {}, pairs[MEMORY_SIZE] = {}, clusters[MEMORY_SIZE] = {};
    const uint32_t *lower = stream_of(p, STREAM_LOWER);
    uint32_t word_before = STREAM_BOUNDARY;
    for (size_t i = 0; i < p->n; word_before = lower[i++]) {
        uint32_t word = recall(words, lower[i], i);
        uint32_t pair = recall(pairs, hash_mix(word_before << 1, lower[i]), i);
        uint32_t cluster = recall(clusters, stream_of(p, STREAM_CLUSTER)[i], i);
        stream_of(p, STREAM_REPEAT)[i] = pick(word, word | pick(pair, 4, 0), 0);
        stream_of(p, STREAM_ECHO)[i] = pick(word, word, cluster << 2);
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
