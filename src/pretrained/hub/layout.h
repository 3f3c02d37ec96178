/* Where things lie in the Hugging Face cache, which hld shares with the hub's own clients:
 *
 *     models--OWNER--NAME/refs/REVISION             the commit that a branch or tag was last at
 *     models--OWNER--NAME/blobs/DIGEST              a file's contents
 *     models--OWNER--NAME/snapshots/COMMIT/FILE     a link to its blob
 *     .locks/models--OWNER--NAME/DIGEST.lock        held while a blob is written
 */
#ifndef HLD_PRETRAINED_HUB_LAYOUT_H
#define HLD_PRETRAINED_HUB_LAYOUT_H

#include "base/array.h"
#include "hld.h"

#define MAX_HUB_WORD 96
#define COMMIT_DIGITS 40

typedef struct {
    char id[2 * MAX_HUB_WORD + 2]; /* "spacy/en_core_web_sm" */
    char revision[MAX_HUB_WORD + 1];
    char folder[2 * MAX_HUB_WORD + 16]; /* "models--spacy--en_core_web_sm" */
} hub_name;

/* False unless the text is "[OWNER/]NAME[@REVISION]". The result is safe in paths and URLs. */
bool hub_name_parse(hub_name *out, const char *text);

/* The commit that a branch or tag of a model's folder is at. commit: [COMMIT_DIGITS + 1] */
bool read_ref(char *commit, slice model_folder, const char *revision);

/* Appends the hub name of the snapshot that holds `path`. False for any other path. */
bool hub_name_of_path(buffer *out, const char *path);

/* Whether the text is so many hexadecimal digits, in lower case. */
bool is_digest(slice text, size_t n_digits);

/* A variable's value, or null where it is unset or empty. */
const char *environment(const char *name);

/* Each appends a path that the environment decides, and is false where nothing does. */
bool add_user_cache(buffer *out);
bool add_hub_cache(buffer *out);
bool add_token_path(buffer *out);

/* Makes the folders that lead to `path`, but not its last part. Sets errno where it fails. */
bool make_parents(const char *path, unsigned mode);

#endif
