/* hld annotate: each document as CoNLL-U. The tagger finds no heads, so that column is empty. */
#include "base/error.h"
#include "base/numbers.h"
#include "detect/analysis.h"
#include "detect/shipped.h"
#include "jobs/documents.h"
#include "report/escape.h"
#include "text/characters.h"

typedef struct {
    analysis *of_script[2]; /* [n_workers] for words, and for characters */
} annotating;

static void add_label(buffer *out, const analysis *a, passage *p, stream_id id, size_t i)
{
    const char *label = chain_label(&a->model->annotators, id, stream_of(p, id)[i]);
    add_terminal_text(out, slice_of(label ? label : "_"));
}

static void add_token(buffer *out, const analysis *a, passage *p, size_t i, size_t number)
{
    const token *t = &p->tokens[i], *end = a->list.tokens.at + a->list.tokens.n;
    buffer_add_count(out, number);
    buffer_putc(out, '\t');
    add_terminal_text(out, token_text(p->text, *t));
    buffer_puts(out, "\t_\t_\t");
    add_label(out, a, p, STREAM_TAG, i);
    buffer_puts(out, "\t_\t_\t");
    add_label(out, a, p, STREAM_DEP, i);
    buffer_puts(out, t + 1 < end && t[1].start == t->end ? "\t_\tSpaceAfter=No\n" : "\t_\t_\n");
}

static hld_status annotate_document(void *context, buffer *out, size_t worker, const document *doc,
                                    hld_error *err)
{
    const annotating *all = context;
    analysis *a = all->of_script[is_written_in_characters(doc->text)] + worker;
    TRY(analysis_start(a, doc->text, err));
    size_t number = 0;
    for (passage *p; (p = analysis_next(a)) != nullptr;) {
        for (size_t i = 0; i < p->n; i++) {
            if (number == 0) {
                buffer_puts(out, "# newdoc id = ");
                add_terminal_text(out, doc->id);
            }
            if (p->tokens[i].flags & (TOKEN_STARTS_SENTENCE | TOKEN_STARTS_PARAGRAPH)) {
                buffer_putc(out, '\n');
                number = 0;
            }
            add_token(out, a, p, i, ++number);
        }
    }
    if (number > 0)
        buffer_putc(out, '\n');
    return annotation_check(a->annotations, err);
}

static hld_status annotate_all(job *j, const hld_model *model, hld_error *err)
{
    annotating all = {};
    for (size_t script = 0; script < 2; script++) {
        const hld_model *m = model;
        while (m && m->annotators.by_characters != script)
            m = m->next;
        all.of_script[script] = analyses_new(m ? m : model, j->n_workers);
    }
    const document_handler handler = {
        .stage = "annotating", .context = &all, .process = annotate_document};
    hld_status status = all.of_script[0] && all.of_script[1] ? for_each_document(j, &handler, err)
                                                             : fail_memory(err);
    analyses_free(all.of_script[0], j->n_workers);
    analyses_free(all.of_script[1], j->n_workers);
    return status;
}

hld_status hld_annotate(const hld_model *model, hld_job *caller, hld_error *err)
{
    const void *with_spacy;
    if (options_or_defaults(caller->options)->syntax) {
        TRY(pretrained_export(&with_spacy, "hld_pretrained_annotate", err));
        return job_run(*(const job_function *)with_spacy, WRITES_RESULTS, nullptr, caller, err);
    }
    if (!chain_label(&model->annotators, STREAM_TAG, 0))
        return fail(err, HLD_ERR_ARGUMENT,
                    "%s has no tagger of its own; name its spaCy pipeline with --syntax",
                    model->file.path);
    return job_run(annotate_all, WRITES_RESULTS, model, caller, err);
}
