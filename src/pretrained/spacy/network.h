/* A network as Thinc, spaCy's library of layers, saves it: a list of named nodes, each with its
 * settings and tensors. */
#ifndef HLD_PRETRAINED_SPACY_NETWORK_H
#define HLD_PRETRAINED_SPACY_NETWORK_H

#include "pretrained/spacy/folder.h"

typedef struct {
    spacy_folder *folder;
    packed nodes, settings, tensors;
} network;

/* The `nth` node of a name. */
typedef struct {
    const char *name;
    size_t nth;
} layer_name;

/* Refuses a network with any layer not in `known`, which ends with null. */
hld_status network_read(network *net, spacy_folder *f, const char *file, const char *const *known);

size_t network_count(const network *net, const char *name);

/* Null where there is none. */
packed network_setting(const network *net, layer_name layer, const char *name);

/* The rows of zeros that the network puts around a text. */
size_t network_padding(const network *net);

/* Finite floats, which last until the folder's next file. A 0 in `shape` takes the size from the
 * file, and any other size must match. */
hld_status network_tensor(float **out, size_t *shape, size_t rank, const network *net,
                          layer_name layer, const char *name);

/* [n_groups][n_units][n_pieces][row] becomes [n_groups][n_pieces][n_units][row], so that a maxout
 * compares whole vectors. `*values` moves to other memory of the folder's. */
hld_status separate_pieces(float **values, spacy_folder *f, size_t n_groups, size_t n_units,
                           size_t n_pieces, size_t row);

#endif
