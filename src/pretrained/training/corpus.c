#include "pretrained/training/corpus.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/workers.h"

static void encode(void *, buffer *out, analysis *a, slice given, training_text text)
{
    const kept_text kept = {.n_bytes = given.n, .n_words = a->list.n_words};
    buffer_add(out, &text, sizeof text);
    buffer_add(out, &kept, sizeof kept);
    buffer_add(out, given.at, given.n);
}

static hld_status collect(void *context, slice encoded, hld_error *err)
{
    corpus *c = context;
    while (encoded.n > 0) {
        training_text text;
        kept_text kept;
        bool is_new;
        slice_read(&text, &encoded, sizeof text);
        slice_read(&kept, &encoded, sizeof kept);
        slice given = slice_cut(&encoded, kept.n_bytes);
        kept.start = c->bytes.n;
        if (!text_set_add(&is_new, &c->texts, text) || (is_new && !array_push(&c->kept, kept)))
            return fail_memory(err);
        if (is_new)
            buffer_add(&c->bytes, given.at, given.n);
    }
    return c->bytes.failed ? fail_memory(err) : HLD_OK;
}

hld_status corpus_read(corpus *c, training *t, hld_error *err)
{
    return training_read(t, &(text_reader){&c->texts, c, encode, collect}, err);
}

void corpus_free(corpus *c)
{
    text_set_free(&c->texts);
    free(c->kept.at);
    buffer_free(&c->bytes);
}

hld_status select_fold(selection *s, const corpus *c, uint8_t fold, hld_error *err)
{
    for (uint32_t i = 0; i < c->texts.n; i++)
        if (c->texts.at[i].fold == fold && !array_push(&s->numbers, i))
            return fail_memory(err);
    return HLD_OK;
}

typedef struct {
    selection *selection;
    corpus *corpus;
    training *training;
    text_visitor visit;
    const void *context;
    const char *stage;
    _Atomic size_t n_done;
} pass;

static hld_status visit_one(void *context, size_t place, size_t worker, hld_error *err)
{
    pass *p = context;
    analysis *a = &p->training->analyses[worker];
    size_t number = p->selection->numbers.at[place];
    kept_text kept = p->corpus->kept.at[number];
    buffer *out = &p->selection->results[place];
    TRY(analysis_start(a, (slice){p->corpus->bytes.at + kept.start, kept.n_bytes}, err));
    p->visit(out, p->context, a, &p->corpus->texts.at[number]);
    TRY(annotation_check(a->annotations, err));
    if (out->failed)
        return fail_memory(err);
    size_t done = ++p->n_done;
    return job_progress(p->training->job,
                        (hld_progress){p->stage, done, p->selection->numbers.n, done}, err);
}

hld_status corpus_visit(selection *s, corpus *c, training *t, text_visitor visit,
                        const void *context, const char *stage, hld_error *err)
{
    if (!(s->results = calloc(s->numbers.n, sizeof *s->results)))
        return fail_memory(err);
    pass p = {.selection = s,
              .corpus = c,
              .training = t,
              .visit = visit,
              .context = context,
              .stage = stage};
    return run_tasks(visit_one, &p, s->numbers.n, t->job->n_workers, err);
}

void selection_free(selection *s)
{
    for (size_t i = 0; s->results && i < s->numbers.n; i++)
        buffer_free(&s->results[i]);
    free(s->results);
    free(s->numbers.at);
}
