/* Runs a function over every document of a job, on all its workers, keeping the input's order. */
#ifndef HLD_JOBS_DOCUMENTS_H
#define HLD_JOBS_DOCUMENTS_H

#include "formats/document.h"
#include "jobs/job.h"

/* Whatever has held a document of more than this lets go of the memory that it took. */
#define MAX_IDLE_BYTES ((size_t)4 << 20)

typedef struct {
    const char *stage;
    void *context;
    bool digests; /* Whether to fill each document's `sha256`. */
    bool slow;    /* Whether a document takes so long that workers should take one at a time. */

    /* Appends to `out` what comes of one document. HLD_ERR_INPUT makes the document unreadable,
     * and drops what was appended; any other error ends the job. */
    hld_status (*process)(void *context, buffer *out, size_t worker, const document *doc,
                          hld_error *err);

    /* Appends what stands for an unreadable document. With null, the sink is told instead. */
    void (*process_fault)(void *context, buffer *out, const document *doc, const char *fault);

    /* Takes what a batch of documents gave. With null, that is written to the job's output. */
    hld_status (*collect)(void *context, slice bytes, hld_error *err);
} document_handler;

hld_status for_each_document(job *j, const document_handler *handler, hld_error *err);

/* Appends the text of every document in the file that the option "ignore" names. */
hld_status read_ignored_text(buffer *out, const hld_options *options, hld_error *err);

#endif
