/* The settings behind hld_options, checked and typed. */
#ifndef HLD_BASE_OPTIONS_H
#define HLD_BASE_OPTIONS_H

#include <math.h>

#include "hld.h"

/* Limits of the published HLD method's settings, in options and in model files alike. */
#define MAX_ORDER 12
#define LEAST_SMOOTHING 1e-12
#define LEAST_TEMPERATURE 1e-3
#define MAX_NEIGHBOURS 64
#define MAX_PROBED_LISTS 256
#define MAX_LISTS 65536
#define MAX_STRIDE 64

#define MAX_ADAPTER_WIDTH 4096

/* Null or NAN means not given, unless options.c has a default. */
struct hld_options {
    /* Reading */
    const char *text_field, *id_field, *encoding;
    const char *label_field, *human_label, *machine_label;
    const char *ignore, *ignore_text; /* A file, and a text. */
    double threads;                   /* 0 for every core. */

    /* Scoring and writing */
    double fpr;
    double width; /* Columns, for text on a terminal. */
    bool explain, cascade, colour, keep_fields, share_model;
    const char *level, *format, *output, *by, *report, *keep, *drop;

    /* Pretrained parts */
    const char *syntax, *encoder, *lm, *observer, *precision;
    double cache_size; /* In gigabytes. */

    /* Training */
    const char *method, *name, *language, *tagger, *vectors, *levels, *weight_field;
    double cost;

    /* Training the published HLD method */
    const char *tags, *kernel;
    bool full_trials;
    double order, smoothing, context_temperature, target_temperature;
    double neighbours, probes, lists, stride, context_words, library_size, trials, seed;

    /* Tuning an encoder */
    const char *fusion, *checkpoint;
    double freeze, epochs, batch, learning_rate, head_learning_rate, dropout, adapter;
    double contrastive_weight, consistency_weight, diversity_weight, temperature;
    bool keep_lengths;
    double checkpoint_every; /* Seconds. */

    /* Training the deep method */
    const char *hold_out;
    double subwords;

    struct owned_string *strings;
};

/* The caller's options, or the defaults for null. */
const hld_options *options_or_defaults(const hld_options *options);

/* For a number whose default depends on the method. */
static inline double given_or(double option, double otherwise)
{
    return isnan(option) ? otherwise : option;
}

#endif
