/* A head's part of a sequence is copied into short rows of its own, and its queries are taken a
 * block at a time. The backward step finds the weights again, so none are kept.
 *
 * DeBERTa adds two terms to the score of query i for key j: q[i] . k[d] and k[j] . q[d], where d is
 * the row for the distance i - j. Both are found for every row that the sequence uses. */
#include "pretrained/transformer/attention.h"

#include "base/array.h"
#include "base/pages.h"
#include "pretrained/dense/lanes.h"
#include "pretrained/dense/tiles.h"

#define BLOCK ((size_t)24)

enum {
    QUERY,
    KEY,
    VALUE
};

/* One head of one sequence. */
typedef struct {
    const attention *a;
    size_t head, first_row, length, width;
    size_t first_bucket, n_buckets;
    float *memory; /* What is left of the scratch memory. */

    rows keys_turned;          /* [width][length] */
    rows distance_keys_turned; /* [width][n_buckets] */
    rows by_key;               /* [n_buckets][length] */
    rows by_query;             /* [BLOCK][n_buckets] */
    rows weights;              /* [BLOCK][length] */
} head_view;

static size_t padded(size_t n)
{
    return round_up(n, TILE_COLUMNS);
}

static size_t count_buckets(const attention *a, size_t length)
{
    ptrdiff_t reach = (ptrdiff_t)length - 1;
    return a->distances ? a->buckets[reach] - a->buckets[-reach] + 1 : 0;
}

size_t attention_scratch_size(const attention *a)
{
    size_t longest = 1;
    for (size_t i = 0; i < a->n_sequences; i++)
        longest = MAX(longest, a->lengths[i]);
    size_t length = padded(longest), n_buckets = padded(count_buckets(a, longest));
    size_t width = padded(a->width / a->n_heads);
    return (8 * width + 2 * BLOCK) * (length + n_buckets) + 2 * length * n_buckets + BLOCK * width;
}

static rows take(head_view *h, size_t n_rows, size_t n_columns)
{
    rows taken = {h->memory, padded(n_columns)};
    h->memory += n_rows * taken.step;
    return taken;
}

static rows take_zeros(head_view *h, size_t n_rows, size_t n_columns)
{
    rows taken = take(h, n_rows, n_columns);
    memset(taken.at, 0, n_rows * taken.step * sizeof *taken.at);
    return taken;
}

static rows from_row(rows r, size_t first)
{
    return (rows){r.at + first * r.step, r.step};
}

/* The head's queries, keys or values, from a row of an array [][3][a->width] on. */
static rows part_of(const head_view *h, const float *projected, size_t first_row, size_t part)
{
    size_t width = h->a->width;
    return (rows){(float *)projected + (3 * first_row + part) * width + h->head * h->width,
                  3 * width};
}

static void copy_rows(rows to, rows from, size_t n_rows, size_t width)
{
    for (size_t i = 0; i < n_rows; i++)
        memcpy(to.at + i * to.step, from.at + i * from.step, width * sizeof *to.at);
}

static rows take_copy(head_view *h, rows from, size_t n_rows)
{
    rows copy =
        h->width % TILE_COLUMNS ? take_zeros(h, n_rows, h->width) : take(h, n_rows, h->width);
    copy_rows(copy, from, n_rows, h->width);
    return copy;
}

static rows take_turned(head_view *h, rows from, size_t n_rows)
{
    rows turned = take_zeros(h, h->width, n_rows);
    transpose(turned, from, n_rows, h->width);
    return turned;
}

static rows of_tokens(const head_view *h, size_t part)
{
    return part_of(h, h->a->projected, h->first_row, part);
}

static rows of_distances(const head_view *h, size_t part)
{
    return part_of(h, h->a->distances, h->first_bucket, part);
}

static head_view view_head(float *scratch, const attention *a, size_t head, size_t first_row,
                           size_t length)
{
    head_view h = {.a = a,
                   .head = head,
                   .first_row = first_row,
                   .length = length,
                   .width = a->width / a->n_heads,
                   .n_buckets = count_buckets(a, length)};
    h.memory = scratch;
    h.keys_turned = take_turned(&h, of_tokens(&h, KEY), length);
    h.weights = take(&h, BLOCK, length);
    if (!a->distances)
        return h;
    h.first_bucket = a->buckets[1 - (ptrdiff_t)length];
    h.distance_keys_turned = take_turned(&h, of_distances(&h, KEY), h.n_buckets);
    h.by_query = take(&h, BLOCK, h.n_buckets);
    h.by_key = take(&h, h.n_buckets, length);
    multiply_tiles(h.by_key, as_it_is(of_distances(&h, QUERY)), h.keys_turned, h.n_buckets, length,
                   h.width, false);
    return h;
}

