/* c_api JOB [OPTION=VALUE...]: times the C library for the benchmarks.
 *
 * It opens the model once. Then it runs the job on each file that a line of standard input names,
 * and prints the seconds. The job "score" calls hld_score on texts that each end in a NUL. */
#include <hld.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *job, *model_name;
    hld_options *options;
    hld_model *model;
    hld_scorer *scorer;
    hld_error err;
} bench;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int discard(void *, const char *, size_t)
{
    return 0;
}

/* Only the calls are timed, since a caller has its texts in memory. */
static hld_status score_texts(double *seconds, bench *b, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return HLD_ERR_IO;
    char *text = nullptr;
    size_t room = 0;
    hld_status status = HLD_OK;
    for (ssize_t n; status == HLD_OK && (n = getdelim(&text, &room, '\0', file)) > 0;) {
        const hld_result *result;
        double start = now();
        status = hld_score(b->scorer, text, (size_t)n - 1, &result, &b->err);
        *seconds += now() - start;
    }
    free(text);
    fclose(file);
    return status;
}

static hld_status run_job(double *seconds, bench *b, const char *path)
{
    hld_job job = {.inputs = &path, .n_inputs = 1, .options = b->options, .sink.write = discard};
    double start = now();
    hld_status status = strcmp(b->job, "detect") == 0    ? hld_detect(b->model, &job, &b->err)
                        : strcmp(b->job, "extract") == 0 ? hld_extract(&job, &b->err)
                        : strcmp(b->job, "eval") == 0    ? hld_evaluate(b->model, &job, &b->err)
                        : strcmp(b->job, "train") == 0   ? hld_train(&job, &b->err)
                                                         : HLD_ERR_ARGUMENT;
    *seconds = now() - start;
    return status == HLD_OK && job.unreadable ? HLD_ERR_INPUT : status;
}

static hld_status set_option(bench *b, char *setting)
{
    char *value = strchr(setting, '=');
    if (!value)
        return HLD_ERR_ARGUMENT;
    *value++ = '\0';
    if (strcmp(setting, "model") != 0)
        return hld_options_set(b->options, setting, value, &b->err);
    b->model_name = value;
    return HLD_OK;
}

int main(int argc, char **argv)
{
    bench b = {.job = argc > 1 ? argv[1] : "", .err.message = "a wrong call, or an unread input"};
    bool failed = hld_options_new(&b.options, &b.err);
    for (int i = 2; !failed && i < argc; i++)
        failed = set_option(&b, argv[i]);
    failed = failed || hld_model_open(b.model_name, b.options, &b.model, &b.err) ||
             hld_scorer_new(b.model, b.options, &b.scorer, &b.err);
    for (char path[4096]; !failed && fgets(path, sizeof path, stdin);) {
        path[strcspn(path, "\n")] = '\0';
        double seconds = 0;
        failed = (strcmp(b.job, "score") == 0 ? score_texts : run_job)(&seconds, &b, path);
        if (!failed)
            failed = printf("%.9f\n", seconds) < 0 || fflush(stdout) != 0;
    }
    if (failed)
        fprintf(stderr, "%s\n", b.err.message);
    hld_scorer_free(b.scorer);
    hld_model_close(b.model);
    hld_options_free(b.options);
    return failed;
}
