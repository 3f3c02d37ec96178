/* A model's weights in the safetensors format or in torch.save's, checked and then used where they
 * are mapped. */
#ifndef HLD_PRETRAINED_HUB_SAFETENSORS_H
#define HLD_PRETRAINED_HUB_SAFETENSORS_H

#include "pretrained/hub/part_file.h"

typedef struct safetensors safetensors; /* One thread at a time; share the floats freely. */

/* Opens the folder's model.safetensors, or else its pytorch_model.bin. */
hld_status safetensors_open(safetensors **out, const char *folder, hld_error *err);
void safetensors_close(safetensors *weights);

/* For part_file_digest, part_file_release and errors. */
const part_file *safetensors_file(const safetensors *weights);

bool safetensors_has(const safetensors *weights, const char *name);

/* A tensor of F32, F16 or BF16 as finite floats, which last until the file is closed. Aligned F32
 * is not copied. Refuses any shape but [rows][columns], or [rows] where `columns` is 0. */
hld_status safetensors_floats(const float **out, safetensors *weights, const char *name,
                              size_t rows, size_t columns, hld_error *err);

/* Says that a tensor's floats will not be read again. */
void safetensors_forget(safetensors *weights, const float *values);

#endif
