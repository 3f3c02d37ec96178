#include "report/measures.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "report/escape.h"

#define CELL_WIDTH 22

static const struct {
    const char *key, *heading;
    int decimals;
} metric_names[N_METRICS] = {
    [METRIC_AUROC] = {"auroc", "AUROC", 2},
    [METRIC_CAUGHT] = {"caught_at_5", "caught at 5%", 1},
    [METRIC_CAUGHT + 1] = {"caught_at_1", "caught at 1%", 1},
    [METRIC_CAUGHT + 2] = {"caught_at_0.1", "caught at 0.1%", 1},
    [METRIC_BEST_F1] = {"best_f1", "best F1", 1},
    [METRIC_F1] = {"f1", "F1", 1},
    [METRIC_ACCURACY] = {"accuracy", "accuracy", 1},
    [METRIC_MACHINE_FLAGGED] = {"machine_flagged", "machine flagged", 1},
    [METRIC_HUMAN_FLAGGED] = {"human_flagged", "human flagged", 2},
    [METRIC_NOT_ASSESSED] = {"not_assessed", "not assessed", 1},
};

static void add_estimate_json(buffer *out, estimate e)
{
    if (isnan(e.value)) {
        buffer_puts(out, "null");
        return;
    }
    buffer_puts(out, "{\"value\":");
    buffer_add_exact(out, e.value);
    buffer_puts(out, ",\"low\":");
    buffer_add_rounded(out, e.low);
    buffer_puts(out, ",\"high\":");
    buffer_add_rounded(out, e.high);
    buffer_putc(out, '}');
}

static bool borrows(const measures *m)
{
    return m->n_ranked_human + m->n_ranked_machine > m->n_human + m->n_machine;
}

void add_measures_json(buffer *out, const measures_context *context, const measured_subset *subsets,
                       size_t n)
{
    for (const measured_subset *s = subsets; s < subsets + n; s++) {
        if (s->field) {
            buffer_puts(out, "{\"by\":");
            add_json_string(out, slice_of(s->field));
            buffer_puts(out, ",\"group\":");
            add_json_string(out, s->value);
        } else {
            buffer_puts(out, "{\"by\":null,\"group\":null");
        }
        buffer_printf(out, ",\"human\":%zu,\"machine\":%zu,\"ranked_against_all\":%s",
                      s->measures->n_human, s->measures->n_machine,
                      borrows(s->measures) ? "true" : "false");
        for (size_t id = 0; id < N_METRICS; id++) {
            buffer_printf(out, ",\"%s\":", metric_names[id].key);
            add_estimate_json(out, s->measures->at[id]);
        }
        buffer_puts(out, ",\"fpr\":");
        buffer_add_rounded(out, context->fpr);
        buffer_printf(out, ",\"model\":\"%s\"}\n", context->model_id);
    }
}

/* Returns its columns. */
static size_t add_subset_name(buffer *out, const measured_subset *s)
{
    if (!s->field)
        return add_terminal_text(out, slice_of("all"));
    size_t columns = add_terminal_text(out, slice_of(s->field));
    buffer_putc(out, '=');
    return columns + 1 + add_terminal_text(out, s->value);
}

static bool has_too_few_humans(const measures *m, size_t id)
{
    return id >= METRIC_CAUGHT && id < METRIC_CAUGHT + N_CAUGHT_RATES && !isnan(m->at[id].value) &&
           caught_rates[id - METRIC_CAUGHT] * (double)m->n_ranked_human < 1;
}

static void add_cell(buffer *out, const measures *m, size_t id)
{
    char cell[64] = "-";
    estimate e = m->at[id];
    int decimals = metric_names[id].decimals;
    if (!isnan(e.value))
        snprintf(cell, sizeof cell, "%s%.*f (%.*f-%.*f)", has_too_few_humans(m, id) ? "*" : "",
                 decimals, 100 * e.value, decimals, 100 * e.low, decimals, 100 * e.high);
    buffer_printf(out, " %*s", CELL_WIDTH, cell);
}

static void add_table(buffer *out, const measured_subset *subsets, size_t n, size_t first_metric,
                      size_t end_metric)
{
    size_t name_width = 0, before = out->n;
    for (size_t i = 0; i < n; i++) {
        size_t columns = add_subset_name(out, &subsets[i]);
        name_width = MAX(name_width, columns);
        out->n = before;
    }
    buffer_printf(out, "%*s %8s %8s", (int)name_width, "", "human", "machine");
    for (size_t id = first_metric; id < end_metric; id++)
        buffer_printf(out, " %*s", CELL_WIDTH, metric_names[id].heading);
    for (const measured_subset *s = subsets; s < subsets + n; s++) {
        buffer_putc(out, '\n');
        size_t columns = add_subset_name(out, s);
        buffer_printf(out, "%*s %8zu %8zu", (int)(name_width - columns), "", s->measures->n_human,
                      s->measures->n_machine);
        for (size_t id = first_metric; id < end_metric; id++)
            add_cell(out, s->measures, id);
    }
    buffer_puts(out, "\n\n");
}

void add_measures_table(buffer *out, const measures_context *context,
                        const measured_subset *subsets, size_t n)
{
    buffer_printf(out, "Model %s. Figures are percentages, with 95%% intervals.\n\n",
                  context->model_id);
    buffer_puts(out, "Scores, at thresholds chosen on these texts\n");
    add_table(out, subsets, n, METRIC_AUROC, METRIC_F1);
    buffer_printf(out, "Verdicts, at the model's own threshold for --fpr %g\n", context->fpr);
    add_table(out, subsets, n, METRIC_F1, N_METRICS);

    bool borrowed = false, too_few = false;
    for (size_t i = 0; i < n; i++) {
        borrowed |= borrows(subsets[i].measures);
        too_few |= has_too_few_humans(subsets[i].measures, METRIC_CAUGHT + N_CAUGHT_RATES - 1);
    }
    if (borrowed)
        buffer_puts(out, "A row of one class has its scores ranked against all of the other.\n");
    if (too_few)
        buffer_puts(out,
                    "* Too few human texts to measure that rate; this is with none flagged.\n");
}
