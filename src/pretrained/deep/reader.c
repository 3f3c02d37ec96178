#include "pretrained/deep/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/pieces.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/windows.h"
#include "pretrained/dense/floats.h"

/* So many tuned weights share a scale. */
#define BLOCK ((size_t)64)

typedef struct {
    text_model encoder;
    float *tuned;
    const float *head;                           /* [width + 1] */
    char result_name[sizeof "0123456789abcdef"]; /* In the cache. */
} reader;

typedef struct {
    passage_pieces pieces;
    window_batch windows;
    pass pass;
    float_list states;
    buffer logits; /* Floats, one for each row of the windows. */
    double evidence[PASSAGE_CAPACITY];
} reader_scratch;

hld_status reader_write(model_writer *writer, const transformer *tuned, const float *head,
                        hld_error *err)
{
    size_t n = tuned->n_tuned, n_blocks = count_pieces(n, BLOCK);
    int8_t *bytes = malloc(n + 1);
    float *scales = calloc(n_blocks + 1, sizeof *scales);
    bool ok = bytes && scales;
    for (size_t i = 0; ok && i < n; i++)
        scales[i / BLOCK] = fmaxf(scales[i / BLOCK], fabsf(tuned->tuning[i]) / INT8_MAX);
    for (size_t i = 0; ok && i < n; i++)
        bytes[i] =
            (int8_t)(scales[i / BLOCK] > 0 ? lroundf(tuned->tuning[i] / scales[i / BLOCK]) : 0);
    if (ok) {
        model_writer_add_number(writer, READER_PART, "frozen-layers",
                                (double)count_frozen_layers(tuned));
        model_writer_add(writer, READER_PART, "tuned", SECTION_I8, bytes, n);
        model_writer_add(writer, READER_PART, "scales", SECTION_F32, scales, n_blocks);
        model_writer_add(writer, READER_PART, "head", SECTION_F32, head, tuned->config.width + 1);
    }
    free(bytes);
    free(scales);
    return ok ? HLD_OK : fail_memory(err);
}

static hld_status expand_tuned(reader *r, size_t *n, uint64_t *digest, const model_file *file,
                               hld_error *err)
{
    section bytes;
    const void *scales;
    TRY(model_file_get(&bytes, file, READER_PART, "tuned", SECTION_I8, err));
    *n = bytes.count;
    size_t n_blocks = count_pieces(*n, BLOCK);
    TRY(model_file_items(&scales, file, READER_PART, "scales", SECTION_F32, n_blocks, err));
    if (!(r->tuned = cpu_device.allocate(*n + 1)))
        return fail_memory(err);
    for (size_t first = 0; first < *n; first += BLOCK)
        for (size_t i = first; i < MIN(first + BLOCK, *n); i++)
            r->tuned[i] =
                (float)((const int8_t *)bytes.items)[i] * ((const float *)scales)[first / BLOCK];
    *digest = hash_bytes(bytes.items, *n) ^ hash_bytes(scales, n_blocks * sizeof(float));
    return HLD_OK;
}

static hld_status open_reader(void *state, const model_file *file, const hld_options *options,
                              const kernel_set *, hld_error *err)
{
    reader *r = state;
    transformer_request request = {};
    double n_frozen;
    const void *head;
    uint64_t digest;
    TRY(model_file_setting(&n_frozen, file, READER_PART, "frozen-layers", 0, MAX_TRANSFORMER_LAYERS,
                           err));
    TRY(expand_tuned(r, &request.n_tuned, &digest, file, err));
    request.tuned = r->tuned;
    request.n_frozen_layers = (size_t)n_frozen;
    TRY(text_model_open(&r->encoder, file, encoder_annotator.name, options->encoder, options,
                        &request, err));
    /* Only tuned embeddings are read where they lie. */
    if (request.n_frozen_layers > 0) {
        cpu_device.release(r->tuned);
        r->tuned = nullptr;
    }
    size_t n_head = r->encoder.network.config.width + 1;
    TRY(model_file_items(&head, file, READER_PART, "head", SECTION_F32, n_head, err));
    r->head = head;
    snprintf(r->result_name, sizeof r->result_name, "%016" PRIx64,
             digest + hash_bytes(head, n_head * sizeof(float)));
    return HLD_OK;
}

