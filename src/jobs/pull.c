#include "base/error.h"
#include "detect/shipped.h"
#include "jobs/job.h"

hld_status hld_pull(hld_job *caller, hld_error *err)
{
    const void *pull;
    TRY(pretrained_export(&pull, "hld_pretrained_pull", err));
    return job_run(*(const job_function *)pull, WRITES_RESULTS, nullptr, caller, err);
}