static size_t bucket_of(const head_view *h, size_t query, size_t key)
{
    return h->a->buckets[(ptrdiff_t)query - (ptrdiff_t)key] - h->first_bucket;
}

/* Of each row's first `n` scores, with `causal` one more than the row before; the rest come to
 * almost nothing. Each stage takes all the rows, so that none waits for its own last sum. */
WIDE static void softmax(rows block, size_t n_rows, uint32_t n, bool causal, uint32_t n_padded,
                         float scale)
{
    float greatest[BLOCK], totals[BLOCK];
    for (size_t row = 0; row < n_rows; row++, n += causal) {
        float *scores = from_row(block, row).at, most = -INFINITY;
#pragma omp simd reduction(max : most)
        for (uint32_t i = 0; i < n_padded; i++) {
            scores[i] = i < n ? scale * scores[i] : -INFINITY;
            most = MAX(most, scores[i]);
        }
        greatest[row] = most;
    }
    for (size_t row = 0; row < n_rows; row++) {
        float *scores = from_row(block, row).at, most = greatest[row], total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < n_padded; i++)
            total += scores[i] = exp_negative(scores[i] - most);
        totals[row] = total;
    }
    for (size_t row = 0; row < n_rows; row++) {
        float *scores = from_row(block, row).at, inverse = 1 / totals[row];
        for (size_t i = 0; i < n_padded; i++)
            scores[i] *= inverse;
    }
}

/* Fills `weights` for `n` queries, and returns how many keys they see. */
static size_t weigh_keys(const head_view *h, size_t first, size_t n)
{
    const attention *a = h->a;
    size_t n_keys = a->causal ? first + n : h->length;
    strided queries = as_it_is(from_row(of_tokens(h, QUERY), first));
    multiply_tiles(h->weights, queries, h->keys_turned, n, n_keys, h->width, false);
    if (a->distances)
        multiply_tiles(h->by_query, queries, h->distance_keys_turned, n, h->n_buckets, h->width,
                       false);
    for (size_t i = 0; a->distances && i < n; i++) {
        float *scores = from_row(h->weights, i).at;
        for (size_t j = 0; j < n_keys; j++) {
            size_t bucket = bucket_of(h, first + i, j);
            scores[j] += from_row(h->by_query, i).at[bucket] + from_row(h->by_key, bucket).at[j];
        }
    }
    softmax(h->weights, n, (uint32_t)(a->causal ? first + 1 : n_keys), a->causal,
            (uint32_t)padded(n_keys), attention_scale(h->width, a->distances));
    return n_keys;
}

WIDE static void drop_rows(rows block, const head_view *h, size_t first, size_t n, size_t n_keys)
{
    for (size_t i = 0; h->a->drop.rate > 0 && i < n; i++) {
        dropout drop =
            dropout_for_row(h->a->drop, h->first_row + first + i, h->head, h->a->n_heads);
        float *row = block.at + i * block.step;
        for (size_t j = 0; j < n_keys; j++)
            row[j] *= dropout_factor(drop, (uint32_t)j);
    }
}

void attend_head(float *out, float *scratch, const attention *a, size_t head)
{
    for (size_t s = 0, row = 0; s < a->n_sequences; row += a->lengths[s++]) {
        head_view h = view_head(scratch, a, head, row, a->lengths[s]);
        rows values = take_copy(&h, of_tokens(&h, VALUE), h.length);
        rows mixed = take(&h, BLOCK, h.width);
        for (size_t first = 0; first < h.length; first += BLOCK) {
            size_t n = MIN(BLOCK, h.length - first), n_keys = weigh_keys(&h, first, n);
            drop_rows(h.weights, &h, first, n, n_keys);
            multiply_tiles(mixed, as_it_is(h.weights), values, n, h.width, n_keys, false);
            copy_rows((rows){out + (row + first) * a->width + head * h.width, a->width}, mixed, n,
                      h.width);
        }
    }
}

/* ---- Backward ---- */

typedef struct {
    rows queries, keys, values_turned, dy;
    rows d[3];     /* [length][width] by part */
    rows d_scores; /* [BLOCK][length] */
    rows distance_keys, d_distance_keys, d_by_key;
} head_gradients;

WIDE static void softmax_back(float *restrict d, const float *restrict weights, size_t n,
                              float scale)
{
    float along = 0;
#pragma omp simd reduction(+ : along)
    for (size_t i = 0; i < n; i++)
        along += d[i] * weights[i];
    for (size_t i = 0; i < n; i++)
        d[i] = scale * weights[i] * (d[i] - along);
}

