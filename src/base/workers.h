/* Work on several threads. The calling thread is always worker 0, so one worker starts none. */
#ifndef HLD_BASE_WORKERS_H
#define HLD_BASE_WORKERS_H

#include "hld.h"

#define MAX_WORKERS 256

/* The cores that this process may run on. */
size_t available_cores(void);

/* Batches are read one at a time, worked on side by side, and written in the order read. Each
 * batch in flight has a slot of its own, below `pipeline_slots(n_workers)`. */
typedef struct {
    hld_status (*read)(void *context, size_t slot, bool *ended, hld_error *err);
    hld_status (*work)(void *context, size_t slot, size_t worker, hld_error *err);
    hld_status (*write)(void *context, size_t slot, hld_error *err);
    void *context;

    /* Of a batch just read. No other is read while those in flight weigh more than the most. */
    size_t (*weigh)(void *context, size_t slot);
    size_t most_weight;
} pipeline;

size_t pipeline_slots(size_t n_workers);

/* Runs until `read` sets `*ended`, which leaves its slot unused, or until a step fails. */
hld_status pipeline_run(const pipeline *steps, size_t n_workers, hld_error *err);

/* No two tasks run at once with the same `worker`, which is below the number of workers. */
typedef hld_status (*task_function)(void *context, size_t task, size_t worker, hld_error *err);

/* Runs tasks 0 to n_tasks - 1, and starts no more of them once one has failed. */
hld_status run_tasks(task_function run, void *context, size_t n_tasks, size_t n_workers,
                     hld_error *err);

#endif
