/* The first half of the texts: what each class's probabilities are estimated from. */
#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "base/workers.h"
#include "pretrained/neighbours/fit_datastore.h"
#include "pretrained/neighbours/level.h"
#include "pretrained/published/published.h"
#include "train/fit_counts.h"

/* Eq. 4 adds delta |V| to a context's count. The best delta for a level is near this over |V|,
 * whether V holds 30,000 subwords or 20 tags. */
#define DEFAULT_PSEUDO_COUNT 5.0

/* A text's result is, for each passage, this and then: the symbols of each sequence; the windows'
 * keys; and the scales and the bytes of their contexts, then of their targets. */
typedef struct {
    size_t lengths[N_SEQUENCES], n_symbols[N_SEQUENCES];
    size_t n_windows, width;
} passage_header;

typedef struct {
    training *training;
    corpus *corpus;
    selection chosen;

    struct {
        ARRAY(uint32_t) symbols;
        size_t n_human, n_symbols;
    } sequences[N_SEQUENCES];
    ARRAY(stored_window) windows[2]; /* By class. Their bytes lie in the results. */
    size_t width;
    datastore stores[2];
} library;

/* In a seeded order, so that a limit on the library's size takes a fair sample. */
static hld_status choose_texts(library *l, hld_error *err)
{
    const hld_options *options = l->training->job->options;
    const text_set *texts = &l->corpus->texts;
    TRY(select_fold(&l->chosen, l->corpus, LIBRARY_HALF, err));
    uint32_t *numbers = l->chosen.numbers.at;
    uint64_t random = (uint64_t)options->seed;
    random_shuffle(numbers, l->chosen.numbers.n, &random);
    size_t n_words[2] = {}, n_kept = 0;
    for (size_t i = 0; i < l->chosen.numbers.n; i++) {
        size_t *of_class = &n_words[texts->at[numbers[i]].machine];
        if (options->library_size > 0 && (double)*of_class >= options->library_size)
            continue;
        *of_class += l->corpus->kept.at[numbers[i]].n_words;
        numbers[n_kept++] = numbers[i];
    }
    l->chosen.numbers.n = n_kept;
    model_writer_add(&l->training->writer, "library", "texts", SECTION_U32, numbers, n_kept);
    model_writer_add_number(&l->training->writer, "library", "human-words", (double)n_words[0]);
    model_writer_add_number(&l->training->writer, "library", "machine-words", (double)n_words[1]);
    return HLD_OK;
}

static void add_embeddings(buffer *out, embeddings list, size_t n, size_t width)
{
    buffer_add(out, list.scales, n * sizeof *list.scales);
    buffer_add(out, list.bytes, n * width);
}

static void keep_annotations(buffer *out, const void *, analysis *a, training_text *)
{
    for (passage *p; (p = analysis_next(a)) != nullptr;) {
        const window_list *w = &p->windows;
        passage_header header = {.n_windows = w->n, .width = w->width};
        for (size_t id = 0; id < N_SEQUENCES; id++) {
            header.lengths[id] = p->sequences[id].n;
            header.n_symbols[id] = p->sequences[id].n_symbols;
        }
        buffer_add(out, &header, sizeof header);
        for (size_t id = 0; id < N_SEQUENCES; id++)
            buffer_add(out, p->sequences[id].symbols, header.lengths[id] * sizeof(uint32_t));
        buffer_add(out, w->keys, w->n * sizeof *w->keys);
        add_embeddings(out, w->contexts, w->n, w->width);
        add_embeddings(out, w->targets, w->n, w->width);
    }
}

static bool gather_windows(library *l, slice *rest, size_t n, bool machine)
{
    if (!array_reserve(&l->windows[machine], l->windows[machine].n + n))
        return false;
    stored_window *windows = l->windows[machine].at + l->windows[machine].n;
    l->windows[machine].n += n;
    for (size_t i = 0; i < n; i++)
        slice_read(&windows[i].key, rest, sizeof windows->key);
    for (size_t i = 0; i < n; i++)
        slice_read(&windows[i].context.scale, rest, sizeof(float));
    for (size_t i = 0; i < n; i++)
        windows[i].context.bytes = (const int8_t *)slice_cut(rest, l->width).at;
    for (size_t i = 0; i < n; i++)
        slice_read(&windows[i].target.scale, rest, sizeof(float));
    for (size_t i = 0; i < n; i++)
        windows[i].target.bytes = (const int8_t *)slice_cut(rest, l->width).at;
    return true;
}

