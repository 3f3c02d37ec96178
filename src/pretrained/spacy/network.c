#include "pretrained/spacy/network.h"

#include <math.h>
#include <string.h>

#define MAX_NODES 4096

static slice node_name(const network *net, size_t node)
{
    return packed_bytes(packed_member(packed_item(net->nodes, node), "name"));
}

/* Such as "maxout>>layernorm" or "residual(...)": its parts are nodes too. */
static bool is_composite(slice name)
{
    return memchr(name.at, '>', name.n) || memchr(name.at, '(', name.n);
}

static bool is_known(slice name, const char *const *known)
{
    while (*known && !slice_is(name, *known))
        known++;
    return *known != nullptr;
}

hld_status network_read(network *net, spacy_folder *f, const char *file, const char *const *known)
{
    packed root = nullptr;
    TRY(folder_read_packed(&root, f, file));
    *net = (network){f, packed_member(root, "nodes"), packed_member(root, "attrs"),
                     packed_member(root, "params")};
    size_t n_nodes = packed_length(net->nodes);
    if (n_nodes == 0 || n_nodes > MAX_NODES)
        return fail_damaged(f, "it does not list a network's layers");
    for (size_t i = 0; i < n_nodes; i++) {
        slice name = node_name(net, i);
        if (name.n == 0)
            return fail_damaged(f, "a layer has no name");
        if (!is_composite(name) && !is_known(name, known))
            return fail_unsupported(f, "it has a layer '%.*s'", QUOTED(name));
    }
    return HLD_OK;
}

size_t network_count(const network *net, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < packed_length(net->nodes); i++)
        count += slice_is(node_name(net, i), name);
    return count;
}

/* SIZE_MAX where there is none. */
static size_t find_node(const network *net, layer_name layer)
{
    for (size_t i = 0; i < packed_length(net->nodes); i++) {
        if (slice_is(node_name(net, i), layer.name) && layer.nth-- == 0)
            return i;
    }
    return SIZE_MAX;
}

static packed node_setting(const network *net, size_t node, const char *name)
{
    packed setting = packed_member(packed_item(net->settings, node), name);
    return folder_unpack(net->folder, packed_bytes(setting));
}

packed network_setting(const network *net, layer_name layer, const char *name)
{
    return node_setting(net, find_node(net, layer), name);
}

size_t network_padding(const network *net)
{
    size_t most = 0;
    for (size_t i = 0; i < packed_length(net->nodes); i++) {
        size_t rows = packed_integer(node_setting(net, i, "pad"), 0);
        most = MAX(most, rows);
    }
    return most;
}

/* Whether `sizes` agrees with `shape`, and with `n_floats` in all. */
static bool take_shape(size_t *shape, size_t rank, packed sizes, size_t n_floats)
{
    for (size_t i = 0; i < rank; i++) {
        size_t size = packed_integer(packed_item(sizes, i), 0);
        if (size == 0 || n_floats % size != 0 || (shape[i] != 0 && shape[i] != size))
            return false;
        shape[i] = size;
        n_floats /= size;
    }
    return packed_length(sizes) == rank && n_floats == 1;
}

hld_status network_tensor(float **out, size_t *shape, size_t rank, const network *net,
                          layer_name layer, const char *name)
{
    spacy_folder *f = net->folder;
    packed tensor = packed_member(packed_item(net->tensors, find_node(net, layer)), name);
    slice data = packed_bytes(packed_member(tensor, "data"));
    size_t n = data.n / sizeof(float);
    if (n == 0)
        return fail_damaged(f, "it lacks the tensor %s of a layer '%s'", name, layer.name);
    if (!slice_is(packed_bytes(packed_member(tensor, "type")), "<f4"))
        return fail_unsupported(f, "its weights are not 32-bit floats");
    if (data.n % sizeof(float) != 0 || !take_shape(shape, rank, packed_member(tensor, "shape"), n))
        return fail_damaged(f, "the tensor %s of a layer '%s' has the wrong shape", name,
                            layer.name);
    float *values = *out = folder_floats(f, n);
    if (!values)
        return fail_memory(f->err);
    memcpy(values, data.at, data.n);
    int finite = 1;
    for (size_t i = 0; i < n; i++)
        finite &= fabsf(values[i]) < INFINITY;
    return finite ? HLD_OK : fail_damaged(f, "a weight is not a finite number");
}

hld_status separate_pieces(float **values, spacy_folder *f, size_t n_groups, size_t n_units,
                           size_t n_pieces, size_t row)
{
    const float *from = *values;
    float *to = *values = folder_floats(f, n_groups * n_units * n_pieces * row);
    if (!to)
        return fail_memory(f->err);
    for (size_t group = 0; group < n_groups; group++) {
        for (size_t piece = 0; piece < n_pieces; piece++) {
            for (size_t unit = 0; unit < n_units; unit++, to += row)
                memcpy(to, from + ((group * n_units + unit) * n_pieces + piece) * row,
                       row * sizeof *to);
        }
    }
    return HLD_OK;
}
