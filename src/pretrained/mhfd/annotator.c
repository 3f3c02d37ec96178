#include "pretrained/mhfd/annotator.h"

#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/windows.h"
#include "pretrained/mhfd/cosine.h"
#include "pretrained/mhfd/shapley.h"

static_assert(N_GROUPS <= MAX_FINDINGS);

typedef struct {
    text_model encoder; /* Zeroed without the semantic group. */
    head head;
} mhfd;

typedef struct {
    device *cpu;
    passage_pieces pieces;
    window_batch windows;
    frozen_runner runner;
    float_list states, adapted, adapter_trace;
    float_list token_sums;    /* [1 + p->n][width] after the unused slot */
    float_list sentence_sums; /* [n_sentences][width] */
    float_list features;      /* [n_features] standardised, then as many slopes */
    fusion fusion;
    double evidence[N_GROUPS][PASSAGE_CAPACITY];
} mhfd_scratch;

static hld_status open_encoder(mhfd *m, const model_file *file, const hld_options *options,
                               hld_error *err)
{
    const char *part = encoder_annotator.name;
    section tuned;
    double n_frozen;
    TRY(model_file_setting(&n_frozen, file, part, "frozen-layers", 0, MAX_TRANSFORMER_LAYERS, err));
    TRY(model_file_get(&tuned, file, part, "tuned", SECTION_F32, err));
    transformer_request request = {
        .tuned = tuned.items, .n_tuned = tuned.count, .n_frozen_layers = (size_t)n_frozen};
    TRY(text_model_open(&m->encoder, file, part, options->encoder, options, &request, err));
    return m->encoder.network.config.width == m->head.encoder_width
               ? HLD_OK
               : fail_damaged(err, file, HEAD_PART, "encoder-width");
}

static hld_status open_mhfd(void *state, const model_file *file, const hld_options *options,
                            const kernel_set *, hld_error *err)
{
    mhfd *m = state;
    TRY(head_open(&m->head, file, err));
    return m->head.encoder_width ? open_encoder(m, file, options, err) : HLD_OK;
}

static void close_mhfd(void *state)
{
    text_model_close(&((mhfd *)state)->encoder);
}

/* Adds the hidden states of the window that starts at that row to their tokens' sums. */
static hld_status read_window(mhfd_scratch *s, const mhfd *m, size_t row, uint32_t length,
                              hld_error *err)
{
    const uint32_t *ids = s->windows.ids.at + row;
    size_t width = m->head.encoder_width;
    pass *p = &s->runner.pass;
    p->model = &m->encoder.network;
    if (!array_reserve(&s->states, length * width) || !array_reserve(&s->adapted, length * width) ||
        !resize_to_zeros(&s->adapter_trace, 2 * m->head.adapter_width * length))
        return fail_memory(err);
    if (p->model->n_frozen > 0)
        TRY(run_frozen(s->states.at, &s->runner, &m->encoder, ids, length, err));
    TRY(pass_start(p, (sequences){ids, &length, 1, length}, err));
    TRY(run_tuned(s->states.at, p, err));
    adapt(s->cpu, s->adapted.at, s->adapter_trace.at, &m->head, s->states.at, length);
    cpu_device.scatter(s->cpu, s->token_sums.at, s->adapted.at, s->windows.slots.at + row, length,
                       width);
    return HLD_OK;
}

static hld_status measure_semantic(mhfd_scratch *s, const mhfd *m, const passage *p, hld_error *err)
{
    uint32_t sentences[PASSAGE_CAPACITY];
    float counts[PASSAGE_CAPACITY] = {};
    size_t width = m->head.encoder_width, n_sentences = number_sentences(sentences, p);
    s->pieces.text.closes_up = true;
    TRY(find_pieces(&s->pieces, &m->encoder, p, err));
    const uint32_t *places = s->pieces.places.at;
    window_batch_clear(&s->windows);
    if (!add_windows(&s->windows, &m->encoder, MHFD_WINDOW, s->pieces.ids.at, places,
                     s->pieces.ids.n, 1) ||
        !resize_to_zeros(&s->token_sums, (1 + p->n) * width) ||
        !resize_to_zeros(&s->sentence_sums, n_sentences * width))
        return fail_memory(err);
    for (size_t w = 0, row = 0; w < s->windows.lengths.n; row += s->windows.lengths.at[w++])
        TRY(read_window(s, m, row, s->windows.lengths.at[w], err));
    for (size_t i = 0; i < s->pieces.ids.n; i++)
        counts[sentences[places[i]]]++;
    cpu_device.scatter(s->cpu, s->sentence_sums.at, s->token_sums.at + width, sentences, p->n,
                       width);
    semantic_features(s->features.at, (sentence_states){s->sentence_sums.at, counts, n_sentences},
                      &m->head);
    return HLD_OK;
}

