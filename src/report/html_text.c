#include "report/html_text.h"

#include <string.h>

#include "detect/model.h"
#include "report/escape.h"
#include "report/words.h"
#include "text/unicode.h"

/* About 300,000 words, and what a browser still lays out in a moment. */
#define MAX_SHOWN_BYTES ((size_t)2 << 20)

/* From here on, the browser lays out only the paragraphs in view. */
#define LONG_TEXT_BYTES 60000

#define NO_SHADE ('0' + N_SHADES)

/* A digit for the level shown, and where there is a switch, one for each level. */
typedef struct {
    char digits[MAX_LEVELS + 2];
} shading;

typedef struct {
    buffer *out;
    slice text;
    const hld_result *result;
    shader shades;
    size_t level, n_switched;
    size_t token, n_tokens;
    shading open; /* That of the open element; "" if there is none. */
} writer;

static shading shading_of(const writer *w, size_t index)
{
    int of_each[MAX_LEVELS];
    shading s = {{(char)(NO_SHADE + shade_of(of_each, &w->shades, w->level, index))}};
    bool any = s.digits[0] != NO_SHADE;
    for (size_t level = 0; level < w->n_switched; level++) {
        s.digits[level + 1] = (char)(NO_SHADE + of_each[level]);
        any |= s.digits[level + 1] != NO_SHADE;
    }
    return any ? s : (shading){""};
}

static void set_shading(writer *w, shading s)
{
    if (memcmp(&s, &w->open, sizeof s) == 0)
        return;
    if (*w->open.digits)
        buffer_puts(w->out, "</span>");
    w->open = s;
    if (!*s.digits)
        return;
    buffer_puts(w->out, "<span");
    if (*s.digits != NO_SHADE) {
        buffer_puts(w->out, " class=s");
        buffer_putc(w->out, *s.digits);
    }
    if (w->n_switched > 0) {
        buffer_puts(w->out, " data-s=");
        buffer_puts(w->out, s.digits);
    }
    buffer_putc(w->out, '>');
}

static slice between(slice text, size_t start, size_t end)
{
    return (slice){text.at + start, end - start};
}

/* What lies between two tokens. A lone space takes the shade before it, so that a run is whole. */
static void add_gap(writer *w, slice gap)
{
    if (gap.n > 1 || (gap.n == 1 && *gap.at != ' '))
        set_shading(w, (shading){""});
    else if (gap.n == 1)
        buffer_putc(w->out, *slice_cut(&gap, 1).at);
    while (gap.n > 0) {
        const char *line_end = memchr(gap.at, '\n', gap.n);
        add_html_lines(w->out, slice_cut(&gap, line_end ? (size_t)(line_end - gap.at) : gap.n));
        size_t n_breaks = 0;
        while (gap.n > 0 && (*gap.at == '\n' || *gap.at == '\r'))
            n_breaks += *slice_cut(&gap, 1).at == '\n';
        buffer_puts(w->out, n_breaks > 1 ? "</p><p>" : n_breaks ? "\n" : "");
    }
}

static void add_prose(writer *w, slice prose)
{
    size_t written = (size_t)(prose.at - w->text.at), end = written + prose.n;
    buffer_puts(w->out, "<p>");
    for (; w->token < w->n_tokens && w->result->tokens[w->token].start < end; w->token++) {
        hld_token t = w->result->tokens[w->token];
        /* Tokens share their source where one character was normalised to several. */
        if (t.end <= written)
            continue;
        t = (hld_token){MAX(t.start, written), MIN(t.end, end)};
        add_gap(w, between(w->text, written, t.start));
        set_shading(w, shading_of(w, w->token));
        add_html_lines(w->out, between(w->text, t.start, t.end));
        written = t.end;
    }
    add_gap(w, between(w->text, written, end));
    set_shading(w, (shading){""});
    buffer_puts(w->out, "</p>");
}

