/* What the head takes from the examples as a whole, before it learns and after. */
#ifndef HLD_PRETRAINED_MHFD_SURVEY_H
#define HLD_PRETRAINED_MHFD_SURVEY_H

#include "pretrained/mhfd/learner.h"

/* Sets the centres and scales. Eq. 3's feature is left out unless `with_consistency`. */
hld_status fit_scales(learner *l, job *j, const passage_set *examples, bool with_consistency,
                      hld_error *err);

/* Sets the references, midway between the classes, and gives the log-odds there. */
hld_status fit_references(double *base, learner *l, job *j, const passage_set *examples,
                          hld_error *err);

#endif
