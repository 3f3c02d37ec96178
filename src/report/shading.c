#include "report/shading.h"

#include <math.h>

#include "report/escape.h"
#include "text/unicode.h"

#define PHRASE_TOKENS 4
#define PHRASES_SHOWN 3
#define MAX_PHRASE_BYTES 80
#define N_SHADES 3
#define RESET "\x1b[0m"

/* Black on blue toward a person and on orange toward a machine, which colour-blind readers can
 * tell apart. From the 256-colour palette, palest first. */
static const int human_shades[N_SHADES] = {195, 153, 75};
static const int machine_shades[N_SHADES] = {230, 222, 208};

static double evidence_at(const hld_result *r, size_t level, size_t token)
{
    if (level != ALL_LEVELS)
        return r->evidence[level * r->n_tokens + token];
    double sum = 0;
    for (size_t each = 0; each < r->n_levels; each++)
        sum += r->evidence[each * r->n_tokens + token];
    return sum;
}

static void add_shade(buffer *out, int shade)
{
    buffer_printf(out, "\x1b[38;5;16;48;5;%dm", shade);
}

/* Keeps line breaks and tabs, or with `one_line` turns them into spaces. */
static void add_text(buffer *out, const char *text, size_t start, size_t end, bool one_line)
{
    for (size_t i = start; i <= end; i++) {
        if (i < end && text[i] != '\n' && text[i] != '\r' && text[i] != '\t')
            continue;
        add_terminal_text(out, (slice){text + start, i - start});
        if (i < end && text[i] != '\r')
            buffer_putc(out, (char)(one_line ? ' ' : text[i]));
        start = i + 1;
    }
}

/* Shades are relative to the text's typical evidence, which shrinks as a text grows. */
static void add_shaded_text(buffer *out, slice text, const hld_result *r, size_t level)
{
    double typical = 0;
    for (size_t i = 0; i < r->n_tokens; i++)
        typical += fabs(evidence_at(r, level, i)) / (double)r->n_tokens;
    size_t written = 0;
    for (size_t i = 0; i < r->n_tokens; i++) {
        size_t start = MAX(written, r->tokens[i].start);
        double evidence = evidence_at(r, level, i), size = fabs(evidence);
        size_t strength = (size > 0.75 * typical) + (size > 1.5 * typical) + (size > 3 * typical);
        add_text(out, text.at, written, start, false);
        if (strength > 0)
            add_shade(out, (evidence > 0 ? machine_shades : human_shades)[strength - 1]);
        add_text(out, text.at, start, r->tokens[i].end, false);
        if (strength > 0)
            buffer_puts(out, RESET);
        written = r->tokens[i].end;
    }
    add_text(out, text.at, written,
             MAX(written, (size_t)(slice_trim(text).at - text.at) + slice_trim(text).n), false);

    buffer_puts(out, "\n\n  person ");
    for (size_t i = 0; i < 2 * (size_t)N_SHADES; i++) {
        add_shade(out,
                  i < N_SHADES ? human_shades[N_SHADES - 1 - i] : machine_shades[i - N_SHADES]);
        buffer_puts(out, "  ");
    }
    buffer_puts(out, RESET " machine\n");
}

/* The phrase that leans most in `direction` (1 or -1) and overlaps none taken; SIZE_MAX if none. */
static size_t strongest_phrase(const hld_result *r, size_t level, double direction,
                               const size_t *taken, size_t n_taken)
{
    size_t best = SIZE_MAX;
    double most = 0;
    for (size_t first = 0; first + PHRASE_TOKENS <= r->n_tokens; first++) {
        double sum = 0;
        for (size_t i = 0; i < PHRASE_TOKENS; i++)
            sum += direction * evidence_at(r, level, first + i);
        bool usable =
            sum > most &&
            r->tokens[first + PHRASE_TOKENS - 1].end - r->tokens[first].start <= MAX_PHRASE_BYTES;
        for (size_t i = 0; usable && i < n_taken; i++)
            usable = first + PHRASE_TOKENS <= taken[i] || taken[i] + PHRASE_TOKENS <= first;
        if (usable) {
            most = sum;
            best = first;
        }
    }
    return best;
}

static void add_phrases(buffer *out, slice text, const hld_result *r, size_t level,
                        double direction)
{
    size_t taken[PHRASES_SHOWN];
    buffer_puts(out, direction > 0 ? "machine:" : "person: ");
    for (size_t n = 0; n < PHRASES_SHOWN; n++) {
        size_t first = taken[n] = strongest_phrase(r, level, direction, taken, n);
        if (first == SIZE_MAX)
            break;
        buffer_puts(out, n ? " | " : " ");
        add_text(out, text.at, r->tokens[first].start, r->tokens[first + PHRASE_TOKENS - 1].end,
                 true);
    }
    buffer_putc(out, '\n');
}

void add_explanation(buffer *out, const result_style *style, slice text, const hld_result *r)
{
    if (r->n_tokens == 0)
        return;
    buffer_putc(out, '\n');
    if (style->colour) {
        add_shaded_text(out, text, r, style->shaded_level);
        buffer_putc(out, '\n');
    }
    for (size_t level = 0; level < r->n_levels; level++) {
        if (style->shaded_level != ALL_LEVELS && style->shaded_level != level)
            continue;
        buffer_printf(out, "  %-9s %+6.2f  ", hld_model_level_name(style->model, level),
                      r->levels[level]);
        add_phrases(out, text, r, level, 1);
        buffer_printf(out, "  %-9s %6s  ", "", "");
        add_phrases(out, text, r, level, -1);
    }
    for (size_t i = 0; r->verdict == HLD_MIXED && i < r->n_spans; i++) {
        size_t start = r->spans[i].start, end = MIN(r->spans[i].end, start + MAX_PHRASE_BYTES);
        while (end < text.n && utf8_is_continuation(text.at[end]))
            end--;
        buffer_printf(out, "  %-9s %+6.2f  from: ", "passage", r->spans[i].score);
        add_text(out, text.at, start, end, true);
        buffer_puts(out, "...\n");
    }
    buffer_putc(out, '\n');
}