static void close_reader(void *state)
{
    reader *r = state;
    text_model_close(&r->encoder);
    cpu_device.release(r->tuned);
}

/* logits: [n_rows] */
static hld_status read_windows(float *logits, reader_scratch *s, const reader *r, hld_error *err)
{
    const transformer *network = s->pass.model = &r->encoder.network;
    const window_batch *w = &s->windows;
    size_t width = network->config.width;
    if (!array_resize(&s->states, READER_WINDOW * width))
        return fail_memory(err);
    for (size_t i = 0, row = 0; i < w->lengths.n; row += w->lengths.at[i++]) {
        const uint32_t *length = &w->lengths.at[i];
        TRY(pass_start(&s->pass, (sequences){w->ids.at + row, length, 1, *length}, err));
        pass_forward(&s->pass, 0, network->n_stages);
        TRY(pass_read(s->states.at, &s->pass, err));
        for (size_t k = 0; k < *length; k++)
            logits[row + k] = dot(r->head, s->states.at + k * width, width) + r->head[width];
    }
    return HLD_OK;
}

static hld_status load_or_read(reader_scratch *s, const reader *r, hld_error *err)
{
    const pretrained_part *part = &r->encoder.part;
    size_t n = s->windows.ids.n;
    cache_key key = part_cache_key(part, r->result_name,
                                   (slice){(const char *)s->windows.ids.at, n * sizeof(uint32_t)});
    if (disk_cache_get(&s->logits, part->cache, key) && s->logits.n == n * sizeof(float))
        return HLD_OK;
    float *logits = buffer_reset(&s->logits, n * sizeof *logits);
    if (!logits)
        return fail_memory(err);
    TRY(read_windows(logits, s, r, err));
    disk_cache_put(part->cache, key, buffer_slice(&s->logits));
    return HLD_OK;
}

static hld_status annotate_text(const void *state, void **memory, passage *p, hld_error *err)
{
    const reader *r = state;
    if (!*memory && !(*memory = calloc(1, sizeof(reader_scratch))))
        return fail_memory(err);
    reader_scratch *s = *memory;
    const passage_pieces *pieces = &s->pieces;
    s->pieces.text.closes_up = true;
    TRY(find_pieces(&s->pieces, &r->encoder, p, err));
    if (pieces->ids.n == 0)
        return HLD_OK;
    window_batch_clear(&s->windows);
    if (!add_windows(&s->windows, &r->encoder, READER_WINDOW, pieces->ids.at, pieces->places.at,
                     pieces->ids.n, UNUSED_SLOT + 1))
        return fail_memory(err);
    TRY(load_or_read(s, r, err));

    double score = 0;
    memset(s->evidence, 0, p->n * sizeof *s->evidence);
    for (size_t row = 0; row < s->windows.ids.n; row++) {
        size_t slot = s->windows.slots.at[row];
        double share = ((const float *)s->logits.at)[row] / (double)pieces->ids.n;
        if (slot != UNUSED_SLOT) {
            s->evidence[slot - 1] += share;
            score += share;
        }
    }
    if (!isfinite(score))
        return fail(err, HLD_ERR_MODEL, "the model's weights overflow; train it again");
    p->findings[0] = (finding){.score = score, .evidence = s->evidence};
    return HLD_OK;
}

static void free_scratch(void *memory)
{
    reader_scratch *s = memory;
    passage_pieces_free(&s->pieces);
    window_batch_free(&s->windows);
    pass_free(&s->pass);
    free(s->states.at);
    buffer_free(&s->logits);
    free(s);
}

const annotator_kind reader_annotator = {.name = READER_PART,
                                         .state_size = sizeof(reader),
                                         .open = open_reader,
                                         .close = close_reader,
                                         .annotate_text = annotate_text,
                                         .free_scratch = free_scratch};
