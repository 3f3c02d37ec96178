#include "pretrained/subword/unigram.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "text/unicode.h"

/* An unknown character scores this much less than the least likely piece. */
#define UNKNOWN_PENALTY 10

hld_status unigram_add(unigram *u, slice piece, double score, const part_file *file, hld_error *err)
{
    if (!isfinite(score) || piece.n > MAX_ENTRY_BYTES)
        return fail_part_damaged(err, file, "a token is too long or has no valid score");
    size_t id = u->scores.n, n = 0;
    u->lowest_score = id == 0 ? score : MIN(u->lowest_score, score);
    if (!array_push(&u->scores, score))
        return fail_memory(err);
    if (memchr(piece.at, ' ', piece.n)) /* The library has marked every space by then. */
        return HLD_OK;
    char spaced[MAX_ENTRY_BYTES];
    while (piece.n > 0) {
        bool is_mark = starts_with_space_mark(piece);
        spaced[n++] = (char)(is_mark ? ' ' : piece.at[0]);
        slice_cut(&piece, is_mark ? strlen(SPACE_MARK) : 1);
    }
    return vocabulary_add(&u->pieces, (slice){spaced, n}, id, file, err);
}

/* Of equal splits, the one whose last piece is longest stays. */
static void offer(unigram_step *from, uint32_t id, size_t length, double score)
{
    unigram_step *to = from + length;
    if (to->length == 0 || from->score + score > to->score)
        *to = (unigram_step){from->score + score, id, (uint32_t)length};
}

/* Viterbi's search. steps: [word.n + 1], zeroed */
static void find_best_steps(unigram_step *steps, const unigram *u, slice word)
{
    for (size_t at = 0, next = 0; at < word.n; at = next) {
        utf8_next(word, &next);
        size_t shortest = 0;
        uint32_t id;
        for (slice rest = {word.at + at, word.n - at};
             rest.n >= next - at && (rest.n = vocabulary_match(&id, &u->pieces, rest)); rest.n--) {
            offer(steps + at, id, rest.n, u->scores.at[id]);
            shortest = rest.n;
        }
        if (shortest != next - at)
            offer(steps + at, u->unknown_id, next - at, u->lowest_score - UNKNOWN_PENALTY);
    }
}

bool unigram_split_word(unigram_path *out, const unigram *u, slice word)
{
    if (!array_resize(out, word.n + 1))
        return false;
    unigram_step *steps = out->at;
    memset(steps, 0, out->n * sizeof *steps);
    find_best_steps(steps, u, word);

    /* The path is gathered at the end, over steps that it has passed. */
    size_t first = out->n;
    for (size_t at = word.n; at > 0;) {
        unigram_step step = steps[at];
        at -= step.length;
        if (first < out->n && step.id == u->unknown_id && steps[first].id == u->unknown_id)
            steps[first].length += step.length;
        else
            steps[--first] = step;
    }
    out->n -= first;
    memmove(steps, steps + first, out->n * sizeof *steps);
    return true;
}

void unigram_free(unigram *u)
{
    character_map_free(&u->map);
    vocabulary_free(&u->pieces);
    free(u->scores.at);
    *u = (unigram){};
}
