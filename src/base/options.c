#include "base/options.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/workers.h"

struct owned_string {
    struct owned_string *next;
    char text[];
};

static const hld_options defaults = {.text_field = "text",
                                     .id_field = "id",
                                     .label_field = "label",
                                     .fpr = 0.001,
                                     .width = 80,
                                     .method = "fast",
                                     .name = "custom",
                                     .cost = 1,
                                     .tags = "universal",
                                     .kernel = "joint",
                                     .order = 5,
                                     .context_temperature = 0.1,
                                     .target_temperature = 0.1,
                                     .neighbours = 4,
                                     .probes = 8,
                                     .stride = 2,
                                     .context_words = 4,
                                     .trials = 60,
                                     .fusion = "attention",
                                     .freeze = NAN,
                                     .epochs = NAN,
                                     .batch = 16,
                                     .learning_rate = NAN,
                                     .head_learning_rate = 1e-3,
                                     .dropout = 0.1,
                                     .adapter = 64,
                                     .contrastive_weight = 0.1,
                                     .consistency_weight = 0.1,
                                     .diversity_weight = 0.01,
                                     .temperature = 0.07,
                                     .checkpoint_every = 300,
                                     .subwords = 1e7};

typedef enum {
    OPTION_TEXT,
    OPTION_SWITCH,
    OPTION_NUMBER,
    OPTION_WHOLE_NUMBER
} option_type;

typedef struct {
    const char *name;
    option_type type;
    size_t offset;
    double least, most;
} option;

#define AT(member) offsetof(hld_options, member)

static const option known_options[] = {
    {"text-field", OPTION_TEXT, AT(text_field), 0, 0},
    {"id-field", OPTION_TEXT, AT(id_field), 0, 0},
    {"encoding", OPTION_TEXT, AT(encoding), 0, 0},
    {"label-field", OPTION_TEXT, AT(label_field), 0, 0},
    {"human-label", OPTION_TEXT, AT(human_label), 0, 0},
    {"machine-label", OPTION_TEXT, AT(machine_label), 0, 0},
    {"ignore", OPTION_TEXT, AT(ignore), 0, 0},
    {"ignore-text", OPTION_TEXT, AT(ignore_text), 0, 0},
    {"threads", OPTION_WHOLE_NUMBER, AT(threads), 0, MAX_WORKERS},
    {"fpr", OPTION_NUMBER, AT(fpr), 1e-5, 0.25},
    {"width", OPTION_WHOLE_NUMBER, AT(width), 1, 1000},
    {"explain", OPTION_SWITCH, AT(explain), 0, 0},
    {"colour", OPTION_SWITCH, AT(colour), 0, 0},
    {"cascade", OPTION_SWITCH, AT(cascade), 0, 0},
    {"share-model", OPTION_SWITCH, AT(share_model), 0, 0},
    {"level", OPTION_TEXT, AT(level), 0, 0},
    {"format", OPTION_TEXT, AT(format), 0, 0},
    {"output", OPTION_TEXT, AT(output), 0, 0},
    {"by", OPTION_TEXT, AT(by), 0, 0},
    {"report", OPTION_TEXT, AT(report), 0, 0},
    {"keep-fields", OPTION_SWITCH, AT(keep_fields), 0, 0},
    {"keep", OPTION_TEXT, AT(keep), 0, 0},
    {"drop", OPTION_TEXT, AT(drop), 0, 0},
    {"syntax", OPTION_TEXT, AT(syntax), 0, 0},
    {"encoder", OPTION_TEXT, AT(encoder), 0, 0},
    {"lm", OPTION_TEXT, AT(lm), 0, 0},
    {"observer", OPTION_TEXT, AT(observer), 0, 0},
    {"precision", OPTION_TEXT, AT(precision), 0, 0},
    {"cache-size", OPTION_NUMBER, AT(cache_size), 0, 1e6},
    {"method", OPTION_TEXT, AT(method), 0, 0},
    {"name", OPTION_TEXT, AT(name), 0, 0},
    {"language", OPTION_TEXT, AT(language), 0, 0},
    {"tagger", OPTION_TEXT, AT(tagger), 0, 0},
    {"vectors", OPTION_TEXT, AT(vectors), 0, 0},
    {"levels", OPTION_TEXT, AT(levels), 0, 0},
    {"weight-field", OPTION_TEXT, AT(weight_field), 0, 0},
    {"cost", OPTION_NUMBER, AT(cost), 1e-3, 1e3},
    {"tags", OPTION_TEXT, AT(tags), 0, 0},
    {"kernel", OPTION_TEXT, AT(kernel), 0, 0},
    {"order", OPTION_WHOLE_NUMBER, AT(order), 0, MAX_ORDER},
    {"smoothing", OPTION_NUMBER, AT(smoothing), LEAST_SMOOTHING, 1e3},
    {"context-temperature", OPTION_NUMBER, AT(context_temperature), LEAST_TEMPERATURE, 1e3},
    {"target-temperature", OPTION_NUMBER, AT(target_temperature), LEAST_TEMPERATURE, 1e3},
    {"neighbours", OPTION_WHOLE_NUMBER, AT(neighbours), 1, MAX_NEIGHBOURS},
    {"probes", OPTION_WHOLE_NUMBER, AT(probes), 1, MAX_PROBED_LISTS},
    {"lists", OPTION_WHOLE_NUMBER, AT(lists), 0, MAX_LISTS},
    {"stride", OPTION_WHOLE_NUMBER, AT(stride), 1, MAX_STRIDE},
    {"context-words", OPTION_WHOLE_NUMBER, AT(context_words), 1, MAX_ORDER},
    {"library-size", OPTION_WHOLE_NUMBER, AT(library_size), 0, 1e12},
    {"trials", OPTION_WHOLE_NUMBER, AT(trials), 1, 1e4},
    {"full-trials", OPTION_SWITCH, AT(full_trials), 0, 0},
    {"seed", OPTION_WHOLE_NUMBER, AT(seed), 0, 1e9},
    {"fusion", OPTION_TEXT, AT(fusion), 0, 0},
    {"freeze", OPTION_WHOLE_NUMBER, AT(freeze), 0, 1e3},
    {"epochs", OPTION_WHOLE_NUMBER, AT(epochs), 1, 1e3},
    {"batch", OPTION_WHOLE_NUMBER, AT(batch), 1, 1024},
    {"learning-rate", OPTION_NUMBER, AT(learning_rate), 0, 1e3},
    {"head-learning-rate", OPTION_NUMBER, AT(head_learning_rate), 0, 1e3},
    {"dropout", OPTION_NUMBER, AT(dropout), 0, 0.9},
    {"adapter", OPTION_WHOLE_NUMBER, AT(adapter), 0, MAX_ADAPTER_WIDTH},
    {"contrastive-weight", OPTION_NUMBER, AT(contrastive_weight), 0, 10},
    {"consistency-weight", OPTION_NUMBER, AT(consistency_weight), 0, 10},
    {"diversity-weight", OPTION_NUMBER, AT(diversity_weight), 0, 10},
    {"temperature", OPTION_NUMBER, AT(temperature), 0.03, 1e3},
    {"keep-lengths", OPTION_SWITCH, AT(keep_lengths), 0, 0},
    {"checkpoint", OPTION_TEXT, AT(checkpoint), 0, 0},
    {"checkpoint-every", OPTION_NUMBER, AT(checkpoint_every), 0, 1e9},
    {"subwords", OPTION_WHOLE_NUMBER, AT(subwords), 1e3, 1e10},
    {"hold-out", OPTION_TEXT, AT(hold_out), 0, 0},
};

