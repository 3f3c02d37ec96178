#include "levels/findings.h"

#include "base/error.h"

static hld_status open_finding(void *state, const model_file *file, const char *part,
                               const kernel_set *, hld_error *err)
{
    double number;
    TRY(model_file_setting(&number, file, part, "finding", 0, MAX_FINDINGS - 1, err));
    *(size_t *)state = (size_t)number;
    return HLD_OK;
}

static double score_finding(const void *state, double *evidence, passage *p)
{
    const finding *f = &p->findings[*(const size_t *)state];
    for (size_t i = 0; evidence && i < p->n; i++)
        evidence[i] = f->evidence ? f->evidence[i] : 0;
    if (evidence)
        level_evidence_to(evidence, p->n, f->score);
    return f->score;
}

static double attention_of(const void *state, const passage *p)
{
    return p->findings[*(const size_t *)state].attention;
}

const level_kind finding_level = {.name = "finding",
                                  .state_size = sizeof(size_t),
                                  .open = open_finding,
                                  .score = score_finding,
                                  .attention = attention_of};

const level_kind plain_finding_level = {.name = "plain-finding",
                                        .state_size = sizeof(size_t),
                                        .open = open_finding,
                                        .score = score_finding};
