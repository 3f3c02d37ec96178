/* The settings behind hld_options, checked and typed. */
#ifndef HLD_BASE_OPTIONS_H
#define HLD_BASE_OPTIONS_H

#include <stdbool.h>

#include "hld.h"

/* NULL means not given, unless options.c has a default. */
struct hld_options {
    /* Reading */
    const char *text_field, *id_field, *encoding;
    const char *label_field, *human_label, *machine_label;
    double threads; /* 0 for every core. */

    /* Scoring and writing */
    double fpr;
    bool explain, colour;
    const char *level, *format, *output, *by;

    /* Training */
    const char *method, *name, *language, *tagger, *vectors, *levels, *weight_field;
    double cost;

    struct owned_string *strings;
};

/* The caller's options, or the defaults for NULL. */
const hld_options *options_or_defaults(const hld_options *options);

#endif