const hld_options *options_or_defaults(const hld_options *options)
{
    return options ? options : &defaults;
}

hld_status hld_options_new(hld_options **out, hld_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return fail_memory(err);
    **out = defaults;
    return HLD_OK;
}

void hld_options_free(hld_options *options)
{
    while (options && options->strings) {
        struct owned_string *next = options->strings->next;
        free(options->strings);
        options->strings = next;
    }
    free(options);
}

static hld_status set_text(const char **member, hld_options *options, const char *value,
                           hld_error *err)
{
    size_t size = strlen(value) + 1;
    struct owned_string *copy = malloc(sizeof *copy + size);
    if (!copy)
        return fail_memory(err);
    memcpy(copy->text, value, size);
    copy->next = options->strings;
    options->strings = copy;
    *member = copy->text;
    return HLD_OK;
}

static hld_status set_number(double *member, const option *o, const char *value, hld_error *err)
{
    double number;
    bool whole = o->type == OPTION_WHOLE_NUMBER;
    if (!parse_number(&number, slice_of(value)) || number < o->least || number > o->most ||
        (whole && number != floor(number)))
        return fail(err, HLD_ERR_ARGUMENT, "--%s takes a %snumber from %g to %g, not \"%s\"",
                    o->name, whole ? "whole " : "", o->least, o->most, value);
    *member = number;
    return HLD_OK;
}

static hld_status set_switch(bool *member, const option *o, const char *value, hld_error *err)
{
    if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--%s takes true or false, not \"%s\"", o->name, value);
    *member = *value == 't';
    return HLD_OK;
}

hld_status hld_options_set(hld_options *options, const char *name, const char *value,
                           hld_error *err)
{
    for (const option *o = known_options; o < known_options + COUNT_OF(known_options); o++) {
        if (strcmp(o->name, name) != 0)
            continue;
        void *member = (char *)options + o->offset;
        if (!value || !*value)
            return fail(err, HLD_ERR_ARGUMENT, "--%s needs a value", name);
        if (o->type == OPTION_TEXT)
            return set_text(member, options, value, err);
        if (o->type == OPTION_SWITCH)
            return set_switch(member, o, value, err);
        return set_number(member, o, value, err);
    }
    return fail(err, HLD_ERR_ARGUMENT, "there is no option --%s", name);
}
