#include "pretrained/deep/topics.h"

#include "train/kmeans.h"

#define MOST_TOPICS ((size_t)128)
#define PASSAGES_PER_TOPIC 200

/* A subword with this share of a corpus counts half, as in Arora et al. 2017. */
#define COMMON_SHARE 1e-4

/* What is left of a class's weight in a topic that the other lacks, so that it is not unknown. */
#define LEAST_KEPT 0.03

/* Each passage's mean embedding, less that of them all. vectors: [n][width] zeroed */
static bool embed_passages(float *vectors, const weighted_passage *passages, size_t n,
                           const transformer *encoder)
{
    size_t width = encoder->config.width;
    double *counts = calloc(encoder->config.table_rows[TABLE_IDS], sizeof *counts), total = 0;
    if (!counts)
        return false;
    for (const weighted_passage *p = passages; p < passages + n; total += (double)p++->whole.n)
        for (size_t i = 0; i < p->whole.n; i++)
            counts[p->whole.ids[i]]++;
    float mean[MAX_TRANSFORMER_WIDTH] = {};
    for (size_t k = 0; k < n; k++) {
        float *vector = vectors + k * width;
        for (size_t i = 0; i < passages[k].whole.n; i++) {
            uint32_t id = passages[k].whole.ids[i];
            const float *row = encoder->embedding.tables[TABLE_IDS] + id * width;
            float weight = (float)(COMMON_SHARE / (COMMON_SHARE + counts[id] / total));
            for (size_t d = 0; d < width; d++)
                vector[d] += weight * row[d];
        }
        make_unit(vector, width);
        for (size_t d = 0; d < width; d++)
            mean[d] += vector[d] / (float)n;
    }
    for (float *vector = vectors; vector < vectors + n * width; vector += width) {
        for (size_t d = 0; d < width; d++)
            vector[d] -= mean[d];
        make_unit(vector, width);
    }
    free(counts);
    return true;
}

/* Overlap weights (Li et al. 2018): a passage counts by the other class's share of its topic. */
static void reweigh(weighted_passage *passages, const uint32_t *topics, size_t n)
{
    double totals[2] = {}, in_topic[MOST_TOPICS][2] = {};
    for (size_t i = 0; i < n; i++)
        totals[passages[i].whole.machine] += passages[i].weight;
    for (size_t i = 0; i < n; i++) {
        bool machine = passages[i].whole.machine;
        in_topic[topics[i]][machine] += passages[i].weight / totals[machine];
    }
    for (size_t i = 0; i < n; i++) {
        const double *shares = in_topic[topics[i]];
        double of_other = shares[!passages[i].whole.machine] / (shares[0] + shares[1]);
        passages[i].weight *= fmax(of_other, LEAST_KEPT);
    }
}

bool balance_topics(weighted_passage *passages, size_t n, const transformer *encoder, uint64_t seed)
{
    size_t width = encoder->config.width, n_topics = MIN(n / PASSAGES_PER_TOPIC + 1, MOST_TOPICS);
    float *vectors = calloc((n + n_topics) * width, sizeof *vectors);
    uint32_t *topics = calloc(n, sizeof *topics);
    bool ok = vectors && topics && embed_passages(vectors, passages, n, encoder) &&
              kmeans(vectors + n * width, topics, vectors, nullptr, n, width, n_topics,
                     &(clustering){.seed = seed});
    if (ok)
        reweigh(passages, topics, n);
    free(vectors);
    free(topics);
    return ok;
}
