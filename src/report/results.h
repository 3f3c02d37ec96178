/* One document's result as a line of a table, of JSON or of CSV. */
#ifndef HLD_REPORT_RESULTS_H
#define HLD_REPORT_RESULTS_H

#include "base/options.h"
#include "report/evidence.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSONL,
    FORMAT_CSV,
    FORMAT_HTML,
    N_FORMATS
} output_format;

typedef struct {
    const hld_model *model;
    output_format format;
    bool explain, colour;
    size_t shaded_level;
    size_t width; /* Columns, for a terminal. */
    double fpr;
} result_style;

/* Takes only the formats before `limit`. */
hld_status format_named(output_format *out, const char *name, output_format limit, hld_error *err);

hld_status choose_style(result_style *out, const hld_model *model, output_format format,
                        const hld_options *options, hld_error *err);

typedef struct {
    slice id; /* With `at` null, it has none. */
    bool id_is_number;
    slice text;
    const hld_result *result; /* Null if it could not be read, */
    const char *fault;        /* and then this says why. */
    const char *sha256;       /* In hexadecimal, or null: of its file, */
    bool is_row;              /* or of its text if it is a row of one. */
} reported_document;

/* Of those that were opened together. */
static inline const hld_model *model_of(const result_style *style, const hld_result *r)
{
    return r && r->model ? r->model : style->model;
}

static inline hld_verdict verdict_of(const reported_document *doc)
{
    return doc->result ? doc->result->verdict : HLD_CANNOT_ASSESS;
}

static inline const char *reason_of(const reported_document *doc)
{
    return doc->result ? doc->result->reason : doc->fault;
}

/* In FORMAT_HTML these add nothing: see html_report.h. */
void add_result_header(buffer *out, const result_style *style);
void add_result(buffer *out, const result_style *style, const reported_document *doc);

#endif