static void distances_back(const head_view *h, const head_gradients *g, size_t first, size_t n)
{
    rows d_by_query = h->by_query;
    memset(d_by_query.at, 0, n * d_by_query.step * sizeof *d_by_query.at);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < h->length; j++) {
            size_t bucket = bucket_of(h, first + i, j);
            from_row(d_by_query, i).at[bucket] += from_row(g->d_scores, i).at[j];
            from_row(g->d_by_key, bucket).at[j] += from_row(g->d_scores, i).at[j];
        }
    }
    multiply_tiles(from_row(g->d[QUERY], first), as_it_is(d_by_query), g->distance_keys, n,
                   h->width, h->n_buckets, true);
    multiply_tiles(g->d_distance_keys, transposed(d_by_query), from_row(g->queries, first),
                   h->n_buckets, h->width, n, true);
}

static void block_back(const head_view *h, const head_gradients *g, size_t first, size_t n)
{
    size_t n_keys = weigh_keys(h, first, n), width = h->width;
    rows dy = from_row(g->dy, first);
    multiply_tiles(g->d_scores, as_it_is(dy), g->values_turned, n, n_keys, width, false);
    drop_rows(g->d_scores, h, first, n, n_keys);
    for (size_t i = 0; i < n; i++)
        softmax_back(from_row(g->d_scores, i).at, from_row(h->weights, i).at, n_keys,
                     attention_scale(width, h->a->distances));
    drop_rows(h->weights, h, first, n, n_keys);
    multiply_tiles(g->d[VALUE], transposed(h->weights), dy, n_keys, width, n, true);
    multiply_tiles(from_row(g->d[QUERY], first), as_it_is(g->d_scores), g->keys, n, width, n_keys,
                   true);
    multiply_tiles(g->d[KEY], transposed(g->d_scores), from_row(g->queries, first), n_keys, width,
                   n, true);
    if (h->a->distances)
        distances_back(h, g, first, n);
}

static void finish_distances(float *d_distances, head_view *h, const head_gradients *g)
{
    size_t n = h->n_buckets;
    rows queries = take_copy(h, of_distances(h, QUERY), n);
    rows d_queries = take_copy(h, part_of(h, d_distances, h->first_bucket, QUERY), n);
    multiply_tiles(g->d[KEY], transposed(g->d_by_key), queries, h->length, h->width, n, true);
    multiply_tiles(d_queries, as_it_is(g->d_by_key), g->keys, n, h->width, h->length, true);
    copy_rows(part_of(h, d_distances, h->first_bucket, QUERY), d_queries, n, h->width);
    copy_rows(part_of(h, d_distances, h->first_bucket, KEY), g->d_distance_keys, n, h->width);
}

static head_gradients start_gradients(head_view *h, const float *d_distances, const float *dy)
{
    size_t length = h->length, step = h->a->width;
    head_gradients g = {};
    g.queries = take_copy(h, of_tokens(h, QUERY), length);
    g.keys = take_copy(h, of_tokens(h, KEY), length);
    g.values_turned = take_turned(h, of_tokens(h, VALUE), length);
    g.dy =
        take_copy(h, (rows){(float *)dy + h->first_row * step + h->head * h->width, step}, length);
    g.d_scores = take(h, BLOCK, length);
    for (size_t part = QUERY; part <= VALUE; part++)
        g.d[part] = take_zeros(h, length, h->width);
    if (h->a->distances) {
        g.distance_keys = take_copy(h, of_distances(h, KEY), h->n_buckets);
        g.d_distance_keys =
            take_copy(h, part_of(h, d_distances, h->first_bucket, KEY), h->n_buckets);
        g.d_by_key = take_zeros(h, h->n_buckets, length);
    }
    return g;
}

void attend_head_back(float *d_projected, float *d_distances, float *scratch, const float *dy,
                      const attention *a, size_t head)
{
    for (size_t s = 0, row = 0; s < a->n_sequences; row += a->lengths[s++]) {
        head_view h = view_head(scratch, a, head, row, a->lengths[s]);
        const head_gradients g = start_gradients(&h, d_distances, dy);
        for (size_t first = 0; first < h.length; first += BLOCK)
            block_back(&h, &g, first, MIN(BLOCK, h.length - first));
        if (a->distances)
            finish_distances(d_distances, &h, &g);
        for (size_t part = QUERY; part <= VALUE; part++)
            copy_rows(part_of(&h, d_projected, row, part), g.d[part], h.length, h.width);
    }
}
