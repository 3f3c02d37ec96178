/* A subword tokeniser's files, and any bytes as its text. */
#include "fuzz/bundle.h"
#include "pretrained/subword/tokeniser.h"

static void split(const tokeniser *t, slice text)
{
    const tokeniser_facts *facts = tokeniser_about(t);
    require(facts->first_id < facts->vocabulary_size && facts->last_id < facts->vocabulary_size);
    subwords s = {};
    require(tokeniser_split(&s, t, text));
    for (size_t i = 0; i < s.pieces.n; i++) {
        subword piece = s.pieces.at[i];
        require(piece.id < facts->vocabulary_size);
        require(piece.start < piece.end && piece.end <= text.n);
        require(i == 0 || s.pieces.at[i - 1].start <= piece.start);
    }
    subwords_free(&s);
}

void fuzz(slice input)
{
    write_entries(input);
    tokeniser *t;
    if (tokeniser_open(&t, "in", nullptr) != HLD_OK)
        return;
    slice text = copy_text_entry(input);
    split(t, text);
    free((void *)text.at);
    tokeniser_close(t);
}
