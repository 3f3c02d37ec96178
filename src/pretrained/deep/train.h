/* hld train --method deep */
#ifndef HLD_PRETRAINED_DEEP_TRAIN_H
#define HLD_PRETRAINED_DEEP_TRAIN_H

#include "jobs/training.h"

hld_status train_deep(training *t, hld_error *err);

#endif
