#include "report/result_json.h"

#include "base/numbers.h"
#include "report/escape.h"
#include "text/unicode.h"

/* Turns byte offsets into code points, in one pass where they come in order. */
typedef struct {
    const char *text;
    size_t bytes, code_points;
} offset_counter;

static void add_offset(buffer *out, offset_counter *c, size_t bytes)
{
    /* Tokens share their source where one character was normalised to several. */
    if (bytes < c->bytes)
        c->code_points -= utf8_length((slice){c->text + bytes, c->bytes - bytes});
    else
        c->code_points += utf8_length((slice){c->text + c->bytes, bytes - c->bytes});
    c->bytes = bytes;
    buffer_add_count(out, c->code_points);
}

static void add_string_or_null(buffer *out, const char *string)
{
    if (string)
        add_json_string(out, slice_of(string));
    else
        buffer_puts(out, "null");
}

static void add_level_key(buffer *out, const hld_model *model, size_t level)
{
    buffer_puts(out, level ? ",\"" : "\"");
    buffer_puts(out, hld_model_level_name(model, level));
    buffer_puts(out, "\":");
}

static void add_spans(buffer *out, slice text, const hld_result *r)
{
    offset_counter counter = {.text = text.at};
    buffer_puts(out, ",\"spans\":[");
    for (size_t i = 0; i < r->n_spans; i++) {
        buffer_puts(out, i ? ",{\"start\":" : "{\"start\":");
        add_offset(out, &counter, r->spans[i].start);
        buffer_puts(out, ",\"end\":");
        add_offset(out, &counter, r->spans[i].end);
        buffer_puts(out, ",\"score\":");
        buffer_add_exact(out, r->spans[i].score);
        buffer_putc(out, '}');
    }
    buffer_putc(out, ']');
}

static void add_evidence(buffer *out, const hld_model *model, slice text, const hld_result *r)
{
    buffer_puts(out, ",\"tokens\":[");
    for (size_t i = 0; i < r->n_tokens; i++) {
        if (i > 0)
            buffer_putc(out, ',');
        add_json_string(
            out, (slice){text.at + r->tokens[i].start, r->tokens[i].end - r->tokens[i].start});
    }
    offset_counter counter = {.text = text.at};
    buffer_puts(out, "],\"offsets\":[");
    for (size_t i = 0; i < r->n_tokens; i++) {
        buffer_puts(out, i ? ",[" : "[");
        add_offset(out, &counter, r->tokens[i].start);
        buffer_putc(out, ',');
        add_offset(out, &counter, r->tokens[i].end);
        buffer_putc(out, ']');
    }
    buffer_puts(out, "],\"evidence\":{");
    for (size_t level = 0; level < r->n_levels; level++) {
        add_level_key(out, model, level);
        buffer_putc(out, '[');
        for (size_t i = 0; i < r->n_tokens; i++) {
            if (i > 0)
                buffer_putc(out, ',');
            buffer_add_rounded(out, r->evidence[level * r->n_tokens + i]);
        }
        buffer_putc(out, ']');
    }
    buffer_putc(out, '}');
}

static void add_scores(buffer *out, const hld_model *model, slice text, const hld_result *r)
{
    buffer_puts(out, ",\"score\":");
    buffer_add_exact(out, r->score);
    buffer_puts(out, ",\"probability\":");
    buffer_add_exact(out, r->probability);
    buffer_puts(out, ",\"language\":");
    add_string_or_null(out, r->language);
    buffer_puts(out, ",\"words\":");
    buffer_add_count(out, r->words);
    buffer_puts(out, ",\"levels\":{");
    for (size_t level = 0; level < r->n_levels; level++) {
        add_level_key(out, model, level);
        buffer_add_exact(out, r->levels[level]);
    }
    buffer_puts(out, "},\"machine_fraction\":");
    buffer_add_rounded(out, r->machine_fraction);
    add_spans(out, text, r);
    buffer_puts(out, ",\"hidden_characters\":");
    buffer_add_count(out, r->hidden_characters);
    buffer_puts(out, ",\"lookalike_letters\":");
    buffer_add_count(out, r->lookalike_letters);
}

void add_result_json(buffer *out, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    buffer_puts(out, "{\"id\":");
    if (doc->id_is_number)
        buffer_add(out, doc->id.at, doc->id.n);
    else
        add_json_string(out, doc->id);
    buffer_puts(out, ",\"verdict\":");
    add_string_or_null(out, hld_verdict_name(r ? r->verdict : HLD_CANNOT_ASSESS));
    buffer_puts(out, ",\"reason\":");
    add_string_or_null(out, r ? r->reason : doc->fault);
    if (r)
        add_scores(out, style->model, doc->text, r);
    else
        buffer_puts(out, ",\"score\":null,\"probability\":null,\"language\":null,\"words\":null,"
                         "\"levels\":null,\"machine_fraction\":null,\"spans\":[],"
                         "\"hidden_characters\":null,\"lookalike_letters\":null");
    buffer_puts(out, ",\"model\":");
    add_string_or_null(out, hld_model_id(style->model));
    if (r && style->explain)
        add_evidence(out, style->model, doc->text, r);
    buffer_puts(out, "}\n");
}
