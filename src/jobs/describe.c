/* hld info: what a model is made of, and how it was trained. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "detect/model.h"
#include "jobs/job.h"
#include "report/escape.h"

typedef struct {
    buffer out;
    bool json;
} listing;

static void add_key(listing *l, const char *key)
{
    if (l->json) {
        buffer_putc(&l->out, l->out.n ? ',' : '{');
        add_json_string(&l->out, slice_of(key));
        buffer_putc(&l->out, ':');
    } else {
        if (l->out.n > 0)
            buffer_putc(&l->out, '\n');
        size_t columns = add_terminal_text(&l->out, slice_of(key));
        buffer_printf(&l->out, "%*s", columns < 23 ? (int)(24 - columns) : 1, "");
    }
}

static void add_text(listing *l, const char *key, const char *text)
{
    add_key(l, key);
    if (l->json)
        add_json_string(&l->out, slice_of(text));
    else
        add_terminal_text(&l->out, slice_of(text));
}

static void add_number(listing *l, const char *key, double number)
{
    add_key(l, key);
    buffer_add_rounded(&l->out, number);
}

static void add_count(listing *l, const char *key, size_t count)
{
    add_key(l, key);
    buffer_add_count(&l->out, count);
}

static bool is_part_of(slice part, const calibration_parts *parts)
{
    return slice_is(part, parts->human) || slice_is(part, parts->machine);
}

static bool is_setting(section number)
{
    slice name = slice_of(number.name), part = slice_take(&name, '.');
    return isfinite(*(const double *)number.items) && !is_part_of(part, &main_calibration) &&
           !is_part_of(part, &cascade_calibration) && !is_part_of(part, &quick_calibration);
}

static void add_setting(listing *l, const char *key, double number)
{
    add_key(l, key);
    if (number >= 0 && number < UINT32_MAX && number == floor(number))
        buffer_add_count(&l->out, (size_t)number);
    else if (number >= 1e-4 && number < 1e6)
        buffer_add_rounded(&l->out, number);
    else
        buffer_add_exact(&l->out, number);
}

static void add_thresholds(listing *l, const calibration *c, double fpr)
{
    add_count(l, "calibration.texts", (size_t)fabs(c->n_texts));
    add_number(l, "calibration.fpr", fpr);
    for (size_t band = 0; band < c->human.n; band++) {
        char key[64];
        snprintf(key, sizeof key, "threshold.%.0f-words", c->human.lengths[band]);
        add_number(l, key, calibration_threshold(c, (size_t)c->human.lengths[band], fpr));
    }
}

static hld_status describe(job *j, const hld_model *model, hld_error *err)
{
    output_format format;
    TRY(job_format(&format, j, FORMAT_CSV, err));
    listing l = {.json = format == FORMAT_JSONL};
    add_text(&l, "id", model->id);
    add_text(&l, "file", model->file.path);
    add_count(&l, "bytes", model->file.size);
    add_count(&l, "format", model->file.version);
    add_text(&l, "kernels", model->kernels->name);
    for (size_t i = 0; i < model->file.n_sections; i++) {
        section s = model_file_section(&model->file, i);
        if (s.type == SECTION_TEXT)
            add_text(&l, strncmp(s.name, "model.", 6) ? s.name : s.name + 6, s.items);
        else if (s.type == SECTION_F64 && s.count == 1 && is_setting(s))
            add_setting(&l, s.name, *(const double *)s.items);
    }
    add_thresholds(&l, &model->calibration, j->options->fpr);
    buffer_puts(&l.out, l.json ? "}\n" : "\n");
    return job_write_and_free(j, &l.out, err);
}

hld_status hld_describe(const hld_model *model, hld_job *caller, hld_error *err)
{
    return job_run(describe, WRITES_RESULTS, model, caller, err);
}
