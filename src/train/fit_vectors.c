#include "train/fit_vectors.h"

#include <math.h>
#include <string.h>

#include "annotate/spelling.h"
#include "base/error.h"
#include "base/numbers.h"
#include "formats/lines.h"
#include "semantic/vectors.h"
#include "text/characters.h"
#include "train/kmeans.h"

#define MAX_WORDS 100000
#define MAX_DIMENSIONS 4096
#define N_CLUSTERS 1024

typedef struct {
    size_t dimensions;
    double n_promised; /* By the header. */
    ARRAY(uint32_t) keys;
    ARRAY(float) vectors; /* [keys.n][dimensions] */
    clean_text clean;
    size_t n_characters; /* Of the words. */

    float *weights, *centroids;
    uint32_t *clusters, *cells;
} trainer;

static hld_status take_line(void *context, slice line, hld_error *err)
{
    trainer *t = context;
    line = slice_trim(line);
    if (line.n == 0 || t->keys.n == MAX_WORDS)
        return HLD_OK;
    slice word = slice_take(&line, ' ');
    TRY(normalise(&t->clean, word, err));
    size_t first = t->vectors.n;
    for (double value; line.n > 0;) {
        if (!parse_number(&value, slice_take(&line, ' ')) || fabs(value) > 1e6)
            return fail(err, HLD_ERR_INPUT, "not a word and its vector, with spaces between");
        if (!array_push(&t->vectors, (float)value))
            return fail_memory(err);
    }
    size_t dimensions = t->vectors.n - first;
    if (t->keys.n == 0 && dimensions == 1 &&
        parse_number(&t->n_promised, word)) { /* The header: the counts of words and dimensions. */
        t->vectors.n = 0;
        return HLD_OK;
    }
    if (dimensions < 2 || dimensions > MAX_DIMENSIONS || (t->keys.n && dimensions != t->dimensions))
        return fail(err, HLD_ERR_INPUT, "%zu numbers, where every word needs the same 2 to %d",
                    dimensions, MAX_DIMENSIONS);
    t->dimensions = dimensions;
    make_unit(t->vectors.at + first, dimensions);
    t->n_characters += opens_character(t->clean.bytes.at[0]);
    uint32_t key = lower_case_hash(buffer_slice(&t->clean.bytes));
    return array_push(&t->keys, key) ? HLD_OK : fail_memory(err);
}

/* Null for a word that is there already in another case, or has no room near its key. */
static uint32_t *free_cell(uint32_t *cells, size_t n_cells, uint32_t key)
{
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *cell = cells + (key + probe) % n_cells * WORD_CELL_SIZE;
        if (cell[WORD_RANK] == 0)
            return cell;
        if (cell[WORD_KEY] == key)
            break;
    }
    return nullptr;
}

static hld_status fit(model_writer *writer, trainer *t, hld_error *err)
{
    size_t n = t->keys.n, dimensions = t->dimensions, n_cells = 4;
    while (n_cells < n + n / 2)
        n_cells *= 2;
    t->weights = malloc(n * sizeof *t->weights);
    t->centroids = malloc(N_CLUSTERS * dimensions * sizeof *t->centroids);
    t->clusters = malloc(n * sizeof *t->clusters);
    t->cells = calloc(n_cells * WORD_CELL_SIZE, sizeof *t->cells);
    if (!t->weights || !t->centroids || !t->clusters || !t->cells)
        return fail_memory(err);

    /* The root of a word's frequency by Zipf's law, so that common words get finer clusters. */
    for (size_t i = 0; i < n; i++)
        t->weights[i] = 1 / sqrtf((float)i + 100);
    if (!kmeans(t->centroids, t->clusters, t->vectors.at, t->weights, n, dimensions, N_CLUSTERS,
                &(clustering){}))
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        uint32_t *cell = free_cell(t->cells, n_cells, t->keys.at[i]);
        if (cell) {
            cell[WORD_KEY] = t->keys.at[i];
            cell[WORD_RANK] = (uint32_t)i + 1;
            cell[WORD_CLUSTER] = t->clusters[i];
        }
    }
    model_writer_add(writer, vectors_annotator.name, "words", SECTION_U32, t->cells,
                     n_cells * WORD_CELL_SIZE);
    return HLD_OK;
}

hld_status fit_vectors(bool *by_characters, model_writer *writer, const char *path, hld_error *err)
{
    TRY(unicode_prepare(err));
    trainer t = {.dimensions = 0};
    hld_status status = read_lines(path, take_line, &t, err);
    if (status == HLD_OK && (double)t.keys.n < fmin(t.n_promised, MAX_WORDS))
        status = fail(err, HLD_ERR_INPUT, "%s is cut short: it has %zu of its %.0f words", path,
                      t.keys.n, t.n_promised);
    if (status == HLD_OK)
        status = t.keys.n ? fit(writer, &t, err)
                          : fail(err, HLD_ERR_INPUT, "%s holds no word vectors", path);
    *by_characters = 2 * t.n_characters > t.keys.n;
    free(t.keys.at);
    free(t.vectors.at);
    clean_text_free(&t.clean);
    free(t.weights);
    free(t.centroids);
    free(t.clusters);
    free(t.cells);
    return status;
}
