#include "pretrained/spacy/conllu.h"

#include "base/error.h"
#include "base/numbers.h"
#include "jobs/documents.h"
#include "pretrained/hub/locate.h"
#include "pretrained/spacy/spacy.h"
#include "report/escape.h"
#include "text/ascii.h"
#include "text/python_str.h"
#include "text/unicode.h"

/* CoNLL-U has no tokens of white space, so they get no line. */
typedef struct {
    uint32_t number; /* In its sentence, from 1; or 0 for white space. */
    uint32_t head;   /* The nearest ancestor that is not white space, or else the root. */
} conllu_line;

typedef struct {
    const spacy_model *model;
    spacy_worker *worker; /* Made when first needed. */
    const document *doc;
    const spacy_token *tokens;
    size_t n;
    ARRAY(conllu_line) lines;
} conllu_writer;

static slice text_between(const conllu_writer *w, size_t start, size_t end)
{
    return (slice){w->doc->text.at + start, end - start};
}

static bool number_lines(conllu_writer *w)
{
    if (!array_resize(&w->lines, w->n))
        return false;
    conllu_line *lines = w->lines.at;
    for (uint32_t i = 0, count = 0; i < w->n; i++) {
        size_t start = w->tokens[i].start;
        count = w->tokens[i].starts_sentence ? 0 : count;
        bool is_space = python_isspace(utf8_next(w->doc->text, &start));
        lines[i] = (conllu_line){is_space ? 0 : ++count, w->tokens[i].head};
    }
    for (uint32_t i = 0; i < w->n; i++) {
        uint32_t head = lines[i].head;
        while (lines[head].number == 0 && lines[head].head != head)
            head = lines[head].head;
        /* Shortens the path for others. */
        for (uint32_t at = i, next; (next = lines[at].head) != head; at = next)
            lines[at].head = head;
    }
    return true;
}

/* In the notation of Universal Dependencies' MISC column. */
static void add_spaces(buffer *out, const char *name, slice spaces)
{
    buffer_puts(out, name);
    for (size_t at = 0; at < spaces.n;) {
        int32_t c = utf8_next(spaces, &at);
        if (c == ' ' || c == '\n' || c == '\r' || c == '\t')
            buffer_puts(out, c == ' ' ? "\\s" : c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else
            buffer_printf(out, "\\u%04X", (unsigned)c);
    }
}

static slice spaces_after(const conllu_writer *w, size_t i)
{
    size_t next = i + 1;
    while (next < w->n && w->lines.at[next].number == 0)
        next++;
    return text_between(w, w->tokens[i].end, next < w->n ? w->tokens[next].start : w->doc->text.n);
}

static void add_misc(buffer *out, slice before, slice after)
{
    if (after.n == 0)
        buffer_puts(out, "SpaceAfter=No");
    else if (!slice_is(after, " "))
        add_spaces(out, "SpacesAfter=", after);
    if (before.n > 0)
        add_spaces(out, slice_is(after, " ") ? "SpacesBefore=" : "|SpacesBefore=", before);
    else if (slice_is(after, " "))
        buffer_putc(out, '_');
}

/* The same as add_terminal_text, but quick for the usual word. */
static void add_word(buffer *out, slice word)
{
    size_t n_plain = 0;
    while (n_plain < word.n && word.at[n_plain] >= ' ' && word.at[n_plain] <= '~')
        n_plain++;
    buffer_add(out, slice_cut(&word, n_plain).at, n_plain);
    add_terminal_text(out, word);
}

static void add_field(buffer *out, slice field)
{
    add_word(out, field.n > 0 ? field : slice_of("_"));
    buffer_putc(out, '\t');
}

/* `root` is the number of the sentence's root, which a word under white space alone depends on. */
static void add_line(buffer *out, const conllu_writer *w, size_t i, uint32_t root, slice before)
{
    const spacy_token *t = &w->tokens[i];
    uint32_t number = w->lines.at[i].number, head = w->lines.at[w->lines.at[i].head].number;
    buffer_add_count(out, number);
    buffer_putc(out, '\t');
    add_field(out, text_between(w, t->start, t->end));
    buffer_puts(out, "_\t");
    add_field(out, slice_of(spacy_label(w->model, SPACY_POS, t->pos)));
    add_field(out, slice_of(spacy_label(w->model, SPACY_TAG, t->tag)));
    buffer_puts(out, "_\t");
    buffer_add_count(out, number == root ? 0 : head > 0 ? head : root);
    buffer_putc(out, '\t');
    add_field(out, slice_of(number == root ? "ROOT" : spacy_label(w->model, SPACY_DEP, t->dep)));
    buffer_puts(out, "_\t");
    add_misc(out, before, spaces_after(w, i));
    buffer_putc(out, '\n');
}

static void add_comments(buffer *out, const conllu_writer *w, size_t first, size_t end, size_t nth)
{
    if (nth == 1) {
        buffer_puts(out, "# newdoc id = ");
        add_word(out, w->doc->id);
        buffer_putc(out, '\n');
    }
    buffer_puts(out, "# sent_id = ");
    size_t id_start = out->n;
    add_word(out, w->doc->id);
    for (size_t i = id_start; i < out->n; i++) {
        if (is_blank(out->at[i]) || out->at[i] == '/') /* Neither may be in a sentence's id. */
            out->at[i] = '_';
    }
    buffer_putc(out, '-');
    buffer_add_count(out, nth);
    buffer_puts(out, "\n# text =");
    for (size_t i = first, written = SIZE_MAX; i < end; i++) {
        if (w->lines.at[i].number == 0)
            continue;
        if (w->tokens[i].start != written)
            buffer_putc(out, ' ');
        written = w->tokens[i].end;
        add_word(out, text_between(w, w->tokens[i].start, written));
    }
    buffer_putc(out, '\n');
}

/* Where white space is the root, the first word below it takes its place. 0 if there is no word. */
static uint32_t root_number(const conllu_line *lines, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (lines[i].number > 0 && (lines[i].head == i || lines[lines[i].head].number == 0))
            return lines[i].number;
    }
    return 0;
}

