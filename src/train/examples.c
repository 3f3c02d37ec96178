#include "train/examples.h"

#include <string.h>

#include "base/error.h"
#include "train/excerpts.h"

static void encode_example(buffer *out, const example_set *set, passage *p, example e)
{
    size_t header = out->n;
    buffer_add(out, &e, sizeof e);
    for (size_t level = 0; level < set->n_levels; level++) {
        uint32_t slots[MAX_TEMPLATES * PASSAGE_CAPACITY];
        e.n_slots[level] = (uint32_t)ngram_slots(slots, p, &set->features[level]);
        buffer_add(out, slots, e.n_slots[level] * sizeof *slots);
    }
    if (!out->failed)
        memcpy(out->at + header, &e, sizeof e);
}

void examples_encode(buffer *out, const example_set *set, analysis *a, training_text text)
{
    size_t header = out->n;
    buffer_add(out, &text, sizeof text);
    piece_walk walk = {.analysis = a, .with_excerpts = !text.machine};
    for (passage *p; (p = next_piece(&walk)) != nullptr; text.n_pieces++)
        encode_example(out, set, p, (example){.piece = describe_piece(&walk, p)});
    text.assessable = walked_text_is_assessable(&walk);
    if (!out->failed)
        memcpy(out->at + header, &text, sizeof text);
}

uint32_t *example_slots(const example *e, size_t level)
{
    uint32_t *slots = e->slots;
    for (size_t before = 0; before < level; before++)
        slots += e->n_slots[before];
    return slots;
}

static bool add_text(example_set *set, slice *rest)
{
    training_text text;
    bool is_new;
    slice_read(&text, rest, sizeof text);
    if (!text_set_add(&is_new, &set->texts, text))
        return false;
    for (size_t i = 0; i < text.n_pieces; i++) {
        example e;
        slice_read(&e, rest, sizeof e);
        e.piece.text = (uint32_t)set->texts.n - 1;
        e.slots = (uint32_t *)rest->at; /* In a block that the set owns. */
        slice_cut(rest, (size_t)(example_slots(&e, set->n_levels) - e.slots) * sizeof *e.slots);
        if (is_new && !array_push(&set->examples, e))
            return false;
    }
    return true;
}

hld_status examples_add(example_set *set, slice encoded, hld_error *err)
{
    if (encoded.n == 0)
        return HLD_OK;
    char *block = malloc(encoded.n);
    if (!block || !array_push(&set->blocks, block)) {
        free(block);
        return fail_memory(err);
    }
    for (slice rest = {memcpy(block, encoded.at, encoded.n), encoded.n}; rest.n > 0;)
        if (!add_text(set, &rest))
            return fail_memory(err);
    return HLD_OK;
}

void examples_free(example_set *set)
{
    for (size_t i = 0; i < set->blocks.n; i++)
        free(set->blocks.at[i]);
    free(set->blocks.at);
    free(set->examples.at);
    text_set_free(&set->texts);
}
