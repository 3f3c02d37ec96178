/* The job behind `hld pull`. */
#ifndef HLD_PRETRAINED_HUB_PULL_H
#define HLD_PRETRAINED_HUB_PULL_H

#include "jobs/job.h"

/* Fetches or mends each model that the inputs name, and writes its folder. One that fails is
 * reported and counted as unreadable, and the rest are still fetched. */
hld_status pull_model(job *j, const hld_model *unused, hld_error *err);

#endif
