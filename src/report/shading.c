#include "report/shading.h"

#include <string.h>

#include "levels/level.h"
#include "report/escape.h"
#include "text/characters.h"
#include "text/unicode.h"

#define PHRASES_SHOWN 3
#define SCORE_COLUMNS 11 /* With the spaces around it and its name. */
#define TAB_COLUMNS 8
#define RESET "\x1b[0m"
#define DIM "\x1b[2m"

/* Black on blue toward a person and on orange toward a machine, which colour-blind readers can
 * tell apart. From the 256-colour palette. */
static const int shade_colours[2 * N_SHADES + 1] = {75, 153, 195, 0, 230, 222, 208};

static void add_shade(buffer *out, int shade)
{
    buffer_printf(out, "\x1b[38;5;16;48;5;%dm", shade_colours[shade + N_SHADES]);
}

/* Writes a text from start to end in pieces, and breaks its lines between words. */
typedef struct {
    buffer *out;
    slice text;
    size_t written, column, width;
    size_t indent;   /* Of the lines after the first, */
    bool keep_lines; /* and whether the text's own line breaks and tabs stay. */
} wrapper;

/* Chinese may break before any ideograph. */
static slice word_at(slice text, size_t start, size_t limit)
{
    size_t end = start;
    while (end < limit && !is_ascii_space(text.at[end]) &&
           (end == start || !common_ideograph_length(text.at + end, text.n - end)))
        end++;
    return (slice){text.at + start, end - start};
}

static size_t next_word_columns(wrapper *w)
{
    size_t before = w->out->n;
    size_t columns = add_terminal_text(w->out, word_at(w->text, w->written, w->text.n));
    w->out->n = before;
    return columns;
}

static void break_line(wrapper *w)
{
    buffer_printf(w->out, "\n%*s", (int)w->indent, "");
    w->column = w->indent;
}

/* Before the next word, if that is an ideograph that does not fit. */
static void break_if_full(wrapper *w)
{
    if (common_ideograph_length(w->text.at + w->written, w->text.n - w->written) &&
        w->column > w->indent && w->column + next_word_columns(w) > w->width)
        break_line(w);
}

static void add_blank(wrapper *w, char c)
{
    bool breaks = c == '\n' && w->keep_lines;
    size_t columns = c == '\t' && w->keep_lines ? TAB_COLUMNS - w->column % TAB_COLUMNS : 1;
    if (c == '\r')
        return;
    if (breaks || w->column + columns + next_word_columns(w) > w->width) {
        break_line(w);
    } else {
        buffer_printf(w->out, "%*s", (int)columns, "");
        w->column += columns;
    }
}

static void write_up_to(wrapper *w, size_t end)
{
    while (w->written < end) {
        break_if_full(w);
        slice word = word_at(w->text, w->written, end);
        w->column += add_terminal_text(w->out, word);
        w->written += word.n;
        if (w->written < end && is_ascii_space(w->text.at[w->written]))
            add_blank(w, w->text.at[w->written++]);
    }
}

/* Up to `end`, with what was left out of the score dimmed. */
static void write_unshaded(wrapper *w, const hld_result *r, size_t *omission, size_t end)
{
    for (; *omission < r->n_omissions && r->omissions[*omission].start < end; ++*omission) {
        write_up_to(w, r->omissions[*omission].start);
        buffer_puts(w->out, DIM);
        write_up_to(w, MIN(r->omissions[*omission].end, end));
        buffer_puts(w->out, RESET);
    }
    write_up_to(w, end);
}

static void add_shaded_text(buffer *out, const result_style *style, slice text, const hld_result *r)
{
    const shader shades = shader_for(r);
    wrapper w = {.out = out, .text = text, .width = style->width, .keep_lines = true};
    size_t omission = 0;
    for (size_t i = 0; i < r->n_tokens; i++) {
        int of_each[MAX_LEVELS], shade = shade_of(of_each, &shades, style->shaded_level, i);
        write_unshaded(&w, r, &omission, r->tokens[i].start);
        break_if_full(&w);
        if (shade != 0)
            add_shade(out, shade);
        write_up_to(&w, r->tokens[i].end);
        if (shade != 0)
            buffer_puts(out, RESET);
    }
    slice trimmed = slice_trim(text);
    write_unshaded(&w, r, &omission, (size_t)(trimmed.at - text.at) + trimmed.n);

    buffer_puts(out, "\n\n  person ");
    for (int shade = -N_SHADES; shade <= N_SHADES; shade += shade == -1 ? 2 : 1) {
        add_shade(out, shade);
        buffer_puts(out, "  ");
    }
    buffer_puts(out, r->n_omissions > 0 ? RESET " machine  " DIM "left out" RESET "\n\n"
                                        : RESET " machine\n\n");
}

