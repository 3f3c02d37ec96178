/* What the annotators with a pretrained part share: finding and checking it, the text that it
 * reads, and the cache of its results on disk. */
#ifndef HLD_PRETRAINED_ANNOTATORS_PART_H
#define HLD_PRETRAINED_ANNOTATORS_PART_H

#include "annotate/annotator.h"
#include "pretrained/dense/matrix.h"
#include "pretrained/hub/disk_cache.h"
#include "store/model_writer.h"

/* The first member of such an annotator's state. */
typedef struct pretrained_part {
    const char *name; /* Of its sections, and of the option that says where it is; null for none. */
    buffer folder;
    matrix_precision precision;
    uint64_t digest;
    disk_cache *cache;
    const struct pretrained_part *next; /* A second one that the annotator runs, or null. */
} pretrained_part;

/* Records where a new model's part comes from: a hub name, or a folder. */
hld_status part_record_source(model_writer *writer, const char *name, const char *source,
                              const char *precision, hld_error *err);

/* Records the digests of the parts that an unfinished model has opened. */
void parts_record_digests(model_writer *writer, const annotator_chain *chain);

/* Finds the part at `moved_to`, or else where the model says. */
hld_status part_find(pretrained_part *part, const model_file *file, const char *name,
                     const char *moved_to, const hld_options *options, hld_error *err);

/* Refuses a part other than the one that the model was trained with. */
hld_status part_accept(pretrained_part *part, uint64_t digest, const model_file *file,
                       hld_error *err);

/* The key of this part's result for an input. `what` tells apart its kinds of result. */
cache_key part_cache_key(const pretrained_part *part, const char *what, slice input);

void part_close(pretrained_part *part);

/* A passage without its layout: its tokens, with one space wherever white space parted them. A
 * zeroed one is ready. */
typedef struct {
    bool closes_up; /* Set it to leave no space before a comma or a stop. */
    buffer bytes;
    uint32_t starts[PASSAGE_CAPACITY + 1]; /* Of each token; then UINT32_MAX. */
} plain_text;

hld_status plain_text_of(plain_text *out, const passage *p, hld_error *err);

/* The token in which a byte lies, given one that is not after it. */
static inline uint32_t token_at(const plain_text *text, uint32_t byte, uint32_t token_before)
{
    while (text->starts[token_before + 1] <= byte)
        token_before++;
    return token_before;
}

#endif
