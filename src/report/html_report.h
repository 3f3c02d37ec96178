/* The report: one page, with a table of the batch and a part for each document.
 *
 * Workers write entries side by side. The report takes them in order and holds them until the end,
 * since the table comes first. Its memory, and the page, stay within fixed allowances. */
#ifndef HLD_REPORT_HTML_REPORT_H
#define HLD_REPORT_HTML_REPORT_H

#include <stdatomic.h>

#include "report/results.h"

typedef struct {
    size_t n_rows, row_bytes, detail_bytes;
    atomic_bool rows_spent, details_spent;
} report_allowance;

/* Zero it and set `style`. */
typedef struct {
    const result_style *style;
    uint64_t n_with_verdict[HLD_MACHINE + 1];
    size_t n_detailed;
    /* The second is for flagged documents, so that the others cannot crowd them out. */
    report_allowance allowances[2];
    buffer rows, csv, details;
    buffer models; /* For the caller to fill: the ids of those that were used. */
} html_report;

/* For any thread. The result must be one with evidence. */
void add_report_entry(buffer *out, const html_report *report, const reported_document *doc);

/* Takes one entry from the front of `*entries`. For one thread at a time. */
void report_take_entry(html_report *report, slice *entries);

typedef hld_status (*report_writer)(void *context, slice bytes, hld_error *err);

hld_status report_write(const html_report *report, report_writer write, void *context,
                        hld_error *err);

void report_free(html_report *report);

#endif
