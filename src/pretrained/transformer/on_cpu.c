/* The processor as a device. Work is cut into pieces whose bounds do not depend on the number of
 * workers, so neither does any sum. Steps that are a small part of the time are not shared. */
#include "base/array.h"
#include "base/error.h"
#include "base/pages.h"
#include "base/pieces.h"
#include "base/workers.h"
#include "pretrained/dense/panels.h"
#include "pretrained/dense/product.h"
#include "pretrained/transformer/attention.h"
#include "pretrained/transformer/layers.h"

/* A piece of a product. Each packs its inputs, so smaller ones cost more. */
#define PIECE_ROWS ((size_t)384)
#define PIECE_COLUMNS ((size_t)768)

#define PIECE_FLOATS ((size_t)1 << 17)

typedef struct {
    device base;
    size_t n_workers;
    multiplier *multiplier;
    float *scratch;
    size_t scratch_size;
} cpu;

static hld_error *failure_of(device *d)
{
    return d->failure.code == HLD_OK ? &d->failure : nullptr;
}

static hld_status open_cpu(device **out, size_t n_workers, hld_error *err)
{
    cpu *c = malloc(sizeof *c);
    *out = (device *)c;
    if (!c)
        return fail_memory(err);
    *c = (cpu){.base.kind = &cpu_device, .n_workers = n_workers};
    return multiplier_new(&c->multiplier, err);
}

static void close_cpu(device *d)
{
    multiplier_free(((cpu *)d)->multiplier);
    free(((cpu *)d)->scratch);
    free(d);
}

static float *allocate(size_t n)
{
    return allocate_pages(n * sizeof(float));
}

static void release(float *memory)
{
    free(memory);
}

static void copy(device *, float *to, const float *from, size_t n)
{
    memcpy(to, from, n * sizeof *to);
}

static void clear(device *, float *x, size_t n)
{
    memset(x, 0, n * sizeof *x);
}

static void *fix(device *d, const float *values, const float *bias, size_t n_out, size_t n_in,
                 matrix_precision precision)
{
    fixed_matrix *w;
    fixed_matrix_new(&w, values, bias, n_out, n_in, precision, failure_of(d));
    return w;
}

static void unfix(void *matrix)
{
    fixed_matrix_free(matrix);
}

static void multiply_fixed(device *d, float *out, const void *matrix, const float *in,
                           size_t n_rows)
{
    if (d->failure.code == HLD_OK)
        matrix_multiply(out, ((cpu *)d)->multiplier, matrix, in, n_rows, &d->failure);
}

/* ---- Shared steps ---- */

typedef hld_status (*piece_function)(const void *step, size_t piece, float *scratch,
                                     hld_error *err);

typedef struct {
    piece_function run;
    const void *step;
    float *scratch; /* [n_workers][scratch_size] */
    size_t scratch_size;
} sharing;

static hld_status run_piece(void *context, size_t piece, size_t worker, hld_error *err)
{
    const sharing *s = context;
    return s->run(s->step, piece, s->scratch + worker * s->scratch_size, err);
}

/* Each worker has so many floats of scratch memory. */
static void share_out(device *d, piece_function run, const void *step, size_t n_pieces,
                      size_t scratch_size)
{
    cpu *c = (cpu *)d;
    size_t n_workers = MIN(c->n_workers, n_pieces), wanted = n_workers * scratch_size;
    if (wanted > c->scratch_size || !c->scratch) {
        free(c->scratch);
        c->scratch_size = wanted + wanted / 8;
        c->scratch = allocate(c->scratch_size);
    }
    if (!c->scratch)
        (void)fail_memory(failure_of(d));
    sharing s = {run, step, c->scratch, scratch_size};
    if (d->failure.code == HLD_OK)
        run_tasks(run_piece, &s, n_pieces, n_workers, &d->failure);
}

/* On pieces this small, oneDNN takes twice as long if it is left to transpose `a` itself. */
static hld_status multiply_piece(const void *step, size_t piece, float *scratch, hld_error *err)
{
    const product *p = step;
    size_t across = count_pieces(p->n, PIECE_COLUMNS);
    extent down = piece_of(p->m, PIECE_ROWS, piece / across);
    extent along = piece_of(p->n, PIECE_COLUMNS, piece % across);
    rows a = {(float *)p->a + down.first * p->k, p->k};
    if (p->a_transposed) {
        a.at = scratch + PANEL_SCRATCH;
        transpose(a, (rows){(float *)p->a + down.first, p->m}, p->k, down.n);
    }
    strided b = p->b_transposed ? (strided){p->b, 1, p->k} : (strided){p->b, p->n, 1};
    b.at += along.first * b.column_step;
    rows out = {p->out + down.first * p->n + along.first, p->n};
    for (size_t i = 0; p->bias && i < down.n; i++)
        memcpy(out.at + i * out.step, p->bias + along.first, along.n * sizeof *out.at);
    bool adds = p->accumulate || p->bias;
    if (along.n % TILE_COLUMNS != 0 || this_processor() != ONLY_AVX2)
        return multiply_any(out, a, b, down.n, along.n, p->k, adds, err);
    pack_and_multiply(out, a, b, down.n, along.n, p->k, adds, scratch);
    return HLD_OK;
}

