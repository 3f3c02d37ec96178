/* One document's result as a line of a table, of JSON or of CSV. */
#ifndef HLD_REPORT_RESULTS_H
#define HLD_REPORT_RESULTS_H

#include "base/array.h"
#include "hld.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSONL,
    FORMAT_CSV,
    N_FORMATS
} output_format;

/* Level SIZE_MAX stands for the sum of all. */
#define ALL_LEVELS SIZE_MAX

typedef struct {
    const hld_model *model;
    output_format format;
    bool explain, colour;
    size_t shaded_level;
} result_style;

typedef struct {
    slice id;
    bool id_is_number;
    slice text;
    const hld_result *result; /* NULL if it could not be read, */
    const char *fault;        /* and then this says why. */
} reported_document;

void add_result_header(buffer *out, const result_style *style);
void add_result(buffer *out, const result_style *style, const reported_document *doc);

#endif
