/* Runs a target under libFuzzer, for HLD_FUZZ_SECONDS of processor time if that is set. Paths on
 * the command line must be absolute. */
#include <signal.h>
#include <time.h>

#include "fuzz/fuzz.h"

HLD_API int LLVMFuzzerInitialize(const int *, char ***);
HLD_API int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes);

/* libFuzzer's own limit is on the wall clock, which says little on a busy machine. It takes this
 * signal as a request to print its figures and exit. */
static void stop_after(time_t seconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    require(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    require(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, nullptr) ==
            0);
}

int LLVMFuzzerInitialize(const int *, char ***)
{
    const char *seconds = getenv("HLD_FUZZ_SECONDS");
    if (seconds)
        stop_after(strtol(seconds, nullptr, 10));
    enter_scratch_folder();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    fuzz((slice){(const char *)bytes, n_bytes});
    return 0;
}
