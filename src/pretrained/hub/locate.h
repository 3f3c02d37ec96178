/* Finds pretrained models: in a folder that the user names, or in the Hugging Face cache. */
#ifndef HLD_PRETRAINED_HUB_LOCATE_H
#define HLD_PRETRAINED_HUB_LOCATE_H

#include "pretrained/hub/layout.h"

/* Replaces the contents of `folder` with the model's folder, terminated. Takes a folder, or else a
 * hub name such as "spacy/en_core_web_sm", perhaps with "@revision". Never uses the network. */
hld_status hub_locate(buffer *folder, const char *name_or_folder, hld_error *err);

/* The same for a hub name alone. False where the cache lacks it. */
bool hub_find_snapshot(buffer *folder, const hub_name *name);

#endif
