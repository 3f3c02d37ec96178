/* One class's contexts and their average targets, in an inverted file: the contexts lie in lists,
 * each under its nearest centroid, and a search reads only the lists nearest to its query. */
#ifndef HLD_PRETRAINED_NEIGHBOURS_DATASTORE_H
#define HLD_PRETRAINED_NEIGHBOURS_DATASTORE_H

#include "annotate/passage.h"
#include "store/model_writer.h"

typedef struct {
    size_t n, n_lists, width;
    embeddings centroids;         /* [n_lists] */
    const uint32_t *starts;       /* [n_lists + 1] of each list, which is never empty; then n */
    embeddings contexts, targets; /* [n] */
} datastore;

/* Its sections are "<part>.<class>.<field>", for the class "human" or "machine". */
void datastore_write(model_writer *writer, const char *part, bool machine, const datastore *d);
hld_status datastore_open(datastore *d, const model_file *file, const char *part, bool machine,
                          size_t width, hld_error *err);

typedef struct {
    uint32_t entry;
    float cosine;
} neighbour;

/* One of a list's vectors. */
typedef struct {
    const int8_t *bytes;
    float scale;
} embedding;

static inline embedding embedding_at(embeddings list, size_t i, size_t width)
{
    return (embedding){list.bytes + i * width, list.scales[i]};
}

float cosine(embedding a, embedding b, size_t width);

/* The contexts nearest to the query, nearest first, within `n_probes` lists. Returns how many it
 * found: one at least. found: [n_wanted] */
size_t datastore_search(neighbour *found, const datastore *d, embedding query, size_t n_wanted,
                        size_t n_probes);

#endif
