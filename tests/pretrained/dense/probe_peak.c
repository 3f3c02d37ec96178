/* Writes the most billions of operations in a second of processor time that oneDNN reaches on one
 * core, in fp32 and then in int8: over its packed kernels and its plain ones, and over sizes. */
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pages.h"
#include "pretrained/dense/product.h"

#define LARGEST ((size_t)1536)
#define OPERATIONS_IN_A_ROUND 2e9
#define ROUNDS 3

typedef struct {
    void *out, *in, *values;
    size_t size;
    bool bytes;
    product_stream *stream;
    packed_matrix *packed; /* Null for the plain kernel. */
} trial;

static hld_status multiply(const trial *t, hld_error *err)
{
    size_t n = t->size;
    dnnl_dim_t d = (dnnl_dim_t)n;
    if (t->packed)
        return product_run(t->out, t->stream, t->packed, t->in, LARGE_BLOCK, err);
    if (!t->bytes)
        return multiply_any((rows){t->out, n}, (rows){t->in, n}, (strided){t->values, n, 1}, n, n,
                            n, false, err);
    return dnnl_gemm_u8s8s32('N', 'N', 'F', d, d, d, 1, t->in, d, 0, t->values, d, 0, 0, t->out, d,
                             &(int32_t){0})
               ? fail(err, HLD_ERR_MODEL, "oneDNN failed")
               : HLD_OK;
}

static hld_status raise_peak(double *peak, const trial *t, hld_error *err)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t operations = 0;
        clock_t start = clock();
        while ((double)operations < OPERATIONS_IN_A_ROUND) {
            TRY(multiply(t, err));
            operations += 2 * t->size * t->size * (t->packed ? LARGE_BLOCK : t->size);
        }
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        *peak = MAX(*peak, 1e-9 * (double)operations / seconds);
    }
    return HLD_OK;
}

static hld_status write_peak(trial t, hld_error *err)
{
    double peak = 0;
    for (t.size = LARGEST / 4; t.size <= LARGEST; t.size *= 2) {
        t.packed = nullptr;
        TRY(raise_peak(&peak, &t, err));
        hld_status status = packed_matrix_new(&t.packed, t.values, t.size, t.size, t.bytes, err);
        if (status == HLD_OK)
            status = raise_peak(&peak, &t, err);
        packed_matrix_free(t.packed);
        TRY(status);
    }
    printf("%f\n", peak);
    return HLD_OK;
}

int main(void)
{
    hld_error err = {.message = "out of memory"};
    size_t size = LARGEST * LARGEST * sizeof(float);
    char *memory = allocate_pages(3 * size);
    trial t = {};
    bool failed = !memory || product_stream_new(&t.stream, &err);
    omp_set_num_threads(1);
    for (int bytes = 0; !failed && bytes <= 1; bytes++) {
        /* As floats, these bytes make 0.75. */
        t.in = memset(memory, 0x3F, 2 * size);
        t.values = memory + size;
        t.out = memory + 2 * size;
        t.bytes = bytes;
        failed = write_peak(t, &err);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    product_stream_free(t.stream);
    free(memory);
    return failed;
}
