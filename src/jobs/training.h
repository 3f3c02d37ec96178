/* What `hld train` gives a method to work with. */
#ifndef HLD_JOBS_TRAINING_H
#define HLD_JOBS_TRAINING_H

#include "detect/analysis.h"
#include "jobs/job.h"
#include "train/fit_fast.h"

#define UNKNOWN_LANGUAGE "und"

typedef struct {
    job *job;
    level_list levels; /* For the method to choose. */
    model_writer writer;
    held_out_summary summary; /* For the method to fill. */
    char language[MAX_NAME_LENGTH + 1];
    bool by_characters; /* As its vectors are. */

    /* Set by training_open. */
    buffer image;
    hld_model *model;
    analysis *analyses; /* [job->n_workers] */
} training;

/* Adds every section but the model's name, method, language and summary. */
typedef hld_status (*training_method)(training *t, hld_error *err);

hld_status train_fast(training *t, hld_error *err);

/* For t->levels, with no examples yet. */
fast_training fast_training_for(training *t);

/* Each takes its part from the model that its option names, or fits it to that data file; by
 * default, from the shipped model of the language. The vectors come first. */
hld_status training_add_vectors(training *t, hld_error *err);
hld_status training_add_tagger(training *t, hld_error *err);

/* Opens the sections so far as an unfinished model, in place of any opened before, with
 * these annotators or with null the same ones. */
hld_status training_open(training *t, const char *annotators, hld_error *err);

typedef struct {
    text_set *texts; /* Where `collect` puts them. */
    void *context;

    /* On any thread: appends what stands for a usable text, whose analysis has started. */
    void (*encode)(void *context, buffer *out, analysis *a, slice given, training_text text);

    /* On one thread, in the input's order: takes what `encode` gave. */
    hld_status (*collect)(void *context, slice encoded, hld_error *err);
} text_reader;

hld_status training_read(training *t, const text_reader *reader, hld_error *err);

/* For a fitter's callback, whose context is the job. */
hld_status show_fitting(void *context, size_t done, size_t total, hld_error *err);

#endif
