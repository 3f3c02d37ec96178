/* probe_weights FOLDER [NAME ROWS COLUMNS]...: writes the floats of each tensor. */
#include <stdio.h>

#include "pretrained/hub/safetensors.h"

int main(int argc, char **argv)
{
    hld_error err = {.message = "usage: probe_weights FOLDER [NAME ROWS COLUMNS]..."};
    safetensors *weights = nullptr;
    bool failed = argc % 3 != 2 || safetensors_open(&weights, argv[1], &err);
    for (int i = 2; !failed && i < argc; i += 3) {
        const float *values;
        size_t rows = strtoul(argv[i + 1], nullptr, 10),
               columns = strtoul(argv[i + 2], nullptr, 10);
        failed = safetensors_floats(&values, weights, argv[i], rows, columns, &err);
        if (!failed)
            fwrite(values, sizeof *values, rows * MAX(columns, 1), stdout);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    safetensors_close(weights);
    return failed;
}
