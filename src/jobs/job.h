/* What every job has: its options, its output, and a way to tell its caller how it is going. */
#ifndef HLD_JOBS_JOB_H
#define HLD_JOBS_JOB_H

#include <pthread.h>

#include "base/options.h"
#include "jobs/destination.h"
#include "report/results.h"
#include "store/model_writer.h"

typedef struct {
    hld_job *caller;
    const hld_options *options;
    size_t n_workers;
    destination output; /* Not open where results go to the caller's sink. */
    destination report;
    buffer checkpoint;
    pthread_mutex_t sink_lock;
} job;

typedef enum {
    WRITES_RESULTS,
    WRITES_RESULTS_AND_REPORT,
    WRITES_MODEL
} job_product;

typedef hld_status (*job_function)(job *j, const hld_model *model, hld_error *err);

/* Opens the output before the work, so that a wrong path is found early, and keeps it only if the
 * work succeeds. The work's `err` is never null, and its option "ignore-text" also holds the text
 * of the file "ignore". */
hld_status job_run(job_function work, job_product product, const hld_model *model, hld_job *caller,
                   hld_error *err);

/* Fails if the job would replace a file: a slip must not cost the results of an earlier run. */
hld_status job_keep_earlier_file(const job *j, const char *cause, hld_error *err);

/* From "format", or else the ending of "output". Takes only the formats before `limit`. */
hld_status job_format(output_format *out, const job *j, output_format limit, hld_error *err);

hld_status job_write(job *j, slice bytes, hld_error *err);

/* Writes a buffer, unless it has failed, and frees it. */
hld_status job_write_and_free(job *j, buffer *bytes, hld_error *err);

hld_status job_write_model(job *j, const model_writer *writer, hld_error *err);

/* Where a long job may keep its state: the option "checkpoint", or beside the output; null where
 * there is neither. A job that has asked has that file deleted once its output is safe. */
const char *job_checkpoint(job *j);

hld_status job_progress(job *j, hld_progress progress, hld_error *err);

/* Their messages may quote the input: they are escaped here. */
[[gnu::format(printf, 3, 4)]]
void job_tell(job *j, void (*listener)(void *, const char *), const char *format, ...);
#define job_note(j, ...) job_tell(j, (j)->caller->sink.note, __VA_ARGS__)
#define job_fault(j, ...) job_tell(j, (j)->caller->sink.fault, __VA_ARGS__)

#endif