static bool gather_passage(library *l, slice *rest, bool machine)
{
    passage_header header;
    slice_read(&header, rest, sizeof header);
    for (size_t id = 0; id < N_SEQUENCES; id++) {
        size_t used = l->sequences[id].symbols.n, n = header.lengths[id];
        if (!array_resize(&l->sequences[id].symbols, used + n + 1))
            return false;
        slice_read(l->sequences[id].symbols.at + used, rest, n * sizeof(uint32_t));
        l->sequences[id].symbols.at[used + n] = END_OF_SEQUENCE;
        l->sequences[id].n_symbols = header.n_symbols[id];
        if (!machine)
            l->sequences[id].n_human = used + n + 1;
    }
    if (header.n_windows == 0)
        return true;
    l->width = header.width;
    return gather_windows(l, rest, header.n_windows, machine);
}

static hld_status gather_class(library *l, bool machine, hld_error *err)
{
    for (size_t i = 0; i < l->chosen.numbers.n; i++) {
        if (l->corpus->texts.at[l->chosen.numbers.at[i]].machine != machine)
            continue;
        for (slice rest = buffer_slice(&l->chosen.results[i]); rest.n > 0;)
            if (!gather_passage(l, &rest, machine))
                return fail_memory(err);
    }
    return HLD_OK;
}

static hld_status add_counted_level(library *l, level_id level, hld_error *err)
{
    const hld_options *options = l->training->job->options;
    sequence_id tags =
        strcmp(options->tags, "penn") == 0 ? SEQUENCE_PENN_TAG : SEQUENCE_UNIVERSAL_TAG;
    sequence_id id = level == LEVEL_WORD  ? SEQUENCE_PIECE
                     : level == LEVEL_POS ? tags
                                          : SEQUENCE_DEP;
    size_t n_symbols = l->sequences[id].n_symbols;
    double smoothing =
        options->smoothing > 0 ? options->smoothing : DEFAULT_PSEUDO_COUNT / (double)n_symbols;
    const counting c = {.sequence = id,
                        .order = (size_t)options->order,
                        .n_symbols = n_symbols,
                        .smoothing = smoothing,
                        .symbols = l->sequences[id].symbols.at,
                        .n = l->sequences[id].symbols.n,
                        .n_human = l->sequences[id].n_human};
    return fit_counts(&l->training->writer, hld_level_names[level], &c, err);
}

static hld_status index_class(void *context, size_t machine, size_t, hld_error *err)
{
    library *l = context;
    const hld_options *options = l->training->job->options;
    const datastore_source source = {.windows = l->windows[machine].at,
                                     .n = l->windows[machine].n,
                                     .width = l->width,
                                     .n_lists = (size_t)options->lists,
                                     .seed = (uint64_t)options->seed};
    if (source.n == 0 || source.n >= UINT32_MAX)
        return fail(err, HLD_ERR_INPUT, "the %s texts are too %s for the semantic level",
                    machine ? "machine" : "human", source.n ? "many" : "short");
    return fit_datastore(&l->stores[machine], &source, err);
}

static hld_status add_semantic_level(library *l, hld_error *err)
{
    const hld_options *options = l->training->job->options;
    model_writer *writer = &l->training->writer;
    const char *part = hld_level_names[LEVEL_SEMANTIC];
    TRY(run_tasks(index_class, l, 2, l->training->job->n_workers, err));
    model_writer_add_text(writer, part, "kind", neighbour_level.name);
    model_writer_add_text(writer, part, "kernel", options->kernel);
    model_writer_add_number(writer, part, "context-temperature", options->context_temperature);
    model_writer_add_number(writer, part, "target-temperature", options->target_temperature);
    model_writer_add_number(writer, part, "neighbours", options->neighbours);
    model_writer_add_number(writer, part, "probes", options->probes);
    model_writer_add_number(writer, part, "width", (double)l->width);
    datastore_write(writer, part, false, &l->stores[0]);
    datastore_write(writer, part, true, &l->stores[1]);
    return HLD_OK;
}

static hld_status build(library *l, hld_error *err)
{
    training *t = l->training;
    TRY(choose_texts(l, err));
    TRY(corpus_visit(&l->chosen, l->corpus, t, keep_annotations, nullptr, "annotating", err));
    TRY(gather_class(l, false, err));
    TRY(gather_class(l, true, err));
    add_level_names(&t->writer, &t->levels);
    for (size_t i = 0; i < t->levels.n; i++) {
        level_id level = (level_id)t->levels.at[i];
        TRY(job_progress(t->job, (hld_progress){"indexing", i, t->levels.n, 0}, err));
        TRY(level == LEVEL_SEMANTIC ? add_semantic_level(l, err)
                                    : add_counted_level(l, level, err));
    }
    return HLD_OK;
}

hld_status add_library(training *t, corpus *c, hld_error *err)
{
    library l = {.training = t, .corpus = c};
    hld_status status = build(&l, err);
    selection_free(&l.chosen);
    for (size_t id = 0; id < N_SEQUENCES; id++)
        free(l.sequences[id].symbols.at);
    for (size_t machine = 0; machine < 2; machine++) {
        free(l.windows[machine].at);
        fitted_datastore_free(&l.stores[machine]);
    }
    return status;
}
