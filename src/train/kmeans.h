/* Spherical k-means: clusters unit vectors by their cosines. */
#ifndef HLD_TRAIN_KMEANS_H
#define HLD_TRAIN_KMEANS_H

#include <stddef.h>
#include <stdint.h>

/* Leaves a zero vector as it is. */
void make_unit(float *vector, size_t dimensions);

/* A zeroed one compares every vector with every centroid in plain loops. */
typedef struct {
    uint64_t seed;

    /* Moves the centroids by a random half of the vectors, until the last iterations. In a small
     * cluster each vector holds its own centroid near it, and this lets it go to a better one. */
    bool shaken;

    /* Unless null, a faster way to set each vector's cluster to its nearest centroid. */
    bool (*assign)(void *context, uint32_t *clusters, const float *centroids);
    void *context;
} clustering;

/* Without `weights`, all count alike. False when out of memory. centroids: [k][dimensions],
 * clusters and weights: [n], vectors: [n][dimensions] */
bool kmeans(float *centroids, uint32_t *clusters, const float *vectors, const float *weights,
            size_t n, size_t dimensions, size_t k, const clustering *how);

#endif
