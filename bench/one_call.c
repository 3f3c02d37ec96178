/* one_call TEXT COUNT: the processor's seconds for one warm call of hld_score. For binding.py. */
#include <hld.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    hld_model *model = nullptr;
    hld_scorer *scorer = nullptr;
    const hld_result *result = nullptr;
    hld_error err;
    size_t len = strlen(argv[1]);
    long count = strtol(argv[2], nullptr, 10);
    int failed = hld_model_open(nullptr, nullptr, &model, &err) ||
                 hld_scorer_new(model, nullptr, &scorer, &err) ||
                 hld_score(scorer, argv[1], len, &result, &err);
    clock_t start = clock();
    for (long i = 0; !failed && i < count; i++)
        failed = hld_score(scorer, argv[1], len, &result, &err) != HLD_OK;
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / (double)count);
    hld_scorer_free(scorer);
    hld_model_close(model);
    return failed;
}
