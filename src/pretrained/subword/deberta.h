/* What DebertaV2Tokenizer, of transformers 5, makes of a folder. It takes only the pieces and the
 * character map from either kind of file, and has its own rules. */
#ifndef HLD_PRETRAINED_SUBWORD_DEBERTA_H
#define HLD_PRETRAINED_SUBWORD_DEBERTA_H

#include "pretrained/subword/kind.h"

/* Fills a unigram tokeniser whose model is zeroed, from spm.model. */
hld_status deberta_read(tokeniser *t, const char *folder, hld_error *err);

/* For a unigram tokeniser from tokenizer.json: takes those rules, if the folder is DeBERTa's. */
hld_status deberta_adjust(tokeniser *t, const char *folder, hld_error *err);

#endif
