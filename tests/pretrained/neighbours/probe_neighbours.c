/* probe_neighbours WIDTH STORED QUERIES LISTS PROBES M SEED: reads the floats of the stored
 * vectors and then of the queries, and writes as int32 the numbers of each query's neighbours, or
 * -1 where it has too few. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "base/string_set.h"
#include "pretrained/dense/bytes.h"
#include "pretrained/neighbours/fit_datastore.h"

typedef struct {
    size_t width, n_stored, n_queries, n_lists, n_probes, n_wanted, seed;
    float *vector;
    int8_t *bytes;          /* [n_stored + n_queries][width] */
    stored_window *windows; /* [n_stored + n_queries] */
    string_set numbers;     /* Of the stored vectors, by their bytes. */
    datastore store;
} probe;

static hld_status read_vectors(probe *p, hld_error *err)
{
    size_t n = p->n_stored + p->n_queries;
    p->vector = calloc(p->width, sizeof *p->vector);
    p->bytes = calloc(n, p->width);
    p->windows = calloc(n, sizeof *p->windows);
    if (!p->vector || !p->bytes || !p->windows)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        int8_t *bytes = p->bytes + i * p->width;
        uint32_t number = (uint32_t)i;
        if (fread(p->vector, sizeof *p->vector, p->width, stdin) != p->width)
            return fail(err, HLD_ERR_INPUT, "too few vectors");
        embedding e = {bytes, round_to_bytes(bytes, p->vector, p->width, INT8_MAX)};
        p->windows[i] = (stored_window){hash_bytes(bytes, p->width), e, e};
        if (i < p->n_stored &&
            !string_set_add(&p->numbers, (slice){(char *)bytes, p->width}, &number))
            return fail_memory(err);
        if (number != i)
            return fail(err, HLD_ERR_INPUT, "vector %zu repeats another", i);
    }
    return HLD_OK;
}

static hld_status search(probe *p, hld_error *err)
{
    TRY(read_vectors(p, err));
    const datastore_source source = {p->windows, p->n_stored, p->width, p->n_lists, p->seed};
    TRY(fit_datastore(&p->store, &source, err));
    for (size_t q = p->n_stored; q < p->n_stored + p->n_queries; q++) {
        neighbour found[MAX_NEIGHBOURS];
        uint32_t numbers[MAX_NEIGHBOURS];
        memset(numbers, 0xFF, sizeof numbers);
        size_t n =
            datastore_search(found, &p->store, p->windows[q].context, p->n_wanted, p->n_probes);
        for (size_t m = 0; m < n; m++) {
            const int8_t *bytes = embedding_at(p->store.contexts, found[m].entry, p->width).bytes;
            if (!string_set_add(&p->numbers, (slice){(const char *)bytes, p->width}, &numbers[m]))
                return fail_memory(err);
        }
        fwrite(numbers, sizeof *numbers, p->n_wanted, stdout);
    }
    return HLD_OK;
}

int main(int argc, char **argv)
{
    hld_error err = {.message = "usage: probe_neighbours WIDTH STORED QUERIES LISTS PROBES M SEED"};
    probe p = {};
    size_t *sizes[] = {&p.width,    &p.n_stored, &p.n_queries, &p.n_lists,
                       &p.n_probes, &p.n_wanted, &p.seed};
    bool failed = argc != COUNT_OF(sizes) + 1;
    for (size_t i = 0; !failed && i < COUNT_OF(sizes); i++)
        failed = (*sizes[i] = strtoul(argv[i + 1], nullptr, 10)) == 0;
    failed = failed || p.n_probes > MAX_PROBED_LISTS || p.n_wanted > MAX_NEIGHBOURS ||
             search(&p, &err) != HLD_OK;
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    fitted_datastore_free(&p.store);
    string_set_free(&p.numbers);
    free(p.vector);
    free(p.bytes);
    free(p.windows);
    return failed;
}
