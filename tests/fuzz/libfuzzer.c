/* Runs a target under libFuzzer, for HLD_FUZZ_SECONDS of processor time if that is set. */
#include <signal.h>
#include <time.h>

#include "fuzz/bundle.h"

HLD_API int LLVMFuzzerInitialize(const int *, char ***arguments);
HLD_API int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes);
HLD_API size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t n_bytes, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t n_bytes, size_t room);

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

int LLVMFuzzerInitialize(const int *, char ***arguments)
{
    const char *seconds = getenv("HLD_FUZZ_SECONDS");
    if (seconds)
        stop_after(strtol(seconds, nullptr, 10));
    enter_scratch_folder(*arguments);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    fuzz((slice){(const char *)bytes, n_bytes});
    return 0;
}

/* Changes one entry of a bundle, or now and then all of it as one. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t n_bytes, size_t room, unsigned seed)
{
    const slice whole = {(const char *)bytes, n_bytes};
    entry chosen;
    size_t n_entries = 0;
    for (slice rest = whole; take_entry(&chosen, &rest);)
        n_entries++;
    if (n_entries == 0 || n_bytes > room || seed % 32 == 0)
        return LLVMFuzzerMutate(bytes, n_bytes, room);
    slice rest = whole;
    for (size_t i = 0; i <= seed / 32 % n_entries; i++)
        take_entry(&chosen, &rest);
    size_t start = (size_t)(chosen.bytes.at - whole.at), parked = room - rest.n;
    if (parked == start)
        return n_bytes;
    memmove(bytes + parked, rest.at, rest.n);
    size_t end = start + LLVMFuzzerMutate(bytes + start, chosen.bytes.n, parked - start);
    memmove(bytes + end, bytes + parked, rest.n);
    return end + rest.n;
}
