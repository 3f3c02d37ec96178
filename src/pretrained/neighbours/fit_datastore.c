#include "pretrained/neighbours/fit_datastore.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "pretrained/dense/bytes.h"
#include "pretrained/dense/lanes.h"
#include "pretrained/dense/matrix.h"
#include "train/kmeans.h"

/* Lists for each root of the number of contexts: about where a search spends as long on the
 * centroids as on the lists. */
#define LISTS_PER_ROOT 4

/* The centroids are fitted to this many contexts each, at most. */
#define SAMPLE_PER_LIST 128

typedef struct {
    const datastore_source *source;
    size_t n, n_lists, n_sampled, width;
    uint32_t *runs;  /* [n + 1] the first window of each distinct context */
    uint32_t *lists; /* [n] each context's */
    float *centroids, *sample, *block, *cosines;
    multiplier *multiplier;
    hld_status status; /* Of find_nearest, for kmeans. */
    hld_error *err;
} indexing;

/* Targets order a context's windows, so that their sum does not depend on the texts' order. */
static int by_key(const void *a, const void *b)
{
    const stored_window *x = a, *y = b;
    if (x->key != y->key)
        return x->key > y->key ? 1 : -1;
    return (x->target.scale > y->target.scale) - (x->target.scale < y->target.scale);
}

static void find_runs(indexing *x)
{
    stored_window *windows = x->source->windows;
    qsort(windows, x->source->n, sizeof *windows, by_key);
    for (size_t i = 0; i < x->source->n; i++)
        if (i == 0 || windows[i].key != windows[i - 1].key)
            x->runs[x->n++] = (uint32_t)i;
    x->runs[x->n] = (uint32_t)x->source->n;
}

/* vectors: [n][width] */
static void contexts_as_floats(float *vectors, const indexing *x, size_t first, size_t n)
{
    memset(vectors, 0, n * x->width * sizeof *vectors);
    for (size_t i = 0; i < n; i++) {
        embedding context = x->source->windows[x->runs[first + i]].context;
        add_bytes(vectors + i * x->width, context.bytes, context.scale, x->width);
    }
}

WIDE static uint32_t greatest(const float *values, size_t n)
{
    float most = values[0];
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < n; i++)
        most = MAX(most, values[i]);
    uint32_t first = (uint32_t)n - 1;
    for (uint32_t i = 0; i < (uint32_t)n; i++) {
        uint32_t here = values[i] == most ? i : UINT32_MAX;
        first = MIN(first, here);
    }
    return first;
}

/* The nearest centroid of each of the first n contexts. lists: [n] */
static hld_status find_nearest(uint32_t *lists, const indexing *x, size_t n)
{
    fixed_matrix *centroids;
    hld_status status = fixed_matrix_new(&centroids, x->centroids, nullptr, x->n_lists, x->width,
                                         PRECISION_INT8, x->err);
    for (size_t first = 0; status == HLD_OK && first < n; first += MATRIX_BLOCK) {
        size_t n_rows = MIN(MATRIX_BLOCK, n - first);
        contexts_as_floats(x->block, x, first, n_rows);
        status = matrix_multiply(x->cosines, x->multiplier, centroids, x->block, n_rows, x->err);
        for (size_t row = 0; status == HLD_OK && row < n_rows; row++)
            lists[first + row] = greatest(x->cosines + row * x->n_lists, x->n_lists);
    }
    fixed_matrix_free(centroids);
    return status;
}

static bool assign_sample(void *context, uint32_t *clusters, const float *)
{
    indexing *x = context;
    return (x->status = find_nearest(clusters, x, x->n_sampled)) == HLD_OK;
}

