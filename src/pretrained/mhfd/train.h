/* hld train --method mhfd; and --method encoder, which is its encoder under a plain classifier. */
#ifndef HLD_PRETRAINED_MHFD_TRAIN_H
#define HLD_PRETRAINED_MHFD_TRAIN_H

#include "jobs/training.h"

hld_status train_mhfd(training *t, hld_error *err);

#endif
