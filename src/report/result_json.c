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

/* Writes the members of one object. */
typedef struct {
    buffer *out;
    const char *prefix;
    const hld_model *model;
    slice text;
} members;

/* Returns the buffer, for the value. */
static buffer *key(const members *m, const char *name)
{
    bool first = m->out->n > 0 && m->out->at[m->out->n - 1] == '{';
    buffer_puts(m->out, first ? "\"" : ",\"");
    if (m->prefix)
        buffer_puts(m->out, m->prefix);
    buffer_puts(m->out, name);
    buffer_add(m->out, "\":", 2);
    return m->out;
}

static void add_string_or_null(buffer *out, const char *string)
{
    if (string)
        add_json_string(out, slice_of(string));
    else
        buffer_puts(out, "null");
}

static void add_levels(const members *m, const char *name, const double *numbers, size_t n_levels)
{
    const members levels = {.out = m->out};
    buffer_putc(key(m, name), '{');
    for (size_t level = 0; level < n_levels; level++)
        buffer_add_exact(key(&levels, hld_model_level_name(m->model, level)), numbers[level]);
    buffer_putc(m->out, '}');
}

/* Opens the object that is element `index` of an array. */
static void add_range(buffer *out, offset_counter *counter, size_t index, size_t start, size_t end)
{
    buffer_puts(out, index ? ",{\"start\":" : "{\"start\":");
    add_offset(out, counter, start);
    buffer_puts(out, ",\"end\":");
    add_offset(out, counter, end);
}

static void add_spans(const members *m, const hld_result *r)
{
    offset_counter counter = {.text = m->text.at};
    buffer_putc(key(m, "spans"), '[');
    for (size_t i = 0; i < r->n_spans; i++) {
        add_range(m->out, &counter, i, r->spans[i].start, r->spans[i].end);
        buffer_puts(m->out, ",\"score\":");
        buffer_add_exact(m->out, r->spans[i].score);
        buffer_putc(m->out, '}');
    }
    buffer_putc(m->out, ']');
}

static void add_passages(const members *m, const hld_result *r)
{
    const members own = {.out = m->out, .model = m->model};
    offset_counter counter = {.text = m->text.at};
    buffer_putc(key(m, "passages"), '[');
    for (size_t i = 0; i < r->n_passages; i++) {
        add_range(m->out, &counter, i, r->passages[i].start, r->passages[i].end);
        buffer_add_exact(key(&own, "score"), r->passages[i].score);
        add_levels(&own, "levels", r->passages[i].levels, r->n_levels);
        buffer_putc(m->out, '}');
    }
    buffer_putc(m->out, ']');
}

static void add_omissions(const members *m, const hld_result *r)
{
    offset_counter counter = {.text = m->text.at};
    buffer_putc(key(m, "omissions"), '[');
    for (size_t i = 0; i < r->n_omissions; i++) {
        add_range(m->out, &counter, i, r->omissions[i].start, r->omissions[i].end);
        buffer_printf(m->out, ",\"kind\":\"%s\"}", hld_omission_name(r->omissions[i].kind));
    }
    buffer_putc(m->out, ']');
}

static void add_tokens(const members *m, const hld_result *r)
{
    buffer *out = key(m, "tokens");
    buffer_putc(out, '[');
    for (size_t i = 0; i < r->n_tokens; i++) {
        if (i > 0)
            buffer_putc(out, ',');
        add_json_string(
            out, (slice){m->text.at + r->tokens[i].start, r->tokens[i].end - r->tokens[i].start});
    }
    buffer_putc(out, ']');

    offset_counter counter = {.text = m->text.at};
    buffer_putc(key(m, "offsets"), '[');
    for (size_t i = 0; i < r->n_tokens; i++) {
        buffer_puts(out, i ? ",[" : "[");
        add_offset(out, &counter, r->tokens[i].start);
        buffer_putc(out, ',');
        add_offset(out, &counter, r->tokens[i].end);
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

static void add_evidence(const members *m, const hld_result *r)
{
    const members levels = {.out = m->out};
    buffer_putc(key(m, "evidence"), '{');
    for (size_t level = 0; level < r->n_levels; level++) {
        buffer_putc(key(&levels, hld_model_level_name(m->model, level)), '[');
        for (size_t i = 0; i < r->n_tokens; i++) {
            if (i > 0)
                buffer_putc(m->out, ',');
            buffer_add_rounded(m->out, r->evidence[level * r->n_tokens + i]);
        }
        buffer_putc(m->out, ']');
    }
    buffer_putc(m->out, '}');
}

static void add_scores(const members *m, const hld_result *r)
{
    buffer_add_exact(key(m, "score"), r->score);
    buffer_add_exact(key(m, "probability"), r->probability);
    add_string_or_null(key(m, "language"), r->language);
    buffer_add_count(key(m, "words"), r->words);
    add_levels(m, "levels", r->levels, r->n_levels);
    buffer_add_rounded(key(m, "machine_fraction"), r->machine_fraction);
    add_spans(m, r);
    buffer_add_rounded(key(m, "omitted_fraction"), r->omitted_fraction);
    add_omissions(m, r);
    buffer_add_count(key(m, "hidden_characters"), r->hidden_characters);
    buffer_add_count(key(m, "lookalike_letters"), r->lookalike_letters);
}

static void add_no_scores(const members *m)
{
    static const char *const fields[][2] = {{"score", "null"},
                                            {"probability", "null"},
                                            {"language", "null"},
                                            {"words", "null"},
                                            {"levels", "null"},
                                            {"machine_fraction", "null"},
                                            {"spans", "[]"},
                                            {"omitted_fraction", "null"},
                                            {"omissions", "[]"},
                                            {"hidden_characters", "null"},
                                            {"lookalike_letters", "null"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_puts(key(m, fields[i][0]), fields[i][1]);
}

static void add_fields(const members *m, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    add_string_or_null(key(m, "verdict"), hld_verdict_name(verdict_of(doc)));
    add_string_or_null(key(m, "reason"), reason_of(doc));
    if (r)
        add_scores(m, r);
    else
        add_no_scores(m);
    add_string_or_null(key(m, "model"), hld_model_id(model_of(style, r)));
    if (r && style->explain) {
        add_levels(m, "features", r->features, r->n_levels);
        if (r->attention)
            add_levels(m, "attention", r->attention, r->n_levels);
        add_passages(m, r);
        add_tokens(m, r);
        add_evidence(m, r);
    }
    buffer_puts(m->out, "}\n");
}

static void open_with_id(const members *m, const reported_document *doc)
{
    buffer_putc(m->out, '{');
    if (doc->id_is_number)
        buffer_add(key(m, "id"), doc->id.at, doc->id.n);
    else if (doc->id.at)
        add_json_string(key(m, "id"), doc->id);
}

void add_result_json(buffer *out, const result_style *style, const reported_document *doc)
{
    const members m = {out, nullptr, style->model, doc->text};
    open_with_id(&m, doc);
    add_fields(&m, style, doc);
}

void add_result_to_row(buffer *out, const result_style *style, const reported_document *doc,
                       bool is_open)
{
    members m = {out, nullptr, style->model, doc->text};
    if (!is_open) {
        open_with_id(&m, doc);
        if (doc->result)
            add_json_string(key(&m, "text"), doc->text);
        else
            buffer_puts(key(&m, "text"), "null");
    }
    m.prefix = ADDED_FIELD_PREFIX;
    add_fields(&m, style, doc);
}
