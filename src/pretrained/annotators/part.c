#include "pretrained/annotators/part.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/hub/locate.h"
#include "text/ascii.h"

#define DIGEST_SIZE sizeof "0123456789abcdef"

/* Raise it when a part's results change in any way. */
#define CACHE_VERSION 2

/* A folder's absolute path, or a hub name with the commit that it now stands for. */
static hld_status pin_source(buffer *pinned, const char *source, hld_error *err)
{
    char absolute[PATH_MAX];
    buffer folder = {};
    hld_status status = hub_locate(&folder, source, err);
    if (status == HLD_OK && realpath(source, absolute))
        buffer_printf(pinned, "%s", absolute);
    else if (status == HLD_OK)
        buffer_printf(pinned, "%.*s@%s", (int)strcspn(source, "@"), source,
                      strrchr(buffer_string(&folder), '/') + 1);
    buffer_free(&folder);
    return pinned->failed ? fail_memory(err) : status;
}

hld_status part_record_source(model_writer *writer, const char *name, const char *source,
                              const char *precision, hld_error *err)
{
    matrix_precision unused;
    buffer pinned = {};
    TRY(precision_from_name(&unused, precision, err));
    hld_status status = pin_source(&pinned, source, err);
    model_writer_add_text(writer, name, "source", buffer_string(&pinned));
    model_writer_add_text(writer, name, "precision", precision);
    buffer_free(&pinned);
    return status;
}

static const char *spell_digest(char out[DIGEST_SIZE], uint64_t digest)
{
    snprintf(out, DIGEST_SIZE, "%016" PRIx64, digest);
    return out;
}

void parts_record_digests(model_writer *writer, const annotator_chain *chain)
{
    for (size_t i = 0; i < chain->n; i++) {
        const pretrained_part *part =
            chain->at[i].kind->annotate_text ? chain->at[i].state : nullptr;
        for (char digest[DIGEST_SIZE]; part && part->name; part = part->next) {
            model_writer_drop(writer, part->name, "digest");
            model_writer_add_text(writer, part->name, "digest", spell_digest(digest, part->digest));
        }
    }
}

hld_status part_find(pretrained_part *part, const model_file *file, const char *name,
                     const char *moved_to, const hld_options *options, hld_error *err)
{
    const char *source, *precision;
    part->name = name;
    TRY(model_file_text(&source, file, name, "source", err));
    TRY(model_file_text(&precision, file, name, "precision", err));
    if (precision_from_name(&part->precision, precision, nullptr) != HLD_OK)
        return fail_damaged(err, file, name, "precision");
    if (!moved_to && *source == '/' && access(source, F_OK) != 0)
        return fail(err, HLD_ERR_IO, "%s needs %s, which is missing; name its folder with --%s",
                    file->path, source, name);
    part->cache = disk_cache_open((uint64_t)(options->cache_size * 1e9));
    return hub_locate(&part->folder, moved_to ? moved_to : source, err);
}

/* Only a model that is still being trained has no digest. */
hld_status part_accept(pretrained_part *part, uint64_t digest, const model_file *file,
                       hld_error *err)
{
    const char *wanted, *source;
    char found[DIGEST_SIZE];
    part->digest = digest;
    if (model_file_text(&wanted, file, part->name, "digest", nullptr) != HLD_OK ||
        strcmp(wanted, spell_digest(found, digest)) == 0)
        return HLD_OK;
    TRY(model_file_text(&source, file, part->name, "source", err));
    return fail(err, HLD_ERR_MODEL,
                "%s is not the %s that %s was trained with; name that copy of %s with --%s, or "
                "train again",
                buffer_string(&part->folder), part->name, file->path, source, part->name);
}

cache_key part_cache_key(const pretrained_part *part, const char *what, slice input)
{
    if (!part->cache)
        return (cache_key){};
    const uint64_t recipe[] = {CACHE_VERSION, hash_bytes(what, strlen(what)), part->digest,
                               part->next ? part->next->digest : 0,
                               (uint64_t)precision_variant(part->precision)};
    return cache_key_of((slice){(const char *)recipe, sizeof recipe}, input);
}

void part_close(pretrained_part *part)
{
    disk_cache_close(part->cache);
    buffer_free(&part->folder);
}

/* Marks of emphasis alone do not part a word from its punctuation. */
static bool follows_space(const passage *p, size_t i)
{
    const token *t = &p->tokens[i];
    if (p->by_characters)
        return t[-1].flags & t->flags & TOKEN_WORD && is_ascii(p->text[t[-1].start]) &&
               is_ascii(p->text[t->start]);
    for (uint32_t at = t[-1].end; at < t->start; at++)
        if ((unsigned char)p->text[at] <= ' ')
            return true;
    return t[-1].end < t->start && t[-1].flags & t->flags & TOKEN_WORD;
}

/* As in "this , that", which some corpora have in one class only; but not as in "and .NET". */
static bool is_loose_stop(const passage *p, size_t i)
{
    slice mark = token_text(p->text, p->tokens[i]);
    return mark.n == 1 && *mark.at && strchr(",.;:!?", *mark.at) &&
           (i + 1 == p->n || follows_space(p, i + 1));
}

hld_status plain_text_of(plain_text *out, const passage *p, hld_error *err)
{
    out->bytes.n = 0;
    out->bytes.failed = false;
    for (size_t i = 0; i < p->n; i++) {
        slice word = token_text(p->text, p->tokens[i]);
        if (i > 0 && follows_space(p, i) && !(out->closes_up && is_loose_stop(p, i)))
            buffer_putc(&out->bytes, ' ');
        out->starts[i] = (uint32_t)out->bytes.n;
        buffer_add(&out->bytes, word.at, word.n);
    }
    out->starts[p->n] = UINT32_MAX;
    return out->bytes.failed ? fail_memory(err) : HLD_OK;
}
