#include "pretrained/hub/pull.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "pretrained/hub/digest.h"
#include "pretrained/hub/listing.h"
#include "pretrained/hub/locate.h"
#include "pretrained/hub/part_file.h"

#define LOCK_POLL_MILLISECONDS 50
#define LONGEST_PATH_IN_CACHE 512

typedef struct {
    job *j;
    hub_client *client; /* Null when offline. */
    const char *cache;
    hub_name name;
    hub_listing listing;
    hld_progress progress; /* In bytes. */
} pull;

static hld_status tick(void *context, hld_error *err)
{
    pull *p = context;
    return job_progress(p->j, p->progress, err);
}

static void tell_of_wait(void *context, unsigned seconds)
{
    pull *p = context;
    job_note(p->j, "waiting %u s, as the hub asks", seconds);
}

/* Git hashes a small file behind a header of its own. */
static digester *start_digest(const hub_file *file)
{
    if (strlen(file->digest) == SHA256_DIGITS)
        return digest_start(DIGEST_SHA256);
    char header[32];
    digester *d = digest_start(DIGEST_SHA1);
    digest_add(
        d, (slice){header, (size_t)snprintf(header, sizeof header, "blob %zu", file->size) + 1});
    return d;
}

static bool finish_matches(digester *d, const hub_file *file)
{
    uint8_t digest[MAX_DIGEST_BYTES];
    char digits[2 * MAX_DIGEST_BYTES + 1];
    write_hexadecimal(digits, digest, digest_finish(digest, d));
    return strcmp(digits, file->digest) == 0;
}

static bool is_intact(const char *path, const hub_file *file)
{
    part_file held;
    bool intact =
        part_file_open(&held, path, nullptr, nullptr) == HLD_OK && held.bytes.n == file->size;
    if (intact) {
        digester *d = start_digest(file);
        digest_add(d, held.bytes);
        intact = finish_matches(d, file);
    }
    part_file_close(&held);
    return intact;
}

typedef struct {
    pull *p;
    const hub_file *file;
    output_file *output;
    digester *digest;
    size_t n_bytes;
} download;

static hld_status fail_download(const hub_file *file, hld_error *err)
{
    return fail(err, HLD_ERR_IO,
                "%s does not match the hub's size and digest, and was not kept; try again",
                file->name);
}

static hld_status receive(void *context, slice bytes, hld_error *err)
{
    download *d = context;
    if (bytes.n > d->file->size - d->n_bytes)
        return fail_download(d->file, err);
    d->n_bytes += bytes.n;
    d->p->progress.done += bytes.n;
    digest_add(d->digest, bytes);
    return output_file_write(d->output, bytes, err);
}

static hld_status fetch_blob(pull *p, const char *blob, const hub_file *file, hld_error *err)
{
    char path[LONGEST_PATH_IN_CACHE];
    snprintf(path, sizeof path, "/%s/resolve/%s/%s", p->name.id, p->listing.commit, file->name);
    if (unlink(blob) == 0)
        job_note(p->j, "%s of %s is damaged; fetching it again", file->name, p->name.id);
    download d = {.p = p, .file = file};
    TRY(output_file_open(&d.output, blob, err));
    d.digest = start_digest(file);
    hld_status status = hub_fetch(p->client, &(hub_download){path, file->size, receive, &d}, err);
    if (!finish_matches(d.digest, file) && status == HLD_OK)
        status = fail_download(file, err);
    if (status == HLD_OK)
        status = output_file_commit(d.output, err);
    output_file_close(d.output);
    return status;
}

static hld_status write_whole(const char *path, slice bytes, hld_error *err)
{
    output_file *file;
    TRY(output_file_open(&file, path, err));
    hld_status status = output_file_write(file, bytes, err);
    if (status == HLD_OK)
        status = output_file_commit(file, err);
    output_file_close(file);
    return status;
}

static hld_status copy_blob(const char *place, const char *blob, hld_error *err)
{
    part_file held;
    hld_status status = part_file_open(&held, blob, nullptr, err);
    if (status == HLD_OK)
        status = write_whole(place, held.bytes, err);
    part_file_close(&held);
    return status;
}

/* On a file system without links a new blob itself moves, as it does for the hub's own clients. An
 * old one may be another snapshot's too. */
static hld_status place_file(pull *p, const char *place, const char *blob, const hub_file *file,
                             hld_error *err)
{
    bool is_new = !is_intact(blob, file);
    if (is_new)
        TRY(fetch_blob(p, blob, file, err));
    char target[LONGEST_PATH_IN_CACHE];
    snprintf(target, sizeof target, "../../%sblobs/%s", strchr(file->name, '/') ? "../" : "",
             file->digest);
    unlink(place);
    if (symlink(target, place) == 0)
        return HLD_OK;
    bool lacks_links = errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS;
    if (lacks_links && !is_new)
        return copy_blob(place, blob, err);
    return lacks_links && rename(blob, place) == 0 ? HLD_OK : fail_system(err, place, errno);
}

static hld_status prepare_folders(const char *path, hld_error *err)
{
    if (make_parents(path, 0777))
        return HLD_OK;
    return fail_system(err, "cannot write to the cache, which HF_HUB_CACHE can move", errno);
}