static void multiply(device *d, const product *p)
{
    share_out(d, multiply_piece, p,
              count_pieces(p->m, PIECE_ROWS) * count_pieces(p->n, PIECE_COLUMNS),
              PANEL_SCRATCH + (p->a_transposed ? PIECE_ROWS * p->k : 0));
}

typedef struct {
    float *out;
    const float *x;
    size_t n;
    activation kind;
    const adamw_step *update;
} over_floats;

static hld_status activate_piece(const void *step, size_t piece, float *, hld_error *)
{
    const over_floats *s = step;
    extent run = piece_of(s->n, PIECE_FLOATS, piece);
    activate_run(s->out + run.first, s->x + run.first, run.n, s->kind);
    return HLD_OK;
}

static void activate(device *d, float *out, const float *x, size_t n, activation kind)
{
    share_out(d, activate_piece, &(over_floats){.out = out, .x = x, .n = n, .kind = kind},
              count_pieces(n, PIECE_FLOATS), 0);
}

static hld_status activate_piece_back(const void *step, size_t piece, float *, hld_error *)
{
    const over_floats *s = step;
    extent run = piece_of(s->n, PIECE_FLOATS, piece);
    activate_run_back(s->out + run.first, s->x + run.first, run.n);
    return HLD_OK;
}

static void activate_back(device *d, float *dy, const float *x, size_t n)
{
    share_out(d, activate_piece_back, &(over_floats){.out = dy, .x = x, .n = n},
              count_pieces(n, PIECE_FLOATS), 0);
}

static hld_status update_piece(const void *step, size_t piece, float *, hld_error *)
{
    const over_floats *s = step;
    extent run = piece_of(s->n, PIECE_FLOATS, piece);
    adamw_run(s->out, s->n, run.first, run.first + run.n, *s->update);
    return HLD_OK;
}

static void adamw(device *d, float *state, size_t n, const adamw_step *step)
{
    share_out(d, update_piece, &(over_floats){.out = state, .n = n, .update = step},
              count_pieces(n, PIECE_FLOATS), 0);
}

typedef struct {
    const attention *attention;
    float *out, *d_distances;
    const float *dy; /* Null for the forward step. */
} over_heads;

static hld_status attend_piece(const void *step, size_t head, float *scratch, hld_error *)
{
    const over_heads *s = step;
    if (s->dy)
        attend_head_back(s->out, s->d_distances, scratch, s->dy, s->attention, head);
    else
        attend_head(s->out, scratch, s->attention, head);
    return HLD_OK;
}

static void share_heads(device *d, over_heads step)
{
    share_out(d, attend_piece, &step, step.attention->n_heads,
              attention_scratch_size(step.attention));
}

static void attend(device *d, float *out, const attention *a)
{
    share_heads(d, (over_heads){.attention = a, .out = out});
}

static void attend_back(device *d, float *d_projected, float *d_distances, const float *dy,
                        const attention *a)
{
    if (a->distances)
        clear(d, d_distances, a->n_distances * 3 * a->width);
    share_heads(
        d, (over_heads){.attention = a, .out = d_projected, .d_distances = d_distances, .dy = dy});
}

const device_kind cpu_device = {.open = open_cpu,
                                .close = close_cpu,
                                .allocate = allocate,
                                .release = release,
                                .copy = copy,
                                .clear = clear,
                                .fix = fix,
                                .unfix = unfix,
                                .multiply_fixed = multiply_fixed,
                                .multiply = multiply,
                                .gather = cpu_gather,
                                .scatter = cpu_scatter,
                                .add = cpu_add,
                                .sum_rows = cpu_sum_rows,
                                .normalise = cpu_normalise,
                                .normalise_back = cpu_normalise_back,
                                .activate = activate,
                                .activate_back = activate_back,
                                .attend = attend,
                                .attend_back = attend_back,
                                .predict = cpu_predict,
                                .sum_squares = cpu_sum_squares,
                                .adamw = adamw};
