#include "pretrained/dense/product.h"

#include <omp.h>
#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>
#include <pthread.h>

#include "base/array.h"
#include "base/error.h"

/* Version 2 has layouts as structs and a step more to a kernel; version 3 has handles. */
#if DNNL_VERSION_MAJOR < 3
typedef dnnl_memory_desc_t owned_layout;
typedef const dnnl_memory_desc_t *layout;
#define LAYOUT(owned) (&(owned))
#define layout_new dnnl_memory_desc_init_by_tag
#define layout_free(owned) ((void)0)

static dnnl_status_t plan_product(dnnl_primitive_desc_t *plan, dnnl_engine_t engine, layout in,
                                  layout matrix, layout out, const_dnnl_primitive_attr_t attributes)
{
    dnnl_matmul_desc_t product;
    dnnl_status_t status = dnnl_matmul_desc_init(&product, in, matrix, nullptr, out);
    return status ? status
                  : dnnl_primitive_desc_create(plan, &product, attributes, engine, nullptr);
}
#else
typedef dnnl_memory_desc_t owned_layout;
typedef const_dnnl_memory_desc_t layout;
#define LAYOUT(owned) (owned)
#define layout_new dnnl_memory_desc_create_with_tag
#define layout_free dnnl_memory_desc_destroy

static dnnl_status_t plan_product(dnnl_primitive_desc_t *plan, dnnl_engine_t engine, layout in,
                                  layout matrix, layout out, const_dnnl_primitive_attr_t attributes)
{
    return dnnl_matmul_primitive_desc_create(plan, engine, in, matrix, nullptr, out, attributes);
}
#endif

/* Does nothing after an earlier call has failed. */
#define THEN(status, call) ((status) = (status) ? (status) : (call))

#define LINE 64

typedef struct {
    dnnl_primitive_desc_t plan;
    dnnl_primitive_t primitive;
} kernel;

struct packed_matrix {
    kernel large, small;
    dnnl_memory_t values;
};

struct product_stream {
    dnnl_stream_t stream;
    ARRAY(char) scratch;
};

static dnnl_engine_t the_engine;

static void make_engine(void)
{
    dnnl_engine_create(&the_engine, dnnl_cpu, 0);
}

/* Null on failure, which every call that takes it reports. */
static dnnl_engine_t cpu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_engine);
    return the_engine;
}

static hld_status translate(dnnl_status_t status, hld_error *err)
{
    if (status == dnnl_success)
        return HLD_OK;
    return status == dnnl_out_of_memory
               ? fail_memory(err)
               : fail(err, HLD_ERR_MODEL, "oneDNN failed: %s", dnnl_status2str(status));
}

/* The workers are ours. Returns the calling thread's own setting, for it to be put back. */
static int use_one_thread(void)
{
    int before = omp_get_max_threads();
    omp_set_num_threads(1);
    return before;
}

processor_kind this_processor(void)
{
#ifdef __x86_64__
    /* An instruction set's value has the bits of all those that it includes. */
    unsigned isa = dnnl_get_effective_cpu_isa();
    if ((isa & dnnl_cpu_isa_avx512_core_vnni) != dnnl_cpu_isa_avx512_core_vnni &&
        (isa & dnnl_cpu_isa_avx2_vnni) != dnnl_cpu_isa_avx2_vnni)
        return isa == dnnl_cpu_isa_avx2 ? ONLY_AVX2 : SATURATES_BYTES;
#endif
    return SUMS_BYTES_EXACTLY;
}

hld_status multiply_any(rows out, rows a, strided b, size_t m, size_t n, size_t k, bool accumulate,
                        hld_error *err)
{
    /* In a matrix of one row or column, both steps may be 1. */
    bool by_rows = b.column_step == 1 && b.row_step >= n;
    int threads = use_one_thread();
    dnnl_status_t status =
        dnnl_sgemm('N', by_rows ? 'N' : 'T', (dnnl_dim_t)m, (dnnl_dim_t)n, (dnnl_dim_t)k, 1, a.at,
                   (dnnl_dim_t)a.step, b.at, (dnnl_dim_t)(by_rows ? b.row_step : b.column_step),
                   accumulate, out.at, (dnnl_dim_t)out.step);
    omp_set_num_threads(threads);
    return translate(status, err);
}

static layout layout_in(const kernel *k, dnnl_query_t what)
{
    return dnnl_primitive_desc_query_md(k->plan, what, 0);
}

