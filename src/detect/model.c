#include "detect/model.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "annotate/discourse.h"
#include "annotate/spelling.h"
#include "base/error.h"
#include "detect/shipped.h"
#include "detect/tree_combiner.h"
#include "levels/counts.h"
#include "levels/findings.h"
#include "levels/ngrams.h"
#include "levels/statistics.h"
#include "semantic/vectors.h"
#include "syntax/sequences.h"
#include "syntax/tagger.h"

static const annotator_kind *const annotator_kinds[] = {&spelling_annotator,
                                                        &tagger_annotator,
                                                        &vectors_annotator,
                                                        &discourse_annotator,
                                                        &characters_annotator,
                                                        &tagger_sequences_annotator,
                                                        nullptr};
static const level_kind *const level_kinds[] = {
    &ngram_level, &count_level, &statistic_level, &finding_level, &plain_finding_level, nullptr};
static const combiner_kind *const combiner_kinds[] = {&linear_combiner, &tree_combiner, nullptr};

/* Sets `found` to the kind in `kinds` that has the name `wanted`, if there is one. */
#define FIND_KIND(found, kinds, wanted)                                                            \
    for (size_t k = 0; (kinds)[k]; k++)                                                            \
    (found) = slice_is(wanted, (kinds)[k]->name) ? (kinds)[k] : (found)

static hld_status fail_unknown_part(const hld_model *model, slice name, hld_error *err)
{
    return fail(err, HLD_ERR_VERSION, "%s needs a part that this build lacks (%.*s); upgrade hld",
                model->file.path, (int)MIN(name.n, MAX_NAME_LENGTH), name.at);
}

bool is_plain_name(slice name, size_t max_length)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    for (size_t i = 0; i < name.n; i++)
        if (!memchr(allowed, name.at[i], sizeof allowed - 1))
            return false;
    return name.n > 0 && name.n <= max_length;
}

static hld_status new_state(void **state, size_t size, hld_error *err)
{
    *state = calloc(1, MAX(size, 1));
    return *state ? HLD_OK : fail_memory(err);
}

static hld_status open_annotators(hld_model *model, const hld_options *options, hld_error *err)
{
    const char *names;
    TRY(unicode_prepare(err));
    TRY(kernels_choose(&model->kernels, err));
    TRY(model_file_text(&names, &model->file, "model", "annotators", err));
    annotator_chain *chain = &model->annotators;
    chain->kernels = model->kernels;
    for (slice rest = slice_of(names); rest.n > 0;) {
        slice name = slice_take(&rest, ' ');
        const annotator_kind *kind = nullptr;
        FIND_KIND(kind, annotator_kinds, name);
        if (!kind) {
            const void *more;
            TRY(pretrained_export(&more, "hld_pretrained_annotators", err));
            FIND_KIND(kind, (const annotator_kind *const *)more, name);
        }
        if (!kind || chain->n == MAX_ANNOTATORS)
            return fail_unknown_part(model, name, err);
        size_t i = chain->n++;
        chain->at[i].kind = kind;
        chain->by_characters |= kind == &characters_annotator;
        TRY(new_state(&chain->at[i].state, kind->state_size, err));
        if (kind->open)
            TRY(kind->open(chain->at[i].state, &model->file, options, model->kernels, err));
    }
    return HLD_OK;
}

static hld_status open_levels(hld_model *model, hld_error *err)
{
    const char *names, *kind_name;
    TRY(model_file_text(&names, &model->file, "model", "levels", err));
    slice rest = slice_of(names);
    do {
        slice name = slice_take(&rest, ' ');
        if (!is_plain_name(name, LEVEL_NAME_SIZE - 1) || model->n_levels == MAX_LEVELS)
            return fail_damaged(err, &model->file, "model", "levels");
        size_t i = model->n_levels++;
        char *part = memcpy(model->levels[i].name, name.at, name.n);
        TRY(model_file_text(&kind_name, &model->file, part, "kind", err));
        const level_kind *kind = nullptr;
        FIND_KIND(kind, level_kinds, slice_of(kind_name));
        if (!kind) {
            const void *more;
            TRY(pretrained_export(&more, "hld_pretrained_levels", err));
            FIND_KIND(kind, (const level_kind *const *)more, slice_of(kind_name));
        }
        if (!kind)
            return fail_unknown_part(model, slice_of(kind_name), err);
        model->levels[i].kind = kind;
        TRY(new_state(&model->levels[i].state, kind->state_size, err));
        TRY(kind->open(model->levels[i].state, &model->file, part, model->kernels, err));
    } while (rest.n > 0);
    return HLD_OK;
}

static hld_status open_combiner(hld_model *model, hld_error *err)
{
    const char *name;
    TRY(model_file_text(&name, &model->file, "combiner", "kind", err));
    FIND_KIND(model->combiner, combiner_kinds, slice_of(name));
    if (!model->combiner)
        return fail_unknown_part(model, slice_of(name), err);
    TRY(new_state(&model->combiner_state, model->combiner->state_size, err));
    return model->combiner->open(model->combiner_state, &model->file, model->n_levels, err);
}

static bool quick_levels_are_sure(const void *context, passage *p)
{
    const hld_model *model = context;
    double features[MAX_LEVELS];
    for (size_t level = 0; level < model->cascade.n_levels; level++)
        features[level] = model->levels[level].kind->score(model->levels[level].state, nullptr, p);
    return is_sure(model->cascade.doubt, quick_score(&model->cascade, features));
}

