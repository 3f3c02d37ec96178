#include "annotate/passage.h"

#include "base/pieces.h"
#include "text/sentences.h"

const char *stream_name(stream_id id)
{
    static const char *const names[N_STREAMS] = {
        [STREAM_FORM] = "form",
        [STREAM_LOWER] = "lower",
        [STREAM_SHAPE] = "shape",
        [STREAM_PREFIX] = "prefix",
        [STREAM_SUFFIX2] = "suffix2",
        [STREAM_SUFFIX3] = "suffix3",
        [STREAM_SUFFIX4] = "suffix4",
        [STREAM_KIND] = "kind",
        [STREAM_GUESS] = "guess",
        [STREAM_RANK] = "rank",
        [STREAM_CLUSTER] = "cluster",
        [STREAM_TAG] = "tag",
        [STREAM_TAG_BEFORE] = "tag-before",
        [STREAM_WORD_BEFORE] = "word-before",
        [STREAM_TAG_AFTER] = "tag-after",
        [STREAM_CLAUSE] = "clause",
        [STREAM_NEXT_VERB] = "next-verb",
        [STREAM_DEP] = "dep",
        [STREAM_SKELETON] = "skeleton",
        [STREAM_RHYTHM] = "rhythm",
        [STREAM_PACE] = "pace",
        [STREAM_REPEAT] = "repeat",
        [STREAM_ECHO] = "echo",
    };
    return names[id];
}

const char *sequence_name(sequence_id id)
{
    static const char *const names[N_SEQUENCES] = {[SEQUENCE_PIECE] = "piece",
                                                   [SEQUENCE_UNIVERSAL_TAG] = "universal",
                                                   [SEQUENCE_PENN_TAG] = "penn",
                                                   [SEQUENCE_DEP] = "dep"};
    return names[id];
}

void passage_start(passage *p, const char *text, const token *tokens, size_t n)
{
    p->text = text;
    p->tokens = tokens;
    p->n = n;
    p->windows.n = p->predictions.n = p->n_kept = 0;
    for (size_t i = 0; i < MAX_FINDINGS; i++)
        p->findings[i] = (finding){};
    for (size_t id = 0; id < N_SEQUENCES; id++)
        p->sequences[id].n = 0;
    for (size_t id = 0; id < N_STREAMS; id++)
        for (size_t i = 0; i < STREAM_MARGIN; i++)
            p->values[id][i] = p->values[id][STREAM_MARGIN + n + i] = STREAM_BOUNDARY;
}

size_t passage_length(const token *tokens, size_t n_remaining)
{
    if (n_remaining <= PASSAGE_CAPACITY)
        return n_remaining;
    size_t n_passages = count_pieces(n_remaining, PASSAGE_TOKENS);
    return nearest_sentence_start(tokens, n_remaining / n_passages,
                                  (PASSAGE_CAPACITY - PASSAGE_TOKENS) / 2);
}
