#include "report/results.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "report/escape.h"
#include "report/result_json.h"
#include "report/shading.h"

#define TABLE_COLUMNS "%-13s  %7s  %7s  "

hld_status format_named(output_format *out, const char *name, output_format limit, hld_error *err)
{
    static const char *const names[N_FORMATS] = {"table", "jsonl", "csv", "html"};
    for (*out = 0; *out < MIN(limit, N_FORMATS); ++*out)
        if (strcmp(name, names[*out]) == 0)
            return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT, "--format takes %s here, not \"%s\"",
                limit > FORMAT_CSV ? "table, jsonl, csv or html" : "table or jsonl", name);
}

hld_status choose_style(result_style *out, const hld_model *model, output_format format,
                        const hld_options *options, hld_error *err)
{
    *out = (result_style){.model = model,
                          .format = format,
                          .explain = options->explain,
                          .colour = options->colour,
                          .shaded_level = ALL_LEVELS,
                          .width = (size_t)options->width,
                          .fpr = options->fpr};
    if (!options->level)
        return HLD_OK;
    for (out->shaded_level = 0; out->shaded_level < hld_model_level_count(model);
         out->shaded_level++)
        if (strcmp(options->level, hld_model_level_name(model, out->shaded_level)) == 0)
            return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT, "the model has no level \"%s\"; hld info lists them",
                options->level);
}

static void add_table_row(buffer *out, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    if (r)
        buffer_printf(out, "%-13s  %+7.2f  %7zu  ", hld_verdict_name(r->verdict), r->score,
                      r->words);
    else
        buffer_printf(out, TABLE_COLUMNS, hld_verdict_name(HLD_CANNOT_ASSESS), "-", "-");
    add_terminal_text(out, doc->id);
    const char *reason = reason_of(doc);
    if (reason) {
        buffer_puts(out, "  (");
        add_terminal_text(out, slice_of(reason));
        buffer_putc(out, ')');
    }
    if (r && r->verdict == HLD_MIXED)
        buffer_printf(out, "  (%.0f%% of the words flagged)", 100 * r->machine_fraction);
    if (r && r->n_omissions > 0)
        buffer_printf(out, "  (%.0f%% left out)", MAX(1, 100 * r->omitted_fraction));
    if (r && r->hidden_characters + r->lookalike_letters > 0)
        buffer_printf(out, "  (undone: %zu hidden characters, %zu look-alike letters)",
                      r->hidden_characters, r->lookalike_letters);
    buffer_putc(out, '\n');
    if (r && style->explain)
        add_explanation(out, style, doc->text, r);
}

static void add_csv_number(buffer *out, double number)
{
    buffer_putc(out, ',');
    buffer_add_exact(out, number);
}

static void add_csv_row(buffer *out, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    add_csv_field(out, doc->id);
    buffer_printf(out, ",%s,", hld_verdict_name(verdict_of(doc)));
    if (r) {
        add_csv_field(out, slice_of(r->reason ? r->reason : ""));
        add_csv_number(out, r->score);
        add_csv_number(out, r->probability);
        buffer_printf(out, ",%s,%zu", r->language ? r->language : "", r->words);
        for (size_t level = 0; level < r->n_levels; level++)
            add_csv_number(out, r->levels[level]);
        add_csv_number(out, r->machine_fraction);
        add_csv_number(out, r->omitted_fraction);
        buffer_printf(out, ",%zu,%zu", r->hidden_characters, r->lookalike_letters);
    } else {
        add_csv_field(out, slice_of(doc->fault));
        buffer_puts(out, ",,,,,,,,");
        for (size_t level = 0; level < hld_model_level_count(style->model); level++)
            buffer_putc(out, ',');
    }
    buffer_printf(out, ",%s\n", hld_model_id(model_of(style, doc->result)));
}

void add_result_header(buffer *out, const result_style *style)
{
    if (style->format == FORMAT_TABLE)
        buffer_printf(out, TABLE_COLUMNS "id\n", "verdict", "score", "words");
    if (style->format == FORMAT_CSV) {
        buffer_puts(out, "id,verdict,reason,score,probability,language,words");
        for (size_t level = 0; level < hld_model_level_count(style->model); level++)
            buffer_printf(out, ",level_%s", hld_model_level_name(style->model, level));
        buffer_puts(
            out, ",machine_fraction,omitted_fraction,hidden_characters,lookalike_letters,model\n");
    }
}

void add_result(buffer *out, const result_style *style, const reported_document *doc)
{
    if (style->format == FORMAT_JSONL)
        add_result_json(out, style, doc);
    else if (style->format == FORMAT_CSV)
        add_csv_row(out, style, doc);
    else if (style->format == FORMAT_TABLE)
        add_table_row(out, style, doc);
}