static hld_status measure_group(mhfd_scratch *s, const mhfd *m, const head_group *group, passage *p,
                                hld_error *err)
{
    float *features = s->features.at + group->first;
    if (group->id == GROUP_SEMANTIC)
        return measure_semantic(s, m, p, err);
    if (!tally_group((tally){.features = features}, group->id, p))
        return fail_memory(err);
    head_standardise(features, &m->head, group, features);
    return HLD_OK;
}

/* How far each token's states lie from the passage's mean, along the slopes. */
static void weigh_states(double *evidence, const mhfd_scratch *s, const float *slopes,
                         size_t n_tokens, size_t width)
{
    double n = (double)s->pieces.ids.n, total = 0;
    for (size_t i = 0; n > 0 && i < n_tokens; i++)
        total += evidence[i] = dot(slopes, s->token_sums.at + (1 + i) * width, width) / n;
    for (size_t i = 0; i < s->pieces.ids.n; i++)
        evidence[s->pieces.places.at[i]] -= total / n;
}

static hld_status find_evidence(mhfd_scratch *s, const head *h, size_t g, passage *p,
                                hld_error *err)
{
    const head_group *group = &h->groups[g];
    double *evidence = memset(s->evidence[g], 0, sizeof s->evidence[g]);
    float *slopes = s->features.at + h->n_features + group->first;
    for (size_t i = 0; i < group->n; i++)
        slopes[i] *= h->scales[group->first + i];
    if (group->id == GROUP_SEMANTIC)
        weigh_states(evidence, s, slopes + SEMANTIC_MEAN, p->n, h->encoder_width);
    else if (!tally_group((tally){.slopes = slopes, .evidence = evidence}, group->id, p))
        return fail_memory(err);
    return HLD_OK;
}

static hld_status annotate_text(const void *state, void **memory, passage *p, hld_error *err)
{
    const mhfd *m = state;
    const head *h = &m->head;
    if (!*memory && !(*memory = calloc(1, sizeof(mhfd_scratch))))
        return fail_memory(err);
    mhfd_scratch *s = *memory;
    if (!s->cpu)
        TRY(cpu_device.open(&s->cpu, 1, err));
    if (!resize_to_zeros(&s->features, 2 * h->n_features))
        return fail_memory(err);
    for (size_t g = 0; g < h->n_groups; g++)
        TRY(measure_group(s, m, &h->groups[g], p, err));

    group_shares shares;
    TRY(share_among_groups(&shares, s->features.at + h->n_features, s->cpu, &s->fusion, h,
                           s->features.at, err));
    for (size_t g = 0; g < h->n_groups; g++) {
        if (!isfinite(shares.values[g]))
            return fail(err, HLD_ERR_MODEL, "the model's weights overflow; train it again");
        TRY(find_evidence(s, h, g, p, err));
        p->findings[g] = (finding){shares.values[g], shares.attention[g], s->evidence[g]};
    }
    return HLD_OK;
}

static void free_scratch(void *memory)
{
    mhfd_scratch *s = memory;
    device_close(s->cpu);
    passage_pieces_free(&s->pieces);
    window_batch_free(&s->windows);
    frozen_runner_free(&s->runner);
    free(s->states.at);
    free(s->adapted.at);
    free(s->adapter_trace.at);
    free(s->token_sums.at);
    free(s->sentence_sums.at);
    free(s->features.at);
    free(s->fusion.memory.at);
    free(s);
}

const annotator_kind fusion_annotator = {.name = HEAD_PART,
                                         .state_size = sizeof(mhfd),
                                         .open = open_mhfd,
                                         .close = close_mhfd,
                                         .annotate_text = annotate_text,
                                         .free_scratch = free_scratch};
