/* A state dict as torch.save writes it, in its zip format or its older one. */
#ifndef HLD_PRETRAINED_HUB_TORCH_FILE_H
#define HLD_PRETRAINED_HUB_TORCH_FILE_H

#include "pretrained/hub/json.h"

/* Lists the tensors as the header of safetensors does, with offsets from the file's start. One
 * whose numbers are not side by side and in order has "strided", and no bytes. Free `*out` even
 * after a failure. */
hld_status torch_file_list(json_object **out, const part_file *file, hld_error *err);

#endif
