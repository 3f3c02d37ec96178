#include "pretrained/neighbours/datastore.h"

#include <stdio.h>

#include "base/error.h"
#include "base/options.h"
#include "levels/level.h"
#include "pretrained/dense/bytes.h"

#define CLASS_PART_SIZE (LEVEL_NAME_SIZE + sizeof ".machine")
#define ROWS_AT_ONCE 256

typedef struct {
    const char *bytes, *scales;
} section_names;

static const section_names centroid_names = {"centroids", "centroid-scales"},
                           context_names = {"contexts", "context-scales"},
                           target_names = {"targets", "target-scales"};

static void name_class(char out[CLASS_PART_SIZE], const char *part, bool machine)
{
    snprintf(out, CLASS_PART_SIZE, "%s.%s", part, machine ? "machine" : "human");
}

static void write_embeddings(model_writer *writer, const char *part, section_names names,
                             embeddings e, size_t n, size_t width)
{
    model_writer_add(writer, part, names.bytes, SECTION_I8, e.bytes, n * width);
    model_writer_add(writer, part, names.scales, SECTION_F32, e.scales, n);
}

void datastore_write(model_writer *writer, const char *part, bool machine, const datastore *d)
{
    char name[CLASS_PART_SIZE];
    name_class(name, part, machine);
    model_writer_add(writer, name, "starts", SECTION_U32, d->starts, d->n_lists + 1);
    write_embeddings(writer, name, centroid_names, d->centroids, d->n_lists, d->width);
    write_embeddings(writer, name, context_names, d->contexts, d->n, d->width);
    write_embeddings(writer, name, target_names, d->targets, d->n, d->width);
}

static hld_status open_embeddings(embeddings *e, const model_file *file, const char *part,
                                  section_names names, size_t n, size_t width, hld_error *err)
{
    const void *bytes, *scales;
    TRY(model_file_items(&bytes, file, part, names.bytes, SECTION_I8, n * width, err));
    TRY(model_file_items(&scales, file, part, names.scales, SECTION_F32, n, err));
    *e = (embeddings){bytes, scales};
    for (size_t i = 0; i < n; i++)
        if (!(e->scales[i] >= 0 && e->scales[i] <= 1))
            return fail_damaged(err, file, part, names.scales);
    return HLD_OK;
}

hld_status datastore_open(datastore *d, const model_file *file, const char *part, bool machine,
                          size_t width, hld_error *err)
{
    char name[CLASS_PART_SIZE];
    section starts;
    name_class(name, part, machine);
    TRY(model_file_get(&starts, file, name, "starts", SECTION_U32, err));
    *d = (datastore){.n_lists = starts.count - 1, .width = width, .starts = starts.items};
    bool sound = starts.count >= 2 && d->n_lists <= MAX_LISTS;
    for (size_t list = 0; sound && list < d->n_lists; list++)
        sound = d->starts[list] < d->starts[list + 1];
    if (!sound)
        return fail_damaged(err, file, name, "starts");
    d->n = d->starts[d->n_lists];
    TRY(open_embeddings(&d->centroids, file, name, centroid_names, d->n_lists, width, err));
    TRY(open_embeddings(&d->contexts, file, name, context_names, d->n, width, err));
    return open_embeddings(&d->targets, file, name, target_names, d->n, width, err);
}

float cosine(embedding a, embedding b, size_t width)
{
    int32_t product;
    byte_products(&product, a.bytes, b.bytes, 1, width);
    return (float)product * b.scale * a.scale;
}

/* The nearest so far, nearest first. Of equals, the first offered stays ahead. */
typedef struct {
    neighbour *at;
    size_t n, capacity;
} shortlist;

static void offer(shortlist *best, neighbour candidate)
{
    size_t place = best->n < best->capacity ? best->n++ : best->n - 1;
    for (; place > 0 && best->at[place - 1].cosine < candidate.cosine; place--)
        best->at[place] = best->at[place - 1];
    best->at[place] = candidate;
}

static void scan(shortlist *best, embeddings rows, size_t first, size_t end, embedding query,
                 size_t width)
{
    int32_t products[ROWS_AT_ONCE];
    for (size_t n; first < end; first += n) {
        n = MIN(end - first, ROWS_AT_ONCE);
        byte_products(products, query.bytes, rows.bytes + first * width, n, width);
        for (size_t i = 0; i < n; i++) {
            float similarity = (float)products[i] * rows.scales[first + i] * query.scale;
            if (best->n < best->capacity || similarity > best->at[best->n - 1].cosine)
                offer(best, (neighbour){(uint32_t)(first + i), similarity});
        }
    }
}

size_t datastore_search(neighbour *found, const datastore *d, embedding query, size_t n_wanted,
                        size_t n_probes)
{
    neighbour lists[MAX_PROBED_LISTS];
    shortlist probed = {lists, 0, MAX(n_probes, 1)}, best = {found, 0, MAX(n_wanted, 1)};
    scan(&probed, d->centroids, 0, d->n_lists, query, d->width);
    for (const neighbour *list = lists; list < lists + probed.n; list++)
        scan(&best, d->contexts, d->starts[list->entry], d->starts[list->entry + 1], query,
             d->width);
    return best.n;
}