static void add_omission(writer *w, slice omitted, hld_omission_kind kind)
{
    static const char *const labels[] = {[HLD_QUOTATION] = "a quotation",
                                         [HLD_REFERENCES] = "references or notes",
                                         [HLD_CODE] = "code",
                                         [HLD_TABLE] = "a table",
                                         [HLD_IGNORED] = "the prompt or template"};
    buffer_printf(w->out, "<div class=\"omitted %s\"><b>Left out of the score: %s</b><p>",
                  hld_omission_name(kind), labels[kind]);
    add_html_lines(w->out, omitted);
    buffer_puts(w->out, "</p></div>");
}

/* From `start` up to `end`, which is no farther than the text that is shown. */
static void add_stretch(writer *w, size_t *omission, size_t start, size_t end)
{
    const hld_result *r = w->result;
    while (start < end) {
        while (*omission < r->n_omissions && r->omissions[*omission].end <= start)
            ++*omission;
        const hld_omission *next = *omission < r->n_omissions ? &r->omissions[*omission] : nullptr;
        bool omitted = next && next->start <= start;
        size_t stop = next ? MIN(omitted ? next->end : next->start, end) : end;
        slice block = slice_trim(between(w->text, start, stop));
        if (block.n > 0 && omitted)
            add_omission(w, block, next->kind);
        else if (block.n > 0)
            add_prose(w, block);
        start = stop;
    }
}

static void add_blocks(writer *w, size_t end)
{
    const hld_result *r = w->result;
    size_t written = 0, omission = 0;
    for (size_t i = 0; i < r->n_spans && r->spans[i].start < end; i++) {
        add_stretch(w, &omission, written, r->spans[i].start);
        buffer_puts(w->out, "<div class=passage tabindex=-1><b>Flagged");
        if (r->machine_fraction < 1)
            buffer_printf(w->out, " passage %zu", i + 1);
        buffer_puts(w->out, "</b>");
        written = MIN(r->spans[i].end, end);
        add_stretch(w, &omission, r->spans[i].start, written);
        buffer_puts(w->out, "</div>");
    }
    add_stretch(w, &omission, written, end);
}

static void add_switch(buffer *out, const hld_model *model, const hld_result *r)
{
    buffer_puts(out, "<div class=\"levels control\" role=group aria-label=\"Evidence to shade\">"
                     "<button aria-pressed=true>All evidence <small>");
    add_signed(out, r->score);
    for (size_t level = 0; level < r->n_levels; level++) {
        buffer_printf(out, "</small></button><button aria-pressed=false>%s <small>",
                      level_label(hld_model_level_name(model, level)));
        add_signed(out, r->levels[level]);
        if (r->attention) {
            buffer_puts(out, ", attention ");
            add_percentage(out, r->attention[level]);
        }
    }
    buffer_puts(out, "</small></button></div>");
}

static const char legend[] =
    "<p class=legend><span class=key>More like people <span class=s0></span><span class=s1></span>"
    "<span class=s2></span></span> <span class=key><span class=s4></span><span class=s5></span>"
    "<span class=s6></span> More like a language model</span> "
    "<span>Every text has some of both.</span></p>";

void add_html_shaded_text(buffer *out, const hld_model *model, slice text, const hld_result *r,
                          size_t level, bool switchable)
{
    writer w = {.out = out,
                .text = text,
                .result = r,
                .level = level,
                .n_switched = switchable && r->n_levels > 1 ? r->n_levels : 0,
                .n_tokens = r->verdict == HLD_CANNOT_ASSESS ? 0 : r->n_tokens};
    if (w.n_tokens > 0) {
        w.shades = shader_for(r);
        if (w.n_switched > 0)
            add_switch(out, model, r);
        buffer_puts(out, legend);
    }
    size_t end = MIN(text.n, MAX_SHOWN_BYTES);
    while (end < text.n && utf8_is_continuation(text.at[end]))
        end--;
    buffer_printf(out, "<div class=\"text%s\" lang=\"%s\" dir=auto translate=no>",
                  end > LONG_TEXT_BYTES ? " long" : "", r->language ? r->language : "");
    add_blocks(&w, end);
    buffer_puts(out, "</div>");
    if (end < text.n) {
        buffer_puts(out, "<p class=note>All of the text was scored, but only the first ");
        add_percentage(out, (double)end / (double)text.n);
        buffer_puts(out, " is shown.</p>");
    }
}
