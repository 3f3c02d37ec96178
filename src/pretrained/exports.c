/* All that libhld looks up in libhld-pretrained. */
#include "pretrained/annotators/annotators.h"
#include "pretrained/deep/reader.h"
#include "pretrained/deep/train.h"
#include "pretrained/hub/pull.h"
#include "pretrained/mhfd/annotator.h"
#include "pretrained/mhfd/train.h"
#include "pretrained/neighbours/level.h"
#include "pretrained/published/published.h"
#include "pretrained/spacy/conllu.h"
#include "pretrained/training/zero_shot.h"

HLD_API const char hld_pretrained_version[] = HLD_VERSION;

HLD_API const annotator_kind *const hld_pretrained_annotators[] = {
    &encoder_annotator, &syntax_annotator, &lm_annotator,
    &fusion_annotator,  &reader_annotator, nullptr};
HLD_API const level_kind *const hld_pretrained_levels[] = {&neighbour_level, nullptr};

HLD_API const training_method hld_pretrained_train_deep = train_deep;
HLD_API const training_method hld_pretrained_train_hld = train_published;
HLD_API const training_method hld_pretrained_train_mhfd = train_mhfd;
HLD_API const training_method hld_pretrained_train_zero_shot = train_zero_shot;
HLD_API const job_function hld_pretrained_pull = pull_model;
HLD_API const job_function hld_pretrained_annotate = annotate_syntax;
