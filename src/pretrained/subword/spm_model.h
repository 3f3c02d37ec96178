/* SentencePiece's own model file. */
#ifndef HLD_PRETRAINED_SUBWORD_SPM_MODEL_H
#define HLD_PRETRAINED_SUBWORD_SPM_MODEL_H

#include "pretrained/subword/unigram.h"

typedef ARRAY(slice) control_pieces; /* Such as [CLS]. They lie in the file. */

/* Fills all of a zeroed model but its rules. Free both outputs even after a failure. */
hld_status spm_model_read(unigram *out, control_pieces *controls, const part_file *file,
                          hld_error *err);

#endif
