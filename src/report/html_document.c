#include "report/html_document.h"

#include "base/numbers.h"
#include "report/escape.h"
#include "report/html_scale.h"
#include "report/html_text.h"
#include "report/view.h"
#include "report/words.h"

#define PHRASES_SHOWN 5
#define PARTS_SHOWN ((size_t)200)

static void add_badge(buffer *out, hld_verdict verdict)
{
    buffer_printf(out, "<span class=\"badge %s\">%s</span>", hld_verdict_name(verdict),
                  verdict_label(verdict));
}

/* view.js sorts by `data-key`. */
static void open_cell(buffer *out, double key)
{
    buffer_puts(out, "<td data-key=");
    buffer_add_rounded(out, key);
    buffer_putc(out, '>');
}

void add_html_cells(buffer *out, const reported_document *doc)
{
    const hld_result *r = doc->result;
    open_cell(out, verdict_of(doc));
    add_badge(out, verdict_of(doc));
    if (verdict_of(doc) == HLD_CANNOT_ASSESS) {
        buffer_puts(out, "<td colspan=4 class=reason>");
        add_html_text(out, slice_of(reason_of(doc)));
        return;
    }
    open_cell(out, r->score);
    add_signed(out, r->score);
    const double shares[] = {r->machine_fraction, r->omitted_fraction};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        open_cell(out, shares[i]);
        if (shares[i] > 0)
            add_percentage(out, shares[i]);
        else
            buffer_puts(out, "–");
    }
    open_cell(out, (double)r->words);
    add_grouped(out, r->words);
}

static void add_verdict(buffer *out, const reported_document *doc)
{
    const hld_result *r = doc->result;
    hld_verdict verdict = verdict_of(doc);
    buffer_printf(out, "<div class=\"verdict %s\">", hld_verdict_name(verdict));
    add_badge(out, verdict);
    if (verdict == HLD_CANNOT_ASSESS) {
        buffer_puts(out, "<p class=lead>");
        add_html_text(out, slice_of(reason_of(doc)));
        buffer_puts(out, "</p><p>That says nothing about who wrote it.</p>");
    } else if (verdict == HLD_NO_EVIDENCE) {
        buffer_puts(out, "<p class=lead>No clear sign that a language model wrote this text.</p>"
                         "<p>That does not show that a person did: many machine texts pass.</p>");
    } else {
        buffer_puts(out, "<p class=lead>");
        if (r->machine_fraction < 1) {
            buffer_puts(out, "About ");
            add_percentage(out, r->machine_fraction);
        }
        buffer_puts(out, r->machine_fraction < 1 ? " of this" : "This");
        buffer_puts(out, " text reads like the writing of a language model.</p><p>A flag is a "
                         "reason to ask, not proof. Talk with the writer, and look at their notes "
                         "and drafts.</p>");
    }
    if (r && r->n_omissions > 0) {
        buffer_puts(out, "<p class=left-out><strong>");
        add_percentage(out, r->omitted_fraction);
        buffer_puts(
            out,
            " of the document was left out of the score</strong>, and is shown in grey below.</p>");
    }
    buffer_puts(out, "</div>");
}

static void add_opening(buffer *out, slice text, size_t start, size_t end)
{
    bool cut;
    buffer_puts(out, "<q>");
    add_html_lines(out, opening_words(&cut, text, start, end));
    buffer_puts(out, cut ? "…</q>" : "</q>");
}

static void add_parts(buffer *out, const hld_model *model, slice text, const hld_result *r)
{
    buffer_puts(out, "<details class=parts><summary>The score, part by part</summary><ol>");
    for (const hld_passage *p = r->passages; p < r->passages + MIN(r->n_passages, PARTS_SHOWN);
         p++) {
        buffer_puts(out, "<li><b>");
        add_signed(out, p->score);
        buffer_puts(out, "</b> ");
        add_opening(out, text, p->start, p->end);
        buffer_puts(out, "<br><small>");
        for (size_t level = 0; level < r->n_levels; level++) {
            buffer_printf(out, "%s%s ", level ? " · " : "",
                          level_label(hld_model_level_name(model, level)));
            add_signed(out, p->levels[level]);
        }
        buffer_puts(out, "</small>");
    }
    buffer_puts(out, "</ol><p class=note>");
    if (r->n_passages > PARTS_SHOWN)
        buffer_printf(out, "These are the first %zu of %zu. ", PARTS_SHOWN, r->n_passages);
    buffer_puts(out, "Some part of any long text scores high by chance, so a part’s score alone is "
                     "no flag.</p></details>");
}

