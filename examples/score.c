/* Scores its argument.  cc score.c $(pkg-config --cflags --libs hld) */
#include <stdio.h>
#include <string.h>

#include <hld.h>

int main(int argc, char **argv)
{
    const char *text = argc > 1 ? argv[1] : "";
    hld_error err;
    hld_model *model = NULL;
    hld_scorer *scorer = NULL;
    const hld_result *result = NULL;

    if (hld_model_open(NULL, NULL, &model, &err) || hld_scorer_new(model, NULL, &scorer, &err) ||
        hld_score(scorer, text, strlen(text), &result, &err))
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%s %.17g\n", hld_verdict_name(result->verdict), result->score);
    int failed = result == NULL;
    hld_scorer_free(scorer);
    hld_model_close(model);
    return failed;
}
