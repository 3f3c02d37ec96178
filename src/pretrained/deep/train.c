/* The quick levels are fitted to all the texts, and the encoder to those of some sources. The rest
 * weigh the one against the other, and set the thresholds. */
#include "pretrained/deep/train.h"

#include "base/error.h"
#include "levels/findings.h"
#include "levels/statistics.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/deep/joining.h"
#include "pretrained/deep/lessons.h"
#include "pretrained/deep/reader.h"
#include "pretrained/deep/split.h"
#include "pretrained/training/parts.h"

#define DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"
#define FROZEN_LAYERS 2
#define ENCODER_LEVEL "encoder"

static const statistic_id lm_statistics[] = {STATISTIC_LOG_PROBABILITY, STATISTIC_ENTROPY,
                                             STATISTIC_LRR};
static_assert(N_HLD_LEVELS + 1 + COUNT_OF(lm_statistics) <= MAX_LEVELS);

typedef struct {
    training *training;
    const hld_options *options;
    corpus corpus;
    quick_scores quick;
    text_model encoder;
    crop_set crops;
    measurements held_out;
} building;

/* All that can be missing is opened before the long work. */
static hld_status open_parts(building *b, hld_error *err)
{
    training *t = b->training;
    const hld_options *o = b->options;
    TRY(level_list_parse(&t->levels, o->levels, hld_level_names, err));
    TRY(training_add_vectors(t, err));
    TRY(training_add_tagger(t, err));
    TRY(add_encoder_part(t, DEFAULT_ENCODER, err));
    if (o->lm) {
        TRY(add_lm_part(t, err));
        TRY(training_open(t, FAST_ANNOTATORS " lm", err));
    }
    TRY(training_open(t, FAST_ANNOTATORS, err));
    transformer_request request = {.to_tune = true,
                                   .n_frozen_layers = (size_t)given_or(o->freeze, FROZEN_LAYERS)};
    /* A crop is seldom read twice, so its frozen states are not worth keeping. */
    hld_options uncached = *o;
    uncached.cache_size = 0;
    return text_model_open(&b->encoder, &t->model->file, encoder_annotator.name, o->encoder,
                           &uncached, &request, err);
}

static void add_slow_level(training *t, const char *name, const level_kind *kind)
{
    t->levels.names[t->levels.n++] = name;
    model_writer_add_text(&t->writer, name, "kind", kind->name);
}

/* The texts held out are scored as any later text will be, by the model's own sections. */
static hld_status open_whole(training *t, bool with_lm, hld_error *err)
{
    add_slow_level(t, ENCODER_LEVEL, &plain_finding_level);
    model_writer_add_number(&t->writer, ENCODER_LEVEL, "finding", 0);
    for (size_t i = 0; with_lm && i < COUNT_OF(lm_statistics); i++)
        add_slow_level(t, statistic_name(lm_statistics[i]), &statistic_level);
    add_level_names(&t->writer, &t->levels);
    TRY(training_open(
        t, with_lm ? FAST_ANNOTATORS " " READER_PART " lm" : FAST_ANNOTATORS " " READER_PART, err));
    parts_record_digests(&t->writer, &t->model->annotators);
    return HLD_OK;
}

static hld_status build(building *b, hld_error *err)
{
    training *t = b->training;
    corpus *c = &b->corpus;
    TRY(try_checkpoint(t->job, err));
    TRY(open_parts(b, err));
    TRY(corpus_read(c, t, err));
    TRY(check_sources(&c->texts, b->options->hold_out, err));
    TRY(fit_quick_levels(&b->quick, t, c, err));
    TRY(split_for_encoder(&c->texts, b->options->hold_out, err));
    TRY(draw_crops(&b->crops, t, c, &b->quick, &b->encoder, err));
    TRY(tune_reader(t, &b->crops, &b->encoder, err));
    text_model_close(&b->encoder);

    size_t n_quick = t->levels.n;
    TRY(open_whole(t, b->options->lm != nullptr, err));
    TRY(measure_fold(&b->held_out, t, c, FOLD_HELD_OUT, err));
    return join_levels(t, c, &b->held_out, &b->quick, n_quick, err);
}

hld_status train_deep(training *t, hld_error *err)
{
    building b = {.training = t, .options = t->job->options};
    hld_status status = build(&b, err);
    measurements_free(&b.held_out);
    crop_set_free(&b.crops);
    text_model_close(&b.encoder);
    quick_scores_free(&b.quick);
    corpus_free(&b.corpus);
    return status;
}
