/* hld annotate --syntax: each document as CoNLL-U, from a spaCy pipeline. */
#ifndef HLD_PRETRAINED_SPACY_CONLLU_H
#define HLD_PRETRAINED_SPACY_CONLLU_H

#include "jobs/job.h"

hld_status annotate_syntax(job *j, const hld_model *unused, hld_error *err);

#endif
