/* Passages as the encoder takes them, and their way through its frozen stages. */
#ifndef HLD_PRETRAINED_ANNOTATORS_WINDOWS_H
#define HLD_PRETRAINED_ANNOTATORS_WINDOWS_H

#include "pretrained/annotators/text_model.h"

/* A window is some subwords between the two special tokens. Each row has a slot, the sum that its
 * hidden state goes to. A zeroed one is empty. */
typedef struct {
    ARRAY(uint32_t) ids;
    ARRAY(uint32_t) slots;
    ARRAY(uint32_t) lengths;
} window_batch;

/* The slot of the special tokens. */
#define UNUSED_SLOT 0

/* The subwords that fit in a window of `longest` rows at most. */
static inline size_t window_room(const text_model *encoder, size_t longest)
{
    return MIN(encoder->network.config.max_length, longest) - 2;
}

/* Adds all of a passage's windows, of equal length and `longest` rows at most. A subword's slot is
 * `first_slot` plus its place, if there are places. False when out of memory. ids, places: [n] */
bool add_windows(window_batch *batch, const text_model *encoder, size_t longest,
                 const uint32_t *ids, const uint32_t *places, size_t n, size_t first_slot);

static inline void window_batch_clear(window_batch *batch)
{
    batch->ids.n = batch->slots.n = batch->lengths.n = 0;
}

void window_batch_free(window_batch *batch);

/* One thread's. A zeroed one is ready. */
typedef struct {
    pass pass;
    buffer cached;
} frozen_runner;

/* One window's hidden states after the frozen stages, of which there must be some. They are kept
 * in the part's cache, which spares those stages in every epoch but the first.
 * out: [length][width], ids: [length] */
hld_status run_frozen(float *out, frozen_runner *runner, const text_model *encoder,
                      const uint32_t *ids, uint32_t length, hld_error *err);

/* Then the other stages, for a pass that has started. states: [n_rows][width], replaced */
hld_status run_tuned(float *states, pass *p, hld_error *err);

void frozen_runner_free(frozen_runner *runner);

#endif
