/* The first subword is predicted from the token that starts a text, so that every one has a
 * prediction. */
#include <string.h>

#include "base/error.h"
#include "base/pieces.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/text_model.h"

typedef struct {
    text_model scorer, observer;
    size_t room; /* Subwords in a window. */
} language_model;

typedef struct {
    passage_pieces pieces;
    ARRAY(uint32_t) inputs;
    pass scoring, observing;
    buffer predictions;
} lm_scratch;

static hld_status open_observer(language_model *m, const model_file *file,
                                const hld_options *options, hld_error *err)
{
    m->scorer.part.next = &m->observer.part;
    TRY(text_model_open(&m->observer, file, OBSERVER_PART, options->observer, options,
                        &(transformer_request){.decoder = true}, err));
    m->room = MIN(m->room, m->observer.network.config.max_length);
    if (m->observer.network.vocabulary.n_out != m->scorer.network.vocabulary.n_out ||
        tokeniser_about(m->observer.tokeniser)->first_id !=
            tokeniser_about(m->scorer.tokeniser)->first_id)
        return fail(err, HLD_ERR_MODEL, "--lm and --observer must have the same subwords");
    return HLD_OK;
}

static hld_status open_lm(void *state, const model_file *file, const hld_options *options,
                          const kernel_set *, hld_error *err)
{
    language_model *m = state;
    TRY(text_model_open(&m->scorer, file, lm_annotator.name, options->lm, options,
                        &(transformer_request){.decoder = true}, err));
    m->room = m->scorer.network.config.max_length;
    return model_file_has(file, OBSERVER_PART, "source", SECTION_TEXT)
               ? open_observer(m, file, options, err)
               : HLD_OK;
}

static void close_lm(void *state)
{
    language_model *m = state;
    text_model_close(&m->scorer);
    text_model_close(&m->observer);
}

static hld_status run(pass *p, const text_model *m, sequences window, hld_error *err)
{
    p->model = &m->network;
    TRY(pass_start(p, window, err));
    pass_forward(p, 0, m->network.n_stages);
    return HLD_OK;
}

/* Subwords that do not fit the network at once go in windows of equal length, side by side. */
static hld_status predict(prediction *out, lm_scratch *s, const language_model *m, hld_error *err)
{
    size_t n = s->pieces.ids.n;
    for (size_t w = 0; w < count_pieces(n, m->room); w++) {
        extent piece = piece_of(n, m->room, w);
        size_t first = piece.first;
        uint32_t length = (uint32_t)piece.n;
        const sequences window = {s->inputs.at + first, &length, 1, length};
        pass *observing = m->observer.tokeniser ? &s->observing : nullptr;
        TRY(run(&s->scoring, &m->scorer, window, err));
        if (observing)
            TRY(run(observing, &m->observer, window, err));
        TRY(pass_predict(out + first, &s->scoring, observing, s->pieces.ids.at + first, err));
    }
    return HLD_OK;
}

static hld_status load_or_predict(lm_scratch *s, const language_model *m, hld_error *err)
{
    const pretrained_part *part = &m->scorer.part;
    size_t n = s->pieces.ids.n, size = n * sizeof(prediction);
    if (!array_resize(&s->inputs, n + 1))
        return fail_memory(err);
    s->inputs.at[0] = tokeniser_about(m->scorer.tokeniser)->first_id;
    memcpy(s->inputs.at + 1, s->pieces.ids.at, n * sizeof *s->inputs.at);
    cache_key key = part_cache_key(part, "predictions",
                                   (slice){(char *)s->inputs.at, (n + 1) * sizeof(uint32_t)});
    if (disk_cache_get(&s->predictions, part->cache, key) && s->predictions.n == size)
        return HLD_OK;
    prediction *out = buffer_reset(&s->predictions, size);
    if (!out)
        return fail_memory(err);
    TRY(predict(out, s, m, err));
    disk_cache_put(part->cache, key, buffer_slice(&s->predictions));
    return HLD_OK;
}

static hld_status annotate_text(const void *state, void **memory, passage *p, hld_error *err)
{
    const language_model *m = state;
    if (!*memory && !(*memory = calloc(1, sizeof(lm_scratch))))
        return fail_memory(err);
    lm_scratch *s = *memory;
    s->pieces.text.closes_up = true;
    TRY(find_pieces(&s->pieces, &m->scorer, p, err));
    if (s->pieces.ids.n == 0)
        return HLD_OK;
    TRY(load_or_predict(s, m, err));
    p->predictions = (prediction_list){s->pieces.ids.n, (const prediction *)s->predictions.at,
                                       s->pieces.places.at};
    return HLD_OK;
}

static void free_scratch(void *memory)
{
    lm_scratch *s = memory;
    passage_pieces_free(&s->pieces);
    free(s->inputs.at);
    pass_free(&s->scoring);
    pass_free(&s->observing);
    buffer_free(&s->predictions);
    free(s);
}

const annotator_kind lm_annotator = {.name = "lm",
                                     .state_size = sizeof(language_model),
                                     .open = open_lm,
                                     .close = close_lm,
                                     .annotate_text = annotate_text,
                                     .free_scratch = free_scratch};