static hld_status start_cascade(hld_model *model, hld_error *err)
{
    if (model->cascade.n_levels == 0)
        return fail(err, HLD_ERR_ARGUMENT,
                    "--cascade needs a deep model, and the method of %s is %s", model->file.path,
                    model->method);
    for (size_t level = 0; level < model->cascade.n_levels; level++)
        if (model->levels[level].kind != &ngram_level)
            return fail_damaged(err, &model->file, CASCADE_PART, "levels");
    model->cascading = true;
    model->annotators.skims = quick_levels_are_sure;
    model->annotators.context = model;
    return HLD_OK;
}

static hld_status read_name(const char **out, const model_file *file, const char *field,
                            hld_error *err)
{
    TRY(model_file_text(out, file, "model", field, err));
    return is_plain_name(slice_of(*out), MAX_NAME_LENGTH) ? HLD_OK
                                                          : fail_damaged(err, file, "model", field);
}

static hld_status open_parts(hld_model *model, const hld_options *options, hld_error *err)
{
    const char *name;
    TRY(read_name(&name, &model->file, "name", err));
    TRY(read_name(&model->method, &model->file, "method", err));
    TRY(read_name(&model->language, &model->file, "language", err));
    snprintf(model->id, sizeof model->id, "%s%s@%06x", name, options->cascade ? "-cascade" : "",
             (unsigned)(model->file.digest >> 40));
    TRY(open_annotators(model, options, err));
    TRY(open_levels(model, err));
    TRY(open_combiner(model, err));
    TRY(cascade_open(&model->cascade, &model->file, model->n_levels, err));
    if (options->cascade)
        TRY(start_cascade(model, err));
    return calibration_open(&model->calibration, &model->file,
                            options->cascade ? &cascade_calibration : &main_calibration, err);
}

static hld_status hand_over(hld_model **model, hld_status status)
{
    if (status != HLD_OK) {
        hld_model_close(*model);
        *model = nullptr;
    }
    return status;
}

static hld_status open_one(hld_model **out, slice name, const hld_options *options, hld_error *err)
{
    hld_model *model = *out = calloc(1, sizeof *model);
    char *terminated = strndup(name.at, name.n);
    hld_status status = model && terminated
                            ? open_named_model(&model->file, terminated, options->share_model, err)
                            : fail_memory(err);
    free(terminated);
    return status == HLD_OK ? open_parts(model, options, err) : status;
}

/* One table of results has one column for each level. */
static hld_status check_beside(const hld_model *first, const hld_model *last, hld_error *err)
{
    bool alike = first->n_levels == last->n_levels;
    for (size_t level = 0; alike && level < first->n_levels; level++)
        alike = strcmp(first->levels[level].name, last->levels[level].name) == 0;
    if (!alike)
        return fail(err, HLD_ERR_ARGUMENT,
                    "%s and %s have different levels, so they cannot share a run", first->file.path,
                    last->file.path);
    for (const hld_model *m = first; m != last; m = m->next)
        if (strcmp(m->language, last->language) == 0)
            return fail(err, HLD_ERR_ARGUMENT, "%s and %s are both for the language %s; name one",
                        m->file.path, last->file.path, m->language);
    return HLD_OK;
}

static hld_status open_each(hld_model **first, slice names, const hld_options *options,
                            hld_error *err)
{
    hld_model **place = first;
    for (size_t n = 0; n == 0 || names.n > 0; n++, place = &(*place)->next) {
        if (n == MAX_LANGUAGES)
            return fail(err, HLD_ERR_ARGUMENT, "--model takes at most %d models", MAX_LANGUAGES);
        TRY(open_one(place, slice_take(&names, ','), options, err));
        TRY(check_beside(*first, *place, err));
    }
    return HLD_OK;
}

hld_status hld_model_open(const char *name, const hld_options *options, hld_model **out,
                          hld_error *err)
{
    *out = nullptr;
    options = options_or_defaults(options);
    bool is_file = name && access(name, F_OK) == 0;
    slice names = slice_of(name ? name : HLD_DEFAULT_MODELS);
    return hand_over(out, (is_file ? open_one : open_each)(out, names, options, err));
}

hld_status model_open_unfinished(hld_model **out, slice image, const hld_options *options,
                                 hld_error *err)
{
    hld_model *model = *out = calloc(1, sizeof *model);
    if (!model)
        return fail_memory(err);
    hld_status status = model_file_view(&model->file, image, "the new model", err);
    if (status == HLD_OK)
        status = open_annotators(model, options, err);
    if (status == HLD_OK && model_file_has(&model->file, "model", "levels", SECTION_TEXT))
        status = open_levels(model, err);
    return hand_over(out, status);
}

static void close_one(hld_model *model)
{
    for (size_t i = 0; i < model->annotators.n; i++) {
        void *state = model->annotators.at[i].state;
        if (state && model->annotators.at[i].kind->close)
            model->annotators.at[i].kind->close(state);
        free(state);
    }
    for (size_t i = 0; i < model->n_levels; i++)
        free(model->levels[i].state);
    free(model->combiner_state);
    model_file_close(&model->file);
    free(model);
}

void hld_model_close(hld_model *model)
{
    for (hld_model *next; model; model = next) {
        next = model->next;
        close_one(model);
    }
}

bool model_has_pretrained_parts(const hld_model *model)
{
    for (; model; model = model->next)
        for (size_t i = 0; i < model->annotators.n; i++)
            if (model->annotators.at[i].kind->annotate_text)
                return true;
    return false;
}

const hld_model *hld_model_next(const hld_model *model)
{
    return model->next;
}

const char *hld_model_id(const hld_model *model)
{
    return model->id;
}

size_t hld_model_level_count(const hld_model *model)
{
    return model->n_levels;
}

const char *hld_model_level_name(const hld_model *model, size_t level)
{
    return level < model->n_levels ? model->levels[level].name : nullptr;
}

const char *hld_version(void)
{
    return HLD_VERSION;
}