static hld_status annotate_document(void *context, buffer *out, size_t worker, const document *doc,
                                    hld_error *err)
{
    conllu_writer *w = (conllu_writer *)context + worker;
    if (!w->worker)
        TRY(spacy_worker_new(&w->worker, w->model, err));
    w->doc = doc;
    TRY(spacy_parse(&w->tokens, &w->n, w->worker, doc->text, err));
    if (!number_lines(w))
        return fail_memory(err);
    for (size_t first = 0, end = 1, nth = 0; first < w->n; first = end++) {
        while (end < w->n && !w->tokens[end].starts_sentence)
            end++;
        uint32_t root = root_number(w->lines.at, first, end);
        if (root == 0)
            continue;
        add_comments(out, w, first, end, ++nth);
        for (size_t i = first; i < end; i++) {
            bool opens_text = nth == 1 && w->lines.at[i].number == 1;
            if (w->lines.at[i].number > 0)
                add_line(out, w, i, root, text_between(w, 0, opens_text ? w->tokens[i].start : 0));
        }
        buffer_putc(out, '\n');
    }
    return HLD_OK;
}

static hld_status annotate_with(job *j, const spacy_model *model, hld_error *err)
{
    size_t n = j->n_workers;
    conllu_writer *writers = calloc(n, sizeof *writers);
    if (!writers)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++)
        writers[i].model = model;
    const document_handler handler = {
        .stage = "annotating", .context = writers, .process = annotate_document};
    hld_status status = for_each_document(j, &handler, err);
    for (size_t i = 0; i < n; i++) {
        spacy_worker_free(writers[i].worker);
        free(writers[i].lines.at);
    }
    free(writers);
    return status;
}

hld_status annotate_syntax(job *j, const hld_model *, hld_error *err)
{
    matrix_precision precision = PRECISION_FP32;
    if (j->options->precision)
        TRY(precision_from_name(&precision, j->options->precision, err));
    buffer folder = {};
    spacy_model *model = nullptr;
    hld_status status = hub_locate(&folder, j->options->syntax, err);
    if (status == HLD_OK)
        status = spacy_open(&model, buffer_string(&folder), precision, err);
    if (status == HLD_OK)
        status = annotate_with(j, model, err);
    spacy_close(model);
    buffer_free(&folder);
    return status;
}
