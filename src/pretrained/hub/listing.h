/* Asks the hub which of the files that hld reads a model has, and their digests. */
#ifndef HLD_PRETRAINED_HUB_LISTING_H
#define HLD_PRETRAINED_HUB_LISTING_H

#include "pretrained/hub/client.h"
#include "pretrained/hub/layout.h"

#define SHA256_DIGITS 64

typedef struct {
    const char *name; /* One of hld's own strings, so no name from the hub reaches the disk. */
    size_t size;
    char digest[SHA256_DIGITS + 1]; /* SHA-256 for a large file, otherwise Git's SHA-1. */
} hub_file;

typedef struct {
    char commit[COMMIT_DIGITS + 1];
    ARRAY(hub_file) files;
} hub_listing;

/* Fills a zeroed listing, whose files the caller frees. Refuses a model that hld cannot read.
 * The configuration comes last, so that a model whose pull was cut short cannot be opened. */
hld_status hub_list(hub_listing *out, hub_client *client, const hub_name *name, hld_error *err);

#endif
