#include "report/html_scale.h"

#include <math.h>

#include "base/numbers.h"
#include "detect/model.h"
#include "report/words.h"

#define LEAST_SHARE 0.01
#define HALVINGS 20

static bool has_spread(const calibration *c, bool machine, size_t words)
{
    return !isnan(calibration_quantile(c, machine, words, 0.5));
}

/* The share of machine texts of that length that score lower, from 1% to 99%. */
static double machine_share_below(const calibration *c, size_t words, double score)
{
    double low = LEAST_SHARE, high = 1 - LEAST_SHARE;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(calibration_quantile(c, true, words, middle) < score ? &low : &high) = middle;
    }
    return low;
}

/* The share of human texts of that length that score higher, up to a half. */
static double human_share_above(const calibration *c, size_t words, double score)
{
    double low = calibration_rate(N_RATES - 1), high = 0.5;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low * high);
        *(calibration_threshold(c, words, middle) > score ? &low : &high) = middle;
    }
    return high;
}

typedef struct {
    buffer *out;
    double low, high; /* The scores at the two edges. */
} chart;

static double place_of(const chart *c, double score)
{
    return (score - c->low) / (c->high - c->low);
}

/* Across the chart, lengths are percentages: it then fits a phone without shrinking its labels. */
static void add_length(buffer *out, const char *attribute, double share)
{
    buffer_printf(out, " %s=\"", attribute);
    buffer_add_rounded(out, round(1000 * share) / 10);
    buffer_puts(out, "%\"");
}

static void add_bars(const chart *c, const calibration *scores, bool machine, size_t words)
{
    static const double tails[] = {LEAST_SHARE, 0.25};
    int y = machine ? 88 : 46;
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        double start = place_of(c, calibration_quantile(scores, machine, words, tails[i]));
        double end = place_of(c, calibration_quantile(scores, machine, words, 1 - tails[i]));
        buffer_printf(c->out, "<rect class=\"%s-%s\" y=\"%d\" height=\"16\" rx=\"3\"",
                      machine ? "machine" : "human", i ? "middle" : "most", y);
        add_length(c->out, "x", start);
        add_length(c->out, "width", fmax(end - start, 0));
        buffer_puts(c->out, "/>");
    }
}

/* Leaves the element open for its words. */
static void open_label(const chart *c, const char *class, double score, int y)
{
    double place = place_of(c, score);
    buffer_printf(c->out, "<text class=\"%s\" y=\"%d\" text-anchor=\"%s\"", class, y,
                  place < 0.22   ? "start"
                  : place > 0.78 ? "end"
                                 : "middle");
    add_length(c->out, "x", place);
    buffer_putc(c->out, '>');
}

static void add_mark(const chart *c, double score, bool is_threshold)
{
    const char *class = is_threshold ? "threshold" : "score";
    buffer_printf(c->out, "<line class=\"%s\" y1=\"%d\" y2=\"%d\"", class, is_threshold ? 40 : 18,
                  is_threshold ? 118 : 108);
    add_length(c->out, "x1", place_of(c, score));
    add_length(c->out, "x2", place_of(c, score));
    buffer_puts(c->out, "/>");
    open_label(c, class, score, is_threshold ? 132 : 12);
    buffer_puts(c->out, is_threshold ? "Flagged from " : "This text ");
    add_signed(c->out, score);
    buffer_puts(c->out, "</text>");
}

static void add_chart(buffer *out, const calibration *scores, const hld_result *r)
{
    double low = calibration_quantile(scores, false, r->words, LEAST_SHARE);
    double high = calibration_quantile(scores, true, r->words, 1 - LEAST_SHARE);
    low = fmin(low, fmin(r->score, r->threshold));
    high = fmax(high, fmax(r->score, r->threshold));
    double margin = 0.01 * (high - low) + 0.01;
    const chart c = {out, low - margin, high + margin};

    buffer_puts(out, "<svg class=scale width=100% height=138 role=img aria-label=\"The score, ");
    add_signed(out, r->score);
    buffer_puts(out, ", beside the line for a flag, ");
    add_signed(out, r->threshold);
    buffer_puts(out, "\">");
    add_bars(&c, scores, false, r->words);
    add_bars(&c, scores, true, r->words);
    add_mark(&c, r->threshold, true);
    add_mark(&c, r->score, false);
    buffer_puts(out, "<text y=\"40\">By people</text>"
                     "<text y=\"82\" x=\"100%\" text-anchor=\"end\">By language models</text></svg>"
                     "<p class=note>A bar spans 98% of known texts of about this length, and its "
                     "dark part the middle half.</p>");
}

void add_html_scale(buffer *out, const result_style *style, const hld_result *r)
{
    const calibration *c = &model_of(style, r)->calibration;
    buffer_puts(out, "<h3>Where the score lies</h3>");
    if (has_spread(c, false, r->words) && has_spread(c, true, r->words))
        add_chart(out, c, r);
    double above = human_share_above(c, r->words, r->score);
    buffer_puts(out, "<p>");
    if (above >= 0.5) {
        buffer_puts(out, "More than half");
    } else if (rate_is_measurable(above, c->n_texts)) {
        buffer_puts(out, "About ");
        add_rate(out, above);
    } else {
        buffer_puts(out, "Hardly any");
    }
    buffer_puts(out, " of people’s texts of this length score ");
    add_signed(out, r->score);
    buffer_puts(out, " or higher.");
    if (r->n_spans > 0 && r->score <= r->threshold)
        buffer_puts(out, " That alone is too low for a flag: the passages were flagged on their "
                         "own scores.");
    buffer_puts(out, "</p>");
}

void add_html_error_rates(buffer *out, const result_style *style, const hld_result *r)
{
    const calibration *c = &model_of(style, r)->calibration;
    buffer_puts(out, "<h3>How often this is wrong at ");
    add_text_length(out, r);
    buffer_puts(out, "</h3><ul class=rates><li>About <strong>");
    add_rate(out, style->fpr);
    buffer_puts(out, "</strong> of people’s own texts get a flag by mistake.");
    if (!rate_is_measurable(style->fpr, c->n_texts)) {
        buffer_puts(out, " That is an estimate, since this model was tried on only ");
        add_counted(out, (uint64_t)fabs(c->n_texts), "human text");
        buffer_putc(out, '.');
    }
    if (has_spread(c, true, r->words)) {
        buffer_puts(out, "<li>About <strong>");
        add_percentage(out, machine_share_below(c, r->words, r->threshold));
        buffer_puts(out, "</strong> of language models’ texts score under the line for a flag.");
    }
    buffer_puts(out, "</ul><p class=note>These are averages over the texts that the model was "
                     "calibrated on. Formal, polished writing is flagged more often, and a "
                     "reworded machine text less often.</p>");
}