static void add_passages(buffer *out, slice text, const hld_result *r)
{
    buffer_puts(out, "<section><h3>Flagged passages</h3><ol class=passages>");
    for (const hld_span *span = r->spans; span < r->spans + r->n_spans; span++) {
        buffer_puts(out, "<li><button>");
        add_opening(out, text, span->start, span->end);
        buffer_puts(out, "</button> <small>");
        buffer_puts(out, "score ");
        add_signed(out, span->score);
        buffer_puts(out, "</small>");
    }
    buffer_puts(out, "</ol><p class=note>A passage may truly start or end a few sentences from "
                     "where it is marked.</p></section>");
}

static void add_phrases(buffer *out, slice text, const hld_result *r, bool machine)
{
    slice phrases[PHRASES_SHOWN];
    size_t n = find_phrases(phrases, PHRASES_SHOWN, text, r, ALL_LEVELS, machine ? 1 : -1);
    buffer_printf(out, "<div><h4>More like %s</h4><ul class=phrases translate=no>",
                  machine ? "a language model" : "people");
    for (size_t i = 0; i < n; i++) {
        buffer_puts(out, machine ? "<li><span class=s5>" : "<li><span class=s1>");
        add_html_lines(out, phrases[i]);
        buffer_puts(out, "</span>");
    }
    buffer_puts(out, n > 0 ? "</ul></div>" : "<li>None</ul></div>");
}

static void add_grounds(buffer *out, const result_style *style, slice text, const hld_result *r)
{
    buffer_puts(out, "<div class=columns><section>");
    add_html_scale(out, style, r);
    buffer_puts(out, "</section><section>");
    add_html_error_rates(out, style, r);
    buffer_puts(out, "</section></div>");
    if (r->n_spans > 0 && r->machine_fraction < 1)
        add_passages(out, text, r);
    buffer_puts(out, "<section><h3>Phrases that weighed most</h3><div class=columns>");
    add_phrases(out, text, r, false);
    add_phrases(out, text, r, true);
    buffer_puts(out, "</div><p class=note>No phrase shows anything alone: the score adds up every "
                     "word of the text.</p></section>");
    if (r->n_passages > 1)
        add_parts(out, style->model, text, r);
}

static void add_facts(buffer *out, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    buffer_puts(out, "<dl class=facts>");
    if (r) {
        buffer_puts(out, "<dt>Scored<dd>");
        add_text_length(out, r);
    }
    if (r && r->hidden_characters + r->lookalike_letters > 0) {
        buffer_puts(out, "<dt>Undone<dd>");
        add_counted(out, r->hidden_characters, "invisible character");
        buffer_puts(out, " and ");
        add_counted(out, r->lookalike_letters, "look-alike letter");
        buffer_puts(out, ", which do not count toward the score");
    }
    buffer_printf(out, "<dt>Model<dd>%s", hld_model_id(model_of(style, doc->result)));
    if (doc->sha256)
        buffer_printf(out, "<dt>%s SHA-256<dd><code>%s</code>", doc->is_row ? "Text’s" : "File’s",
                      doc->sha256);
    buffer_puts(out, "</dl>");
}

void add_html_details(buffer *out, const result_style *style, const reported_document *doc)
{
    const hld_result *r = doc->result;
    add_verdict(out, doc);
    if (verdict_of(doc) != HLD_CANNOT_ASSESS)
        add_grounds(out, style, doc->text, r);
    if (r && slice_trim(doc->text).n > 0) {
        buffer_puts(out, "<h3>The text</h3>");
        add_html_shaded_text(out, style->model, doc->text, r, ALL_LEVELS, true);
    }
    add_facts(out, style, doc);
}

void add_html_fragment(buffer *out, const result_style *style, const reported_document *doc)
{
    buffer_printf(out, "<style>%s</style><div class=\"hld fragment\">", text_css);
    add_verdict(out, doc);
    if (doc->result) {
        add_html_shaded_text(out, style->model, doc->text, doc->result, style->shaded_level, false);
        buffer_puts(out, "<p class=note>Score ");
        add_signed(out, doc->result->score);
        buffer_puts(out, ", ");
        add_text_length(out, doc->result);
        buffer_printf(out, ", model %s</p>", hld_model_id(model_of(style, doc->result)));
    }
    buffer_puts(out, "</div>\n");
}