static dnnl_status_t make_kernel(kernel *k, layout matrix, dnnl_dim_t n_rows, dnnl_dim_t n_out,
                                 dnnl_dim_t n_in, bool bytes)
{
    owned_layout in = {}, out = {};
    dnnl_primitive_attr_t attributes = nullptr;
    dnnl_status_t status = dnnl_primitive_attr_create(&attributes);
    /* Otherwise ONEDNN_DEFAULT_FPMATH_MODE, set for some other program, would round to bf16. */
    THEN(status, dnnl_primitive_attr_set_fpmath_mode(attributes, dnnl_fpmath_mode_strict));
    /* With scratch memory from the caller, threads can share a kernel. */
    THEN(status, dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    THEN(status,
         layout_new(&in, 2, (dnnl_dims_t){n_rows, n_in}, bytes ? dnnl_u8 : dnnl_f32, dnnl_ab));
    THEN(status,
         layout_new(&out, 2, (dnnl_dims_t){n_rows, n_out}, bytes ? dnnl_s32 : dnnl_f32, dnnl_ab));
    THEN(status, plan_product(&k->plan, cpu(), LAYOUT(in), matrix, LAYOUT(out), attributes));
    THEN(status, dnnl_primitive_create(&k->primitive, k->plan));
    layout_free(in);
    layout_free(out);
    dnnl_primitive_attr_destroy(attributes);
    return status;
}

static void free_kernel(kernel *k)
{
    dnnl_primitive_destroy(k->primitive);
    dnnl_primitive_desc_destroy(k->plan);
}

static dnnl_status_t pack(dnnl_memory_t to, layout packed, const void *values, layout plain)
{
    kernel reorder = {};
    dnnl_stream_t stream = nullptr;
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, nullptr}, {DNNL_ARG_TO, to}};
    dnnl_status_t status = dnnl_stream_create(&stream, cpu(), dnnl_stream_default_flags);
    THEN(status, dnnl_memory_create(&arguments[0].memory, plain, cpu(), (void *)values));
    THEN(status,
         dnnl_reorder_primitive_desc_create(&reorder.plan, plain, cpu(), packed, cpu(), nullptr));
    THEN(status, dnnl_primitive_create(&reorder.primitive, reorder.plan));
    THEN(status, dnnl_primitive_execute(reorder.primitive, stream, 2, arguments));
    THEN(status, dnnl_stream_wait(stream));
    free_kernel(&reorder);
    dnnl_memory_destroy(arguments[0].memory);
    dnnl_stream_destroy(stream);
    return status;
}

hld_status packed_matrix_new(packed_matrix **out, const void *values, size_t n_out, size_t n_in,
                             bool bytes, hld_error *err)
{
    packed_matrix *m = *out = calloc(1, sizeof *m);
    if (!m)
        return fail_memory(err);
    const dnnl_dims_t shape = {(dnnl_dim_t)n_in, (dnnl_dim_t)n_out};
    dnnl_data_type_t type = bytes ? dnnl_s8 : dnnl_f32;
    owned_layout plain = {}, any = {};
    int threads = use_one_thread();
    dnnl_status_t status = layout_new(&plain, 2, shape, type, dnnl_ba);
    THEN(status, layout_new(&any, 2, shape, type, dnnl_format_tag_any));
    THEN(status, make_kernel(&m->large, LAYOUT(any), LARGE_BLOCK, shape[1], shape[0], bytes));
    layout packed = status ? nullptr : layout_in(&m->large, dnnl_query_weights_md);
    THEN(status, make_kernel(&m->small, packed, SMALL_BLOCK, shape[1], shape[0], bytes));
    THEN(status, dnnl_memory_create(&m->values, packed, cpu(), DNNL_MEMORY_ALLOCATE));
    THEN(status, pack(m->values, packed, values, LAYOUT(plain)));
    omp_set_num_threads(threads);
    layout_free(plain);
    layout_free(any);
    return translate(status, err);
}

void packed_matrix_free(packed_matrix *matrix)
{
    if (!matrix)
        return;
    free_kernel(&matrix->large);
    free_kernel(&matrix->small);
    dnnl_memory_destroy(matrix->values);
    free(matrix);
}

hld_status product_stream_new(product_stream **out, hld_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return fail_memory(err);
    return translate(dnnl_stream_create(&(*out)->stream, cpu(), dnnl_stream_default_flags), err);
}

void product_stream_free(product_stream *stream)
{
    if (!stream)
        return;
    dnnl_stream_destroy(stream->stream);
    free(stream->scratch.at);
    free(stream);
}

hld_status product_run(void *out, product_stream *stream, const packed_matrix *matrix,
                       const void *in, size_t n_rows, hld_error *err)
{
    const kernel *k = n_rows == LARGE_BLOCK ? &matrix->large : &matrix->small;
    layout scratch_layout = layout_in(k, dnnl_query_scratchpad_md);
    if (!array_reserve(&stream->scratch, dnnl_memory_desc_get_size(scratch_layout) + LINE))
        return fail_memory(err);
    char *scratch = stream->scratch.at + -(uintptr_t)stream->scratch.at % LINE;
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, nullptr},
                                   {DNNL_ARG_DST, nullptr},
                                   {DNNL_ARG_SCRATCHPAD, nullptr},
                                   {DNNL_ARG_WEIGHTS, matrix->values}};
    int threads = use_one_thread();
    dnnl_status_t status = dnnl_memory_create(&arguments[0].memory, layout_in(k, dnnl_query_src_md),
                                              cpu(), (void *)in);
    THEN(status,
         dnnl_memory_create(&arguments[1].memory, layout_in(k, dnnl_query_dst_md), cpu(), out));
    THEN(status, dnnl_memory_create(&arguments[2].memory, scratch_layout, cpu(), scratch));
    THEN(status, dnnl_primitive_execute(k->primitive, stream->stream, 4, arguments));
    THEN(status, dnnl_stream_wait(stream->stream));
    omp_set_num_threads(threads);
    for (size_t i = 0; i < 3; i++)
        dnnl_memory_destroy(arguments[i].memory);
    return translate(status, err);
}
