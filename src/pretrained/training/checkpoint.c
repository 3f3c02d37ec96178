/* The file is a header; each set's values and two moments; and a hash of them all. */
#include "pretrained/training/checkpoint.h"

#include <errno.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/output_file.h"

#define MAGIC "hld checkpoint 1"
#define BLOCK_FLOATS ((size_t)1 << 18)

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint64_t run, n_steps_done;
} header;

/* One of the two files is open. */
typedef struct {
    const checkpoint *checkpoint;
    output_file *out;
    FILE *in;
    uint64_t hash;
    float *block;
} transfer;

static hld_status refuse(const checkpoint *c, const char *fault, hld_error *err)
{
    return fail(err, HLD_ERR_INPUT, "%s %s; move it away, or name another file with --checkpoint",
                c->path, fault);
}

static hld_status move_bytes(transfer *t, void *bytes, size_t n, hld_error *err)
{
    if (t->out)
        TRY(output_file_write(t->out, (slice){bytes, n}, err));
    else if (fread(bytes, 1, n, t->in) != n)
        return refuse(t->checkpoint, "is a checkpoint that is cut short", err);
    const uint64_t chain[] = {t->hash, hash_bytes(bytes, n)};
    t->hash = hash_bytes(chain, sizeof chain);
    return HLD_OK;
}

static hld_status move_floats(transfer *t, device *d, float *floats, size_t n, hld_error *err)
{
    for (size_t count; n > 0; n -= count, floats += count) {
        count = MIN(n, BLOCK_FLOATS);
        if (t->out)
            d->kind->copy(d, t->block, floats, count);
        TRY(move_bytes(t, t->block, count * sizeof *floats, err));
        if (t->in)
            d->kind->copy(d, floats, t->block, count);
    }
    return device_check(d, err);
}

static hld_status move_sets(transfer *t, hld_error *err)
{
    const checkpoint *c = t->checkpoint;
    if (!(t->block = malloc(BLOCK_FLOATS * sizeof *t->block)))
        return fail_memory(err);
    for (const parameter_set *s = c->sets; s < c->sets + c->n_sets; s++) {
        TRY(move_floats(t, s->device, s->state, s->n, err));
        TRY(move_floats(t, s->device, s->state + 2 * s->n, 2 * s->n, err));
    }
    uint64_t wanted = t->hash, found = wanted;
    TRY(move_bytes(t, &found, sizeof found, err));
    return found == wanted ? HLD_OK : refuse(c, "is a damaged checkpoint", err);
}

static hld_status save(transfer *t, size_t n_steps_done, hld_error *err)
{
    header h = {.run = t->checkpoint->run, .n_steps_done = n_steps_done};
    memcpy(h.magic, MAGIC, sizeof h.magic);
    TRY(output_file_open(&t->out, t->checkpoint->path, err));
    TRY(move_bytes(t, &h, sizeof h, err));
    TRY(move_sets(t, err));
    return output_file_commit(t->out, err);
}

hld_status checkpoint_save(const checkpoint *c, size_t n_steps_done, hld_error *err)
{
    transfer t = {.checkpoint = c};
    hld_status status = save(&t, n_steps_done, err);
    output_file_close(t.out);
    free(t.block);
    return status;
}

static hld_status load(size_t *n_steps_done, transfer *t, hld_error *err)
{
    header h;
    if (move_bytes(t, &h, sizeof h, nullptr) != HLD_OK ||
        memcmp(h.magic, MAGIC, sizeof h.magic) != 0)
        return refuse(t->checkpoint, "is not a checkpoint", err);
    if (h.run != t->checkpoint->run)
        return refuse(t->checkpoint, "is the checkpoint of a run with other texts or settings",
                      err);
    *n_steps_done = h.n_steps_done;
    return move_sets(t, err);
}

hld_status checkpoint_load(size_t *n_steps_done, const checkpoint *c, hld_error *err)
{
    transfer t = {.checkpoint = c, .in = fopen(c->path, "rbe")};
    *n_steps_done = 0;
    if (!t.in)
        return errno == ENOENT ? HLD_OK : fail_system(err, c->path, errno);
    hld_status status = load(n_steps_done, &t, err);
    fclose(t.in);
    free(t.block);
    return status;
}