/* The lock only saves a second download, so a file system that has none will do. */
static hld_status wait_for_lock(pull *p, int lock, const hub_file *file, hld_error *err)
{
    for (bool told = false; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         told = true) {
        if (!told)
            job_note(p->j, "waiting for another program that is fetching %s", file->name);
        TRY(hub_pause(p->client, LOCK_POLL_MILLISECONDS, err));
    }
    return HLD_OK;
}

static hld_status pull_file(pull *p, const hub_file *file, hld_error *err)
{
    char place[PATH_MAX], blob[PATH_MAX], lock_path[PATH_MAX];
    const char *model = p->name.folder;
    snprintf(place, sizeof place, "%s/%s/snapshots/%s/%s", p->cache, model, p->listing.commit,
             file->name);
    snprintf(blob, sizeof blob, "%s/%s/blobs/%s", p->cache, model, file->digest);
    snprintf(lock_path, sizeof lock_path, "%s/.locks/%s/%s.lock", p->cache, model, file->digest);
    if (is_intact(place, file))
        return HLD_OK;
    TRY(prepare_folders(place, err));
    TRY(prepare_folders(blob, err));
    TRY(prepare_folders(lock_path, err));
    int lock = open(lock_path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0664);
    if (lock < 0)
        return fail_system(err, lock_path, errno);
    hld_status status = wait_for_lock(p, lock, file, err);
    if (status == HLD_OK && !is_intact(place, file))
        status = place_file(p, place, blob, file, err);
    close(lock);
    return status;
}

/* Last of all, so that a name leads to the old snapshot until the new one is whole. */
static hld_status write_ref(const pull *p, hld_error *err)
{
    char path[PATH_MAX], known[COMMIT_DIGITS + 1];
    size_t length = (size_t)snprintf(path, sizeof path, "%s/%s", p->cache, p->name.folder);
    bool named = read_ref(known, slice_of(path), p->name.revision);
    if (strcmp(named ? known : p->name.revision, p->listing.commit) == 0)
        return HLD_OK;
    snprintf(path + length, sizeof path - length, "/refs/%s", p->name.revision);
    TRY(prepare_folders(path, err));
    return write_whole(path, slice_of(p->listing.commit), err);
}

static hld_status fetch(pull *p, hld_error *err)
{
    p->progress = (hld_progress){.stage = "fetching"};
    p->listing.files.n = 0;
    TRY(hub_list(&p->listing, p->client, &p->name, err));
    for (size_t i = 0; i < p->listing.files.n; i++)
        p->progress.total += p->listing.files.at[i].size;
    for (size_t i = 0; i < p->listing.files.n; i++) {
        uint64_t before = p->progress.done;
        TRY(pull_file(p, &p->listing.files.at[i], err));
        p->progress.done = before + p->listing.files.at[i].size;
        TRY(tick(p, err));
    }
    return write_ref(p, err);
}

static hld_status pull_one(pull *p, const char *name, hld_error *err)
{
    hub_name_parse(&p->name, name);
    hld_status status = p->client ? fetch(p, err) : HLD_OK;
    if (status == HLD_ERR_STOPPED || status == HLD_ERR_MEMORY)
        return status;
    buffer folder = {};
    if (status == HLD_OK && !hub_find_snapshot(&folder, &p->name))
        status = fail(err, HLD_ERR_INPUT, "it is not in the cache%s",
                      p->client ? "" : ", and HF_HUB_OFFLINE forbids fetching it; unset that");
    if (status == HLD_OK) {
        buffer_putc(&folder, '\n');
        return job_write_and_free(p->j, &folder, err);
    }
    buffer_free(&folder);
    job_fault(p->j, "cannot pull %s: %s", name, err->message);
    p->j->caller->unreadable++;
    return HLD_OK;
}

static hld_status start(pull *p, buffer *cache, hld_error *err)
{
    const hld_job *caller = p->j->caller;
    for (size_t i = 0; i < caller->n_inputs; i++)
        if (!hub_name_parse(&p->name, caller->inputs[i]))
            return fail(err, HLD_ERR_ARGUMENT,
                        "\"%.200s\" is not a hub name such as " EXAMPLE_ENCODER
                        "; a folder needs no pull",
                        caller->inputs[i]);
    if (!add_hub_cache(cache) || cache->failed || cache->n > PATH_MAX - LONGEST_PATH_IN_CACHE)
        return fail(err, HLD_ERR_IO, "there is no usable folder for the cache; set HF_HUB_CACHE");
    p->cache = buffer_string(cache);
    if (!hub_is_offline())
        return hub_client_open(&p->client, (hub_listener){tick, tell_of_wait, p}, err);
    job_note(p->j, "HF_HUB_OFFLINE is set, so nothing is fetched or checked");
    return HLD_OK;
}

hld_status pull_model(job *j, const hld_model *, hld_error *err)
{
    pull p = {.j = j};
    buffer cache = {};
    hld_status status = start(&p, &cache, err);
    for (size_t i = 0; status == HLD_OK && i < j->caller->n_inputs; i++)
        status = pull_one(&p, j->caller->inputs[i], err);
    hub_client_close(p.client);
    free(p.listing.files.at);
    buffer_free(&cache);
    return status;
}