static int name_columns(const hld_model *model)
{
    size_t widest = strlen("attention");
    for (size_t level = 0; level < hld_model_level_count(model); level++)
        widest = MAX(widest, strlen(hld_model_level_name(model, level)));
    return (int)widest;
}

/* Ends a line that has its label, and empties `line`. */
static void add_wrapped(buffer *out, const result_style *style, buffer *line)
{
    size_t label_columns = (size_t)name_columns(style->model) + SCORE_COLUMNS;
    wrapper w = {.out = out,
                 .text = buffer_slice(line),
                 .column = label_columns,
                 .width = style->width,
                 .indent = label_columns + 2};
    write_up_to(&w, w.text.n);
    buffer_putc(out, '\n');
    out->failed |= line->failed;
    buffer_free(line);
}

static void add_phrases(buffer *out, const result_style *style, slice text, const hld_result *r,
                        size_t level, double direction)
{
    slice phrases[PHRASES_SHOWN];
    buffer line = {};
    buffer_puts(&line, direction > 0 ? "machine:" : "person: ");
    size_t n = find_phrases(phrases, PHRASES_SHOWN, text, r, level, direction);
    for (size_t i = 0; i < n; i++) {
        buffer_puts(&line, i ? " | " : " ");
        buffer_add(&line, phrases[i].at, phrases[i].n);
    }
    add_wrapped(out, style, &line);
}

static void add_attention(buffer *out, const result_style *style, const hld_result *r)
{
    buffer line = {};
    buffer_printf(out, "  %-*s", name_columns(style->model) + SCORE_COLUMNS - 2, "attention");
    for (size_t level = 0; level < r->n_levels; level++)
        buffer_printf(&line, "%s%s %.0f%%", level ? ", " : "",
                      hld_model_level_name(style->model, level), 100 * r->attention[level]);
    add_wrapped(out, style, &line);
}

static void add_stretch(buffer *out, const result_style *style, const char *label, slice text,
                        hld_span stretch)
{
    bool cut;
    slice words = opening_words(&cut, text, stretch.start, stretch.end);
    buffer line = {};
    buffer_printf(out, "  %-*s %+6.2f  ", name_columns(style->model), label, stretch.score);
    buffer_puts(&line, "from: ");
    buffer_add(&line, words.at, words.n);
    buffer_puts(&line, cut ? "..." : "");
    add_wrapped(out, style, &line);
}

static void add_part(buffer *out, const result_style *style, slice text, const hld_passage *p)
{
    buffer line = {};
    add_stretch(out, style, "part", text, (hld_span){p->start, p->end, p->score});
    buffer_printf(out, "%*s", name_columns(style->model) + SCORE_COLUMNS, "");
    for (size_t level = 0; level < hld_model_level_count(style->model); level++)
        buffer_printf(&line, "%s%s %+.1f", level ? ", " : "",
                      hld_model_level_name(style->model, level), p->levels[level]);
    add_wrapped(out, style, &line);
}

void add_explanation(buffer *out, const result_style *style, slice text, const hld_result *r)
{
    if (r->n_tokens == 0)
        return;
    int columns = name_columns(style->model);
    buffer_putc(out, '\n');
    if (style->colour)
        add_shaded_text(out, style, text, r);
    for (size_t level = 0; level < r->n_levels; level++) {
        if (style->shaded_level != ALL_LEVELS && style->shaded_level != level)
            continue;
        buffer_printf(out, "  %-*s %+6.2f  ", columns, hld_model_level_name(style->model, level),
                      r->levels[level]);
        add_phrases(out, style, text, r, level, 1);
        buffer_printf(out, "%*s", columns + SCORE_COLUMNS, "");
        add_phrases(out, style, text, r, level, -1);
    }
    if (r->attention && r->n_levels > 1)
        add_attention(out, style, r);
    for (size_t i = 0; r->n_passages > 1 && i < r->n_passages; i++)
        add_part(out, style, text, &r->passages[i]);
    for (size_t i = 0; r->verdict == HLD_MIXED && i < r->n_spans; i++)
        add_stretch(out, style, "passage", text, r->spans[i]);
    buffer_putc(out, '\n');
}
