#include "pretrained/annotators/phrases.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/dense/bytes.h"

/* Rare phrases have slots of their own, so that they push out no common ones. They are kept for
 * when a stretch of their text is scored again. */
#define RARE_SLOTS 8192
#define COMMON_SLOTS 65536

/* Fewer than this are quicker to embed than to look for on disk. */
#define WORTH_A_FILE 16

/* Subwords at a time, so that their states stay in the core's own cache. */
#define BATCH_ROWS 252

/* The embedding's bytes follow. */
typedef struct {
    uint64_t key;
    float scale;
} slot_header;

/* The phrases of one call. */
typedef struct {
    phrase_embedder *embedder;
    size_t n, n_rare, width;
} request;

static embeddings results(const request *r)
{
    const char *memory = r->embedder->embedded.at;
    return (embeddings){(const int8_t *)memory + r->n * sizeof(float), (const float *)memory};
}

static size_t results_size(const request *r)
{
    return r->n * (sizeof(float) + r->width);
}

static char *slot_of(const request *r, size_t i)
{
    uint64_t key = r->embedder->keys.at[i];
    size_t slot = i < r->n_rare ? key % RARE_SLOTS : RARE_SLOTS + key % COMMON_SLOTS;
    return r->embedder->remembered + slot * (sizeof(slot_header) + r->width);
}

static void remember(const request *r, size_t i)
{
    const slot_header header = {r->embedder->keys.at[i], results(r).scales[i]};
    memcpy(slot_of(r, i), &header, sizeof header);
    memcpy(slot_of(r, i) + sizeof header, results(r).bytes + i * r->width, r->width);
}

static bool recall(const request *r, size_t i)
{
    slot_header header;
    memcpy(&header, slot_of(r, i), sizeof header);
    if (header.key != r->embedder->keys.at[i])
        return false;
    ((float *)results(r).scales)[i] = header.scale;
    memcpy((int8_t *)results(r).bytes + i * r->width, slot_of(r, i) + sizeof header, r->width);
    return true;
}

/* Fills in the results that are in memory, and lists the rest. False when out of memory. */
static bool recall_all(const request *r)
{
    phrase_embedder *e = r->embedder;
    e->missing.ids.n = e->missing.lengths.n = e->missing_places.n = 0;
    if (!buffer_reset(&e->embedded, results_size(r)) || !array_resize(&e->keys, r->n) ||
        !array_reserve(&e->missing.ids, e->wanted.ids.n) ||
        !array_reserve(&e->missing.lengths, r->n) || !array_reserve(&e->missing_places, r->n))
        return false;
    const uint32_t *ids = e->wanted.ids.at, *lengths = e->wanted.lengths.at;
    for (size_t i = 0; i < r->n; ids += lengths[i++]) {
        e->keys.at[i] = hash_bytes(ids, lengths[i] * sizeof *ids);
        if (recall(r, i))
            continue;
        memcpy(e->missing.ids.at + e->missing.ids.n, ids, lengths[i] * sizeof *ids);
        e->missing.ids.n += lengths[i];
        e->missing.lengths.at[e->missing.lengths.n++] = lengths[i];
        e->missing_places.at[e->missing_places.n++] = (uint32_t)i;
    }
    return true;
}

static void mean_direction(float *out, const float *states, size_t n_rows, size_t width)
{
    memset(out, 0, width * sizeof *out);
    cpu_device.sum_rows(nullptr, out, states, n_rows, width);
    double length = sqrt(cpu_device.sum_squares(nullptr, out, width));
    float inverse = length > 0 ? (float)(1 / length) : 0;
    for (size_t i = 0; i < width; i++)
        out[i] *= inverse;
}

hld_status pool_phrases(phrase_embedder *e, const transformer *network, const phrase_list *phrases,
                        hld_error *err)
{
    size_t n = phrases->lengths.n, width = network->config.width;
    if (!array_resize(&e->vectors, n * width))
        return fail_memory(err);
    e->pass.model = network;
    for (size_t done = 0, first_row = 0; done < n;) {
        sequences batch = {phrases->ids.at + first_row, phrases->lengths.at + done, 0, 0};
        do
            batch.n_rows += batch.lengths[batch.n_sequences++];
        while (done + batch.n_sequences < n &&
               batch.n_rows + batch.lengths[batch.n_sequences] <= BATCH_ROWS);
        if (!array_reserve(&e->states, batch.n_rows * width))
            return fail_memory(err);
        TRY(pass_start(&e->pass, batch, err));
        pass_forward(&e->pass, 0, network->n_stages);
        TRY(pass_read(e->states.at, &e->pass, err));
        for (size_t s = 0, row = 0; s < batch.n_sequences; row += batch.lengths[s++])
            mean_direction(e->vectors.at + done++ * width, e->states.at + row * width,
                           batch.lengths[s], width);
        first_row += batch.n_rows;
    }
    return HLD_OK;
}

static hld_status embed_missing(const request *r, const text_model *model, hld_error *err)
{
    phrase_embedder *e = r->embedder;
    size_t n = e->missing_places.n;
    TRY(pool_phrases(e, &model->network, &e->missing, err));
    for (size_t m = 0; m < n; m++) {
        size_t i = e->missing_places.at[m];
        ((float *)results(r).scales)[i] =
            round_to_bytes((int8_t *)results(r).bytes + i * r->width, e->vectors.at + m * r->width,
                           r->width, INT8_MAX);
    }
    return HLD_OK;
}

static hld_status load_or_embed(const request *r, const text_model *model, hld_error *err)
{
    const pretrained_part *part = &model->part;
    phrase_embedder *e = r->embedder;
    /* Each phrase ends with the same special id, so the ids alone say where. */
    cache_key key =
        part_cache_key(part, "phrases",
                       (slice){(const char *)e->wanted.ids.at, e->wanted.ids.n * sizeof(uint32_t)});
    if (disk_cache_get(&e->embedded, part->cache, key) && e->embedded.n == results_size(r))
        return HLD_OK;
    if (!recall_all(r))
        return fail_memory(err);
    TRY(embed_missing(r, model, err));
    disk_cache_put(part->cache, key, (slice){e->embedded.at, results_size(r)});
    return HLD_OK;
}

hld_status embed_phrases(embeddings *out, phrase_embedder *e, const text_model *model,
                         size_t n_rare, hld_error *err)
{
    const request r = {e, e->wanted.lengths.n, n_rare, model->network.config.width};
    if (!e->remembered)
        e->remembered = calloc(RARE_SLOTS + COMMON_SLOTS, sizeof(slot_header) + r.width);
    if (!e->remembered || !recall_all(&r))
        return fail_memory(err);
    TRY(model->part.cache && e->missing_places.n >= WORTH_A_FILE ? load_or_embed(&r, model, err)
                                                                 : embed_missing(&r, model, err));
    for (size_t m = 0; m < e->missing_places.n; m++)
        remember(&r, e->missing_places.at[m]);
    *out = results(&r);
    return HLD_OK;
}

void phrase_embedder_free(phrase_embedder *e)
{
    free(e->wanted.ids.at);
    free(e->wanted.lengths.at);
    free(e->keys.at);
    buffer_free(&e->embedded);
    free(e->missing.ids.at);
    free(e->missing.lengths.at);
    free(e->missing_places.at);
    free(e->vectors.at);
    free(e->states.at);
    pass_free(&e->pass);
    free(e->remembered);
}
