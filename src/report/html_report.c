#include "report/html_report.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "report/escape.h"
#include "report/html_document.h"
#include "report/view.h"
#include "report/words.h"
#include "text/unicode.h"

/* Each for flagged documents, and again for the rest. A browser opens this much in seconds. */
#define MAX_ROWS 10000
#define MAX_ROW_BYTES ((size_t)8 << 20)
#define MAX_DETAIL_BYTES ((size_t)24 << 20)

#define MAX_NAME_BYTES 1000

enum {
    NAME,
    CELLS,
    CSV_LINE,
    DETAILS,
    N_PIECES
};

/* The pieces follow it. Those past an allowance are empty. */
typedef struct {
    size_t verdict, lengths[N_PIECES];
} entry;

static bool is_flag(size_t verdict)
{
    return verdict == HLD_MIXED || verdict == HLD_MACHINE;
}

static void add_name(buffer *out, slice id)
{
    size_t n = MIN(id.n, MAX_NAME_BYTES);
    while (n > 0 && n < id.n && utf8_is_continuation(id.at[n]))
        n--;
    add_html_text(out, slice_is(id, "-")       ? slice_of("Standard input")
                       : slice_trim(id).n == 0 ? slice_of("(no name)")
                                               : (slice){id.at, n});
    buffer_puts(out, n < id.n ? "…" : "");
}

static void add_csv_line(buffer *out, const result_style *style, const reported_document *doc)
{
    const result_style as_csv = {.model = style->model, .format = FORMAT_CSV};
    buffer line = {};
    if (doc)
        add_result(&line, &as_csv, doc);
    else
        add_result_header(&line, &as_csv);
    add_html_lines(out, buffer_slice(&line));
    out->failed |= line.failed;
    buffer_free(&line);
}

void add_report_entry(buffer *out, const html_report *report, const reported_document *doc)
{
    entry e = {.verdict = verdict_of(doc)};
    const report_allowance *allowance = &report->allowances[is_flag(e.verdict)];
    size_t start = out->n;
    buffer_add(out, &e, sizeof e);
    for (size_t piece = 0; piece < N_PIECES && !allowance->rows_spent; piece++) {
        size_t before = out->n;
        if (piece == NAME)
            add_name(out, doc->id);
        else if (piece == CELLS)
            add_html_cells(out, doc);
        else if (piece == CSV_LINE)
            add_csv_line(out, report->style, doc);
        else if (!allowance->details_spent)
            add_html_details(out, report->style, doc);
        e.lengths[piece] = out->n - before;
    }
    if (!out->failed)
        memcpy(out->at + start, &e, sizeof e);
}

static void add_slice(buffer *out, slice bytes)
{
    buffer_add(out, bytes.at, bytes.n);
}

void report_take_entry(html_report *report, slice *entries)
{
    entry e;
    slice pieces[N_PIECES];
    slice_read(&e, entries, sizeof e);
    for (size_t piece = 0; piece < N_PIECES; piece++)
        pieces[piece] = slice_cut(entries, e.lengths[piece]);
    report->n_with_verdict[e.verdict]++;
    report_allowance *allowance = &report->allowances[is_flag(e.verdict)];
    if (allowance->rows_spent)
        return;

    bool detailed = !allowance->details_spent;
    buffer_printf(&report->rows, "<tr class=%s><th scope=row translate=no>",
                  hld_verdict_name((hld_verdict)e.verdict));
    if (detailed) {
        buffer_printf(&report->rows, "<a href=#d%zu>", ++report->n_detailed);
        buffer_printf(&report->details, "<article id=d%zu><h2 tabindex=-1 translate=no>",
                      report->n_detailed);
        add_slice(&report->details, pieces[NAME]);
        buffer_puts(&report->details, "</h2>");
        add_slice(&report->details, pieces[DETAILS]);
        buffer_puts(&report->details, "</article>\n");
        allowance->detail_bytes += pieces[DETAILS].n;
    }
    add_slice(&report->rows, pieces[NAME]);
    buffer_puts(&report->rows, detailed ? "</a>" : "");
    add_slice(&report->rows, pieces[CELLS]);
    buffer_putc(&report->rows, '\n');
    add_slice(&report->csv, pieces[CSV_LINE]);

    allowance->row_bytes += pieces[NAME].n + pieces[CELLS].n + pieces[CSV_LINE].n;
    allowance->rows_spent = ++allowance->n_rows == MAX_ROWS || allowance->row_bytes > MAX_ROW_BYTES;
    allowance->details_spent = allowance->detail_bytes > MAX_DETAIL_BYTES;
}

static uint64_t count_documents(const html_report *report)
{
    uint64_t n = 0;
    for (size_t verdict = 0; verdict <= HLD_MACHINE; verdict++)
        n += report->n_with_verdict[verdict];
    return n;
}

static size_t count_rows(const html_report *report)
{
    return report->allowances[0].n_rows + report->allowances[1].n_rows;
}

/* The policy lets the page load nothing, and run no script or style but its own. */
static void add_head(buffer *out)
{
    buffer_printf(out,
                  "<!doctype html>\n<html lang=en><meta charset=utf-8>"
                  "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                  "base-uri 'none'; form-action 'none'; style-src '%s' '%s'; script-src '%s'\">"
                  "<meta name=viewport content=\"width=device-width,initial-scale=1\">"
                  "<title>hld report</title>\n<style>%s</style><style>%s</style>"
                  "<script>%s</script>\n<body class=hld><main>",
                  text_css_digest, report_css_digest, view_js_digest, text_css, report_css,
                  view_js);
}

