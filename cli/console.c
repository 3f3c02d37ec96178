#include "console.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define SECONDS_BETWEEN_DRAWS 0.2

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void console_clear_bar(console *c)
{
    if (c->bar_visible)
        fputs("\r\x1b[K", stderr);
    c->bar_visible = false;
}

static int write_results(void *context, const char *bytes, size_t len)
{
    console *c = context;
    if (c->output_is_terminal)
        console_clear_bar(c);
    if (fwrite(bytes, 1, len, stdout) != len)
        c->write_errno = errno;
    return c->write_errno;
}

static int draw_bar(void *context, const hld_progress *progress)
{
    console *c = context;
    double time = now();
    /* A stage with nothing to count reports once, at its start. */
    if (time < c->next_draw && progress->done + progress->total > 0)
        return 0;
    c->next_draw = time + SECONDS_BETWEEN_DRAWS;
    c->bar_visible = true;
    fprintf(stderr, "\r\x1b[K%s", progress->stage);
    if (progress->total > 0) {
        double done = (double)progress->done / (double)progress->total;
        int filled = done < 1 ? (int)(done * BAR_WIDTH) : BAR_WIDTH;
        fprintf(stderr, " [%-*.*s] %3.0f%%", BAR_WIDTH, filled,
                "========================", done < 1 ? 100 * done : 100);
    }
    if (progress->documents > 0)
        fprintf(stderr, "  %" PRIu64 " texts", progress->documents);
    return 0;
}

static void print_note(void *context, const char *message)
{
    console_clear_bar(context);
    fprintf(stderr, "hld: %s\n", message);
}

hld_sink console_open(console *c, bool quiet)
{
    *c = (console){.output_is_terminal = isatty(STDOUT_FILENO),
                   .next_draw = now() + SECONDS_BETWEEN_DRAWS};
    /* Results come a batch at a time, and whoever reads the pipe should have each at once. */
    setvbuf(stdout, nullptr, _IONBF, 0);
    return (hld_sink){.write = write_results,
                      .progress = !quiet && isatty(STDERR_FILENO) ? draw_bar : nullptr,
                      .note = quiet ? nullptr : print_note,
                      .fault = print_note,
                      .context = c};
}
