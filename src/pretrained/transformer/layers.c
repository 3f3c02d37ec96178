#include "pretrained/transformer/layers.h"

#include "base/array.h"
#include "pretrained/dense/lanes.h"

WIDE static void add_run(float *sums, const float *x, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        sums[i] += x[i];
}

WIDE static void add_dropped(float *out, const float *x, const float *y, size_t n, dropout drop)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = (x ? x[i] : 0) + (drop.rate > 0 ? y[i] * dropout_factor(drop, (uint32_t)i) : y[i]);
}

void cpu_add(device *, float *out, const float *x, const float *y, size_t n, dropout drop)
{
    add_dropped(out, x, y, n, drop);
}

void cpu_gather(device *, float *out, const float *table, const uint32_t *rows, size_t n_rows,
                size_t width)
{
    for (size_t i = 0; i < n_rows; i++)
        add_run(out + i * width, table + rows[i] * width, width);
}

void cpu_scatter(device *, float *table, const float *x, const uint32_t *rows, size_t n_rows,
                 size_t width)
{
    for (size_t i = 0; i < n_rows; i++)
        add_run(table + rows[i] * width, x + i * width, width);
}

void cpu_sum_rows(device *, float *sums, const float *x, size_t n_rows, size_t width)
{
    for (size_t i = 0; i < n_rows; i++, x += width)
        add_run(sums, x, width);
}

/* A row's standard scores are (x - mean) * scale. */
typedef struct {
    float mean, scale;
} moments;

INLINE moments moments_of(const float *x, size_t width, float epsilon)
{
    float sums[PARTIALS] = {}, squares[PARTIALS] = {};
    size_t at = 0;
    for (; at + PARTIALS <= width; at += PARTIALS)
        EACH_PARTIAL sums[lane] += x[at + lane], squares[lane] += x[at + lane] * x[at + lane];
    FOLD(sums, SUM);
    FOLD(squares, SUM);
    float sum = sums[0], square = squares[0];
    for (; at < width; at++) {
        sum += x[at];
        square += x[at] * x[at];
    }
    /* Hidden states have means far smaller than their spread, so little cancels. */
    float mean = sum / (float)width, variance = square / (float)width - mean * mean;
    return (moments){mean, 1 / sqrtf(MAX(variance, 0) + epsilon)};
}

WIDE static void normalise_rows(float *out, const float *x, layer_norm norm, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++, out += norm.width, x += norm.width) {
        moments m = moments_of(x, norm.width, norm.epsilon);
#pragma omp simd
        for (size_t i = 0; i < norm.width; i++)
            out[i] = (x[i] - m.mean) * m.scale * norm.gain[i] + norm.bias[i];
    }
}

void cpu_normalise(device *, float *out, const float *x, const layer_norm *norm, size_t n_rows)
{
    normalise_rows(out, x, *norm, n_rows);
}

WIDE static void normalise_row_back(float *restrict dy, float *restrict d_gain,
                                    float *restrict d_bias, const float *restrict x,
                                    layer_norm norm)
{
    moments m = moments_of(x, norm.width, norm.epsilon);
    float sum = 0, along = 0;
#pragma omp simd reduction(+ : sum, along)
    for (size_t i = 0; i < norm.width; i++) {
        float standard = (x[i] - m.mean) * m.scale;
        d_gain[i] += dy[i] * standard;
        d_bias[i] += dy[i];
        dy[i] *= norm.gain[i];
        sum += dy[i];
        along += dy[i] * standard;
    }
    for (size_t i = 0; i < norm.width; i++)
        dy[i] =
            m.scale * (dy[i] - (sum + along * (x[i] - m.mean) * m.scale) * (1 / (float)norm.width));
}

void cpu_normalise_back(device *, float *dy, float *d_gain, float *d_bias, const float *x,
                        const layer_norm *norm, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        normalise_row_back(dy + row * norm->width, d_gain, d_bias, x + row * norm->width, *norm);
}

WIDE static void apply_activation(float *out, const float *x, size_t n, activation kind)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = kind == GELU ? gelu(x[i]) : gelu_tanh(x[i]);
}

void activate_run(float *out, const float *x, size_t n, activation kind)
{
    apply_activation(out, x, n, kind);
}

WIDE static void apply_slope(float *restrict dy, const float *restrict x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        dy[i] *= gelu_slope(x[i]);
}

void activate_run_back(float *dy, const float *x, size_t n)
{
    apply_slope(dy, x, n);
}

INLINE float greatest_and_rank(uint32_t *rank, const float *logits, size_t n, float chosen)
{
    float most = -INFINITY;
    uint32_t n_above = 0;
#pragma omp simd reduction(max : most) reduction(+ : n_above)
    for (size_t i = 0; i < n; i++) {
        most = MAX(most, logits[i]);
        n_above += logits[i] > chosen;
    }
    *rank = n_above + 1;
    return most;
}

/* Of logits less the greatest, under the distribution that `weighing` gives. */
typedef struct {
    float log_total, mean, variance;
} expectation;

INLINE expectation expect(const float *logits, float most, const float *weighing, float heaviest,
                          size_t n)
{
    /* Floats would lose the long tail of small terms, so they are summed in short runs. */
    double total = 0, sum = 0, squares = 0;
    for (size_t first = 0, end; first < n; first = end) {
        float run_total = 0, run_sum = 0, run_squares = 0;
        end = MIN(first + 1024, n);
#pragma omp simd reduction(+ : run_total, run_sum, run_squares)
        for (size_t i = first; i < end; i++) {
            float weight = exp_negative(weighing[i] - heaviest), logit = logits[i] - most;
            run_total += weight;
            run_sum += weight * logit;
            run_squares += weight * logit * logit;
        }
        total += run_total;
        sum += run_sum;
        squares += run_squares;
    }
    double mean = sum / total;
    return (expectation){(float)log(total), (float)mean, (float)(squares / total - mean * mean)};
}

WIDE static prediction predict_row(const float *logits, const float *observed, uint32_t id,
                                   size_t n)
{
    prediction p = {};
    float most = greatest_and_rank(&p.rank, logits, n, logits[id]);
    expectation own = expect(logits, most, logits, most, n);
    p.log_probability = logits[id] - most - own.log_total;
    p.entropy = own.log_total - own.mean;
    p.variance = MAX(own.variance, 0);
    if (observed) {
        uint32_t unused;
        float heaviest = greatest_and_rank(&unused, observed, n, 0);
        p.cross_entropy = own.log_total - expect(logits, most, observed, heaviest, n).mean;
    }
    return p;
}

void cpu_predict(device *, prediction *out, const forecast *f)
{
    for (size_t row = 0, at = 0; row < f->n_rows; row++, at += f->n_ids)
        out[row] = predict_row(f->logits + at, f->observed ? f->observed + at : nullptr,
                               f->ids[row], f->n_ids);
}

WIDE static double add_squares(const float *x, size_t n)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += (double)x[i] * x[i];
    return sum;
}

double cpu_sum_squares(device *, const float *x, size_t n)
{
    return add_squares(x, n);
}

WIDE static void update_run(float *state, size_t n, size_t first, size_t end, adamw_step step)
{
#pragma omp simd
    for (size_t i = first; i < end; i++)
        adamw_update(state, n, i, step);
}

void adamw_run(float *state, size_t n, size_t first, size_t end, adamw_step step)
{
    update_run(state, n, first, end, step);
}
