/* What `train --tagger` and `train --vectors` read: CoNLL-U, and word vectors as text. */
#include "fuzz/fuzz.h"
#include "train/fit_vectors.h"
#include "train/treebank.h"

static void read_treebank(bool by_characters)
{
    treebank *bank = calloc(1, sizeof *bank);
    require(bank);
    if (treebank_read(bank, "input", by_characters, nullptr) == HLD_OK) {
        require(bank->tokens.n == bank->labels.n);
        for (size_t i = 0; i < bank->tokens.n; i++) {
            require(bank->tokens.at[i].start < bank->tokens.at[i].end &&
                    bank->tokens.at[i].end < bank->text.n);
            require(bank->labels.at[i].tag < MIN(string_set_count(&bank->tags), MAX_LABELS) &&
                    bank->labels.at[i].dep < MIN(string_set_count(&bank->deps), MAX_LABELS));
        }
    }
    treebank_free(bank);
    free(bank);
}

void fuzz(slice input)
{
    write_file("input", input);
    read_treebank(false);
    read_treebank(true);
    model_writer writer = {};
    fit_vectors(&(bool){}, &writer, "input", nullptr);
    model_writer_free(&writer);
}