static void add_title(buffer *out, const html_report *report)
{
    char date[32] = "";
    struct tm today;
    if (localtime_r(&(time_t){time(nullptr)}, &today))
        strftime(date, sizeof date, "%Y-%m-%d", &today);
    buffer_puts(out, "<div class=report><header><div><h1>Check for machine writing</h1>"
                     "<p class=note>");
    add_counted(out, count_documents(report), "document");
    buffer_printf(out,
                  " · %s · hld %s, model %.*s</p></div><div class=\"actions control\">"
                  "<button data-action=csv%s>Download CSV</button>"
                  "<button data-action=print>Print</button></div></header>\n",
                  date, hld_version(), (int)report->models.n,
                  report->models.n ? report->models.at : "",
                  count_rows(report) < count_documents(report) ? " hidden" : "");
}

static void add_expectation(buffer *out, const html_report *report)
{
    uint64_t assessed = count_documents(report) - report->n_with_verdict[HLD_CANNOT_ASSESS];
    double fpr = report->style->fpr, expected = fpr * (double)assessed;
    buffer_puts(out,
                "<p class=caution><strong>A flag is a reason to ask, not proof.</strong> About ");
    add_rate(out, fpr);
    buffer_puts(out, " of people’s own texts get a flag by mistake. ");
    if (expected >= 1.5) {
        buffer_puts(out, "If people wrote all of these, expect about ");
        add_counted(out, (uint64_t)llround(expected), "false flag");
        buffer_puts(out, ". ");
    } else if (assessed > 1) {
        buffer_puts(
            out, "If people wrote all of these, the chance of at least one false flag is about ");
        add_rate(out, 1 - pow(1 - fpr, (double)assessed));
        buffer_puts(out, ". ");
    }
    buffer_puts(out, "A text without a flag may still be a machine’s.</p>");
}

static void add_limits(buffer *out, const html_report *report)
{
    if (report->n_detailed == count_documents(report))
        return;
    buffer_puts(out, "<p class=caution>This batch is too large for one page. All of it is counted "
                     "above. The table lists ");
    add_counted(out, count_rows(report), "document");
    buffer_puts(out, ", and the evidence is shown for ");
    add_grouped(out, report->n_detailed);
    buffer_puts(out,
                ": the first that were flagged, and the first of the others. For the rest, "
                "check smaller batches, or use <code>hld detect --output FILE.csv</code>.</p>");
}

static void open_overview(buffer *out, const html_report *report)
{
    static const char *const headings[] = {"Document",      "Verdict",  "Score",
                                           "Words flagged", "Left out", "Words"};
    buffer_printf(out, "<section class=overview%s><div class=counts>",
                  count_documents(report) == 1 ? " hidden" : "");
    for (int verdict = HLD_MACHINE; verdict >= HLD_CANNOT_ASSESS; verdict--) {
        const char *name = hld_verdict_name((hld_verdict)verdict);
        buffer_printf(out, "<button aria-pressed=false data-verdict=%s%s><b>", name,
                      report->n_with_verdict[verdict] ? "" : " disabled");
        add_grouped(out, report->n_with_verdict[verdict]);
        buffer_printf(out, "</b> <span class=\"badge %s\">%s</span></button>", name,
                      verdict_label((hld_verdict)verdict));
    }
    buffer_puts(out, "</div>");
    add_expectation(out, report);
    add_limits(out, report);
    buffer_puts(out,
                "<div class=\"filters control\"><input type=search placeholder=\"Find a name\" "
                "aria-label=\"Find a name\"><label><input type=checkbox checked> Print each "
                "document too</label></div><table><thead><tr>");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buffer_printf(out, "<th scope=col><button>%s</button>", headings[i]);
    buffer_puts(out, "<tbody>\n");
}

static const char after_rows[] =
    "</table><p class=\"shown control\"><span role=status></span> "
    "<button data-action=more hidden>Show more</button></p></section>\n"
    "<nav class=control aria-label=Documents><a href=#all>← All documents</a>"
    "<a rel=prev>Previous</a><a rel=next>Next</a></nav>\n";

hld_status report_write(const html_report *report, report_writer write, void *context,
                        hld_error *err)
{
    buffer opening = {}, closing = {};
    add_head(&opening);
    add_title(&opening, report);
    open_overview(&opening, report);
    buffer_puts(&closing, "<pre class=csv hidden>");
    add_csv_line(&closing, report->style, nullptr);
    const slice parts[] = {
        buffer_slice(&opening),           buffer_slice(&report->rows), slice_of(after_rows),
        buffer_slice(&report->details),   buffer_slice(&closing),      buffer_slice(&report->csv),
        slice_of("</pre></div></main>\n")};
    bool failed = opening.failed || closing.failed || report->rows.failed ||
                  report->details.failed || report->csv.failed;
    hld_status status = failed ? fail_memory(err) : HLD_OK;
    for (size_t i = 0; status == HLD_OK && i < COUNT_OF(parts); i++)
        status = write(context, parts[i], err);
    buffer_free(&opening);
    buffer_free(&closing);
    return status;
}

void report_free(html_report *report)
{
    buffer_free(&report->rows);
    buffer_free(&report->csv);
    buffer_free(&report->models);
    buffer_free(&report->details);
}
