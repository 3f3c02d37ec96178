/* The results of an evaluation, as tables or as JSON lines. */
#ifndef HLD_REPORT_MEASURES_H
#define HLD_REPORT_MEASURES_H

#include "base/array.h"
#include "train/metrics.h"

typedef struct {
    const char *field; /* Null for all the texts. */
    slice value;
    const measures *measures;
} measured_subset;

typedef struct {
    const char *model_id;
    double fpr;
} measures_context;

void add_measures_json(buffer *out, const measures_context *context, const measured_subset *subsets,
                       size_t n);
void add_measures_table(buffer *out, const measures_context *context,
                        const measured_subset *subsets, size_t n);

#endif
