/* An open model: the parts that its file names, ready to run.
 *
 *     text -> tokens -> annotators -> levels -> combiner -> calibration -> verdict
 *
 * A method is a choice of these parts. To add a kind of part, list it in model.c. */
#ifndef HLD_DETECT_MODEL_H
#define HLD_DETECT_MODEL_H

#include "annotate/annotator.h"
#include "detect/calibration.h"
#include "detect/cascade.h"
#include "detect/combiner.h"
#include "levels/level.h"

#define MAX_NAME_LENGTH 40
#define MAX_LANGUAGES 16

struct hld_model {
    model_file file;
    const kernel_set *kernels;
    char id[MAX_NAME_LENGTH + sizeof "-cascade@123456"];
    const char *method, *language;

    annotator_chain annotators;
    size_t n_levels;
    struct {
        char name[LEVEL_NAME_SIZE];
        const level_kind *kind;
        void *state;
    } levels[MAX_LEVELS];
    const combiner_kind *combiner;
    void *combiner_state;
    cascade cascade;
    bool cascading; /* Then a level's own score is already its part of the log-odds. */
    calibration calibration;

    hld_model *next; /* For another language, with the same levels; or null. This one owns it. */
};

/* Then a text takes a thousand times as long. */
bool model_has_pretrained_parts(const hld_model *model);

/* Names in a model are letters, digits, "-", "_" and ".", so that any output can hold them. */
bool is_plain_name(slice name, size_t max_length);

/* For training: a model that can annotate and, once it has levels, measure a passage. The image
 * must outlive it. */
hld_status model_open_unfinished(hld_model **out, slice image, const hld_options *options,
                                 hld_error *err);

#endif
