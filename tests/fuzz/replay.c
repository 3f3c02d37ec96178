/* Runs a target without libFuzzer: on no bytes, then on each file that is named. */
#include <stdio.h>
#include <sys/stat.h>

#include "fuzz/fuzz.h"

static void replay(const char *path)
{
    fprintf(stderr, "%s\n", path);
    struct stat info;
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &info) == 0 && info.st_size > 0);
    size_t size = (size_t)info.st_size;
    char *bytes = malloc(size);
    require(bytes && fread(bytes, size, 1, file) == 1);
    fclose(file);
    fuzz((slice){bytes, size});
    free(bytes);
}

int main(int argc, char **argv)
{
    enter_scratch_folder(argv);
    fuzz(slice_of(""));
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}
