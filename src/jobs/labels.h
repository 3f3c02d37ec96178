/* Who wrote a document, by its label or by the folder that it is in. */
#ifndef HLD_JOBS_LABELS_H
#define HLD_JOBS_LABELS_H

#include "base/options.h"
#include "formats/document.h"

typedef enum {
    LABEL_HUMAN,
    LABEL_MACHINE,
    LABEL_MIXED
} text_label;

/* A missing label spoils only its document (HLD_ERR_INPUT). An unknown one may be a whole class
 * under another name, so it ends the job (HLD_ERR_ARGUMENT). */
hld_status document_label(text_label *out, const document *doc, const hld_options *options,
                          hld_error *err);

/* A hash of a field, or `otherwise` where the document lacks it. */
uint64_t field_hash(const document *doc, const char *name, uint64_t otherwise);

#endif
