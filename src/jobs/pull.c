/* hld pull. An input that is one of hld's own models stands for its pretrained parts. */
#include <string.h>

#include "base/error.h"
#include "detect/shipped.h"
#include "jobs/job.h"

typedef ARRAY(char *) name_list;

static hld_status add_name(name_list *names, const char *name, hld_error *err)
{
    if (!array_reserve(names, names->n + 1) || !(names->at[names->n] = strdup(name)))
        return fail_memory(err);
    names->n++;
    return HLD_OK;
}

/* A part that came from a folder has nothing to fetch. */
static hld_status add_parts(name_list *names, const char *model, hld_error *err)
{
    model_file file;
    TRY(open_named_model(&file, model, false, err));
    hld_status status = HLD_OK;
    for (size_t i = 0; status == HLD_OK && i < file.n_sections; i++) {
        section s = model_file_section(&file, i);
        const char *field = strchr(s.name, '.');
        if (s.type == SECTION_TEXT && field && strcmp(field, ".source") == 0 &&
            *(const char *)s.items != '/')
            status = add_name(names, s.items, err);
    }
    model_file_close(&file);
    return status;
}

hld_status hld_pull(hld_job *caller, hld_error *err)
{
    const void *pull;
    name_list names = {};
    hld_status status = pretrained_export(&pull, "hld_pretrained_pull", err);
    for (size_t i = 0; status == HLD_OK && i < caller->n_inputs; i++) {
        const char *input = caller->inputs[i];
        status = is_shipped_model(input) || is_model_file(input) ? add_parts(&names, input, err)
                                                                 : add_name(&names, input, err);
    }
    hld_job of_parts = *caller;
    of_parts.inputs = (const char *const *)names.at;
    of_parts.n_inputs = names.n;
    if (status == HLD_OK)
        status = job_run(*(const job_function *)pull, WRITES_RESULTS, nullptr, &of_parts, err);
    caller->unreadable = of_parts.unreadable;
    while (names.n > 0)
        free(names.at[--names.n]);
    free(names.at);
    return status;
}