/* The contexts are in the order of a hash, so the first of them are a fair sample. */
static hld_status cluster(indexing *x)
{
    size_t wanted =
        x->source->n_lists ? x->source->n_lists : (size_t)(LISTS_PER_ROOT * sqrt((double)x->n));
    x->n_lists = MAX(MIN(MIN(wanted, MAX_LISTS), x->n), 1);
    x->n_sampled = MAX(MIN(x->n, SAMPLE_PER_LIST * x->n_lists), 1);
    x->centroids = malloc(x->n_lists * x->width * sizeof *x->centroids);
    x->sample = malloc(x->n_sampled * x->width * sizeof *x->sample);
    x->block = malloc(MATRIX_BLOCK * x->width * sizeof *x->block);
    x->cosines = malloc(MATRIX_BLOCK * x->n_lists * sizeof *x->cosines);
    if (!x->centroids || !x->sample || !x->block || !x->cosines)
        return fail_memory(x->err);
    TRY(multiplier_new(&x->multiplier, x->err));
    contexts_as_floats(x->sample, x, 0, x->n_sampled);
    const clustering how = {
        .seed = x->source->seed, .shaken = true, .assign = assign_sample, .context = x};
    if (!kmeans(x->centroids, x->lists, x->sample, nullptr, x->n_sampled, x->width, x->n_lists,
                &how))
        return x->status ? x->status : fail_memory(x->err);
    return x->n_sampled < x->n ? find_nearest(x->lists, x, x->n) : HLD_OK;
}

static bool allocate(embeddings *e, size_t n, size_t width)
{
    *e = (embeddings){malloc(n * width), malloc(n * sizeof(float))};
    return e->bytes && e->scales;
}

static void store(embeddings list, size_t i, const float *vector, size_t width)
{
    ((float *)list.scales)[i] =
        round_to_bytes((int8_t *)list.bytes + i * width, vector, width, INT8_MAX);
}

static void store_entry(const datastore *d, size_t entry, const indexing *x, size_t context)
{
    const stored_window *first = x->source->windows + x->runs[context];
    const stored_window *end = x->source->windows + x->runs[context + 1];
    memcpy((int8_t *)d->contexts.bytes + entry * d->width, first->context.bytes, d->width);
    ((float *)d->contexts.scales)[entry] = first->context.scale;
    float *average = memset(x->block, 0, d->width * sizeof *average);
    for (const stored_window *w = first; w < end; w++)
        add_bytes(average, w->target.bytes, w->target.scale, d->width);
    make_unit(average, d->width);
    store(d->targets, entry, average, d->width);
}

/* Puts the contexts in the order of their lists, and drops the lists that have none. */
static hld_status lay_out(datastore *d, const indexing *x)
{
    uint32_t *starts = malloc((x->n_lists + 1) * sizeof *starts);
    *d = (datastore){.n = x->n, .width = x->width, .starts = starts};
    if (!starts || !allocate(&d->centroids, x->n_lists, d->width) ||
        !allocate(&d->contexts, d->n, d->width) || !allocate(&d->targets, d->n, d->width))
        return fail_memory(x->err);
    uint32_t *next = calloc(x->n_lists, sizeof *next);
    if (!next)
        return fail_memory(x->err);
    for (size_t i = 0; i < x->n; i++)
        next[x->lists[i]]++;
    starts[0] = 0;
    for (size_t list = 0; list < x->n_lists; list++) {
        if (next[list] == 0)
            continue;
        store(d->centroids, d->n_lists, x->centroids + list * d->width, d->width);
        starts[d->n_lists + 1] = starts[d->n_lists] + next[list];
        next[list] = starts[d->n_lists++];
    }
    for (size_t i = 0; i < x->n; i++)
        store_entry(d, next[x->lists[i]]++, x, i);
    free(next);
    return HLD_OK;
}

hld_status fit_datastore(datastore *out, const datastore_source *source, hld_error *err)
{
    *out = (datastore){};
    indexing x = {.source = source,
                  .width = source->width,
                  .runs = malloc((source->n + 1) * sizeof *x.runs),
                  .lists = malloc(source->n * sizeof *x.lists),
                  .err = err};
    hld_status status = x.runs && x.lists ? HLD_OK : fail_memory(err);
    if (status == HLD_OK) {
        find_runs(&x);
        status = cluster(&x);
    }
    free(x.sample);
    if (status == HLD_OK)
        status = lay_out(out, &x);
    multiplier_free(x.multiplier);
    free(x.runs);
    free(x.lists);
    free(x.centroids);
    free(x.block);
    free(x.cosines);
    return status;
}

static void free_embeddings(embeddings e)
{
    free((void *)e.bytes);
    free((void *)e.scales);
}

void fitted_datastore_free(datastore *d)
{
    free((void *)d->starts);
    free_embeddings(d->centroids);
    free_embeddings(d->contexts);
    free_embeddings(d->targets);
}
