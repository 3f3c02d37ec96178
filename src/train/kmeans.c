#include "train/kmeans.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"

#define ITERATIONS 15
#define SHAKEN_ITERATIONS 12
#define LANES 8

/* In separate lanes, which the compiler can vectorise without reordering a sum. */
static float dot_product(const float *a, const float *b, size_t dimensions)
{
    float lanes[LANES] = {}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= dimensions; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    for (; i < dimensions; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

void make_unit(float *vector, size_t dimensions)
{
    float length = sqrtf(dot_product(vector, vector, dimensions));
    for (size_t i = 0; length > 0 && i < dimensions; i++)
        vector[i] /= length;
}

static uint32_t nearest(const float *centroids, const float *vector, size_t dimensions, size_t k)
{
    uint32_t best = 0;
    float most = -INFINITY;
    for (uint32_t c = 0; c < k; c++) {
        float cosine = dot_product(centroids + c * dimensions, vector, dimensions);
        best = cosine > most ? c : best;
        most = MAX(cosine, most);
    }
    return best;
}

bool kmeans(float *centroids, uint32_t *clusters, const float *vectors, const float *weights,
            size_t n, size_t dimensions, size_t k, const clustering *how)
{
    bool *occupied = malloc(k * sizeof *occupied);
    if (!occupied)
        return false;
    uint64_t random = how->seed;
    bool ok = true;
    for (size_t iteration = 0; ok && iteration < ITERATIONS; iteration++) {
        memset(centroids, 0, k * dimensions * sizeof *centroids);
        memset(occupied, 0, k * sizeof *occupied);
        for (size_t i = 0; iteration > 0 && i < n; i++) {
            if (how->shaken && iteration < SHAKEN_ITERATIONS && random_below(&random, 2))
                continue;
            occupied[clusters[i]] = true;
            float weight = weights ? weights[i] : 1;
            for (size_t d = 0; d < dimensions; d++)
                centroids[clusters[i] * dimensions + d] += weight * vectors[i * dimensions + d];
        }
        /* An empty cluster, as all are at first, starts from a random vector. */
        for (size_t c = 0; c < k; c++) {
            float *centroid = centroids + c * dimensions;
            if (!occupied[c])
                memcpy(centroid, vectors + random_below(&random, n) * dimensions,
                       dimensions * sizeof *centroid);
            make_unit(centroid, dimensions);
        }
        if (how->assign)
            ok = how->assign(how->context, clusters, centroids);
        for (size_t i = 0; !how->assign && i < n; i++)
            clusters[i] = nearest(centroids, vectors + i * dimensions, dimensions, k);
    }
    free(occupied);
    return ok;
}
