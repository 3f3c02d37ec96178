/* A result as a tuple of plain values. */
#include "native.h"

/* Python indexes a str by code point. Offsets come in order, so one pass converts them all. */
typedef struct {
    const char *text;
    size_t bytes;
    Py_ssize_t code_points;
} text_position;

static Py_ssize_t move_to(text_position *p, size_t offset)
{
    Py_ssize_t count = 0;
    /* Tokens share their source where one character was normalised to several. */
    for (size_t i = offset; i < p->bytes; i++)
        count -= ((unsigned char)p->text[i] & 0xC0) != 0x80;
    for (size_t i = p->bytes; i < offset; i++)
        count += ((unsigned char)p->text[i] & 0xC0) != 0x80;
    p->bytes = offset;
    return p->code_points += count;
}

static PyObject *spans_object(const hld_result *r, const char *text)
{
    PyObject *spans = PyTuple_New((Py_ssize_t)r->n_spans);
    text_position position = {.text = text};
    for (size_t i = 0; spans && i < r->n_spans; i++) {
        const hld_span *span = &r->spans[i];
        Py_ssize_t start = move_to(&position, span->start), end = move_to(&position, span->end);
        set_item(&spans, i, Py_BuildValue("nnd", start, end, span->score));
    }
    return spans;
}

static PyObject *omissions_object(const hld_result *r, const char *text)
{
    PyObject *omissions = PyTuple_New((Py_ssize_t)r->n_omissions);
    text_position position = {.text = text};
    for (size_t i = 0; omissions && i < r->n_omissions; i++) {
        const hld_omission *o = &r->omissions[i];
        Py_ssize_t start = move_to(&position, o->start), end = move_to(&position, o->end);
        set_item(&omissions, i, Py_BuildValue("nns", start, end, hld_omission_name(o->kind)));
    }
    return omissions;
}

static PyObject *numbers_object(const double *values, size_t n)
{
    PyObject *numbers = PyTuple_New((Py_ssize_t)n);
    for (size_t i = 0; numbers && i < n; i++)
        set_item(&numbers, i, PyFloat_FromDouble(values[i]));
    return numbers;
}

PyObject *result_object(const hld_result *r, const char *text)
{
    const char *verdict = hld_verdict_name(r->verdict);
    PyObject *reason = message_object(r->reason), *none = Py_None;
    if (isnan(r->score))
        return Py_BuildValue("sNOOOOOO()O()OOO", verdict, reason, none, none, none, none, none,
                             none, none, none, none, none);
    return Py_BuildValue("sNddznNdNdNnns", verdict, reason, r->score, r->probability, r->language,
                         (Py_ssize_t)r->words, numbers_object(r->levels, r->n_levels),
                         r->machine_fraction, spans_object(r, text), r->omitted_fraction,
                         omissions_object(r, text), (Py_ssize_t)r->hidden_characters,
                         (Py_ssize_t)r->lookalike_letters, hld_model_id(r->model));
}

static PyObject *passages_object(const hld_result *r, const char *text)
{
    PyObject *passages = PyTuple_New((Py_ssize_t)r->n_passages);
    text_position position = {.text = text};
    for (size_t i = 0; passages && i < r->n_passages; i++) {
        const hld_passage *p = &r->passages[i];
        Py_ssize_t start = move_to(&position, p->start), end = move_to(&position, p->end);
        set_item(
            &passages, i,
            Py_BuildValue("nndN", start, end, p->score, numbers_object(p->levels, r->n_levels)));
    }
    return passages;
}

static PyObject *tokens_object(const hld_result *r, const char *text)
{
    PyObject *tokens = PyTuple_New((Py_ssize_t)r->n_tokens);
    for (size_t i = 0; tokens && i < r->n_tokens; i++) {
        hld_token t = r->tokens[i];
        set_item(&tokens, i,
                 PyUnicode_DecodeUTF8(text + t.start, (Py_ssize_t)(t.end - t.start), "replace"));
    }
    return tokens;
}

static PyObject *offsets_object(const hld_result *r, const char *text)
{
    PyObject *offsets = PyTuple_New((Py_ssize_t)r->n_tokens);
    text_position position = {.text = text};
    for (size_t i = 0; offsets && i < r->n_tokens; i++) {
        const size_t ends[] = {r->tokens[i].start, r->tokens[i].end};
        PyObject *pair = PyTuple_New(2);
        for (size_t end = 0; pair && end < 2; end++)
            set_item(&pair, end, PyLong_FromSsize_t(move_to(&position, ends[end])));
        set_item(&offsets, i, pair);
    }
    return offsets;
}

static PyObject *evidence_object(const hld_result *r)
{
    PyObject *levels = PyTuple_New((Py_ssize_t)r->n_levels);
    for (size_t level = 0; levels && level < r->n_levels; level++)
        set_item(
            &levels, level,
            numbers_object(r->n_tokens ? r->evidence + level * r->n_tokens : nullptr, r->n_tokens));
    return levels;
}

PyObject *explanation_object(const hld_result *r, const char *text)
{
    return Py_BuildValue("NNNNNN", tokens_object(r, text), offsets_object(r, text),
                         evidence_object(r), numbers_object(r->features, r->n_levels),
                         r->attention ? numbers_object(r->attention, r->n_levels)
                                      : Py_NewRef(Py_None),
                         passages_object(r, text));
}
