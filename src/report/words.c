#include "report/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "detect/model.h"

void add_grouped(buffer *out, uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    buffer_printf(out, "%" PRIu64, count / unit);
    for (; unit > 1; unit /= 1000)
        buffer_printf(out, ",%03" PRIu64, count % unit / (unit / 1000));
}

void add_counted(buffer *out, uint64_t count, const char *noun)
{
    add_grouped(out, count);
    buffer_printf(out, count == 1 ? " %s" : " %ss", noun);
}

void add_text_length(buffer *out, const hld_result *r)
{
    add_counted(out, r->words,
                r->model && r->model->annotators.by_characters ? "character" : "word");
}

void add_signed(buffer *out, double score)
{
    long tenths = lround(10 * fmin(fabs(score), 1e6));
    buffer_printf(out, "%s%ld.%ld",
                  tenths == 0 ? ""
                  : score < 0 ? "−"
                              : "+",
                  tenths / 10, tenths % 10);
}

void add_percentage(buffer *out, double share)
{
    long percent = lround(100 * share);
    buffer_printf(out, "%ld%%", share > 0 && share < 1 ? MIN(MAX(percent, 1), 99) : percent);
}

void add_rate(buffer *out, double rate)
{
    if (rate > 0.1) {
        add_percentage(out, rate);
        return;
    }
    double unit = pow(10, floor(log10(1 / rate)) - 1);
    buffer_puts(out, "1 in ");
    add_grouped(out, (uint64_t)llround(round(1 / rate / unit) * unit));
}

const char *verdict_label(hld_verdict verdict)
{
    static const char *const labels[] = {[HLD_CANNOT_ASSESS] = "Not assessed",
                                         [HLD_NO_EVIDENCE] = "Not flagged",
                                         [HLD_MIXED] = "Flagged in part",
                                         [HLD_MACHINE] = "Flagged"};
    return labels[verdict];
}

const char *level_label(const char *name)
{
    static const char *const labels[][2] = {{"word", "Word choice"},
                                            {"pos", "Grammar"},
                                            {"dep", "Sentence structure"},
                                            {"semantic", "Meaning"},
                                            {"encoder", "Phrasing in context"},
                                            {"syntactic", "Syntax"},
                                            {"statistical", "Predictability"}};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(name, labels[i][0]) == 0)
            return labels[i][1];
    return name;
}
