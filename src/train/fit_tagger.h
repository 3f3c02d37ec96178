/* Trains the tagger from a CoNLL-U file. */
#ifndef HLD_TRAIN_FIT_TAGGER_H
#define HLD_TRAIN_FIT_TAGGER_H

#include "store/model_writer.h"

/* Adds the part "tagger". Its section "tagger.agreement" is measured on passages held out. */
hld_status fit_tagger(model_writer *writer, const char *conllu_path, bool by_characters,
                      hld_error *err);

#endif
