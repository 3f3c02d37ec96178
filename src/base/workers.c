#define _GNU_SOURCE /* sched_getaffinity */
#include "base/workers.h"

#include <pthread.h>
#include <sched.h>

#include "base/array.h"
#include "base/error.h"

#define SLOTS_PER_WORKER 4

size_t available_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return MIN((size_t)CPU_COUNT(&cores), MAX_WORKERS);
}

/* What all workers of one run share. `lock` guards everything below it. */
typedef struct crew {
    void (*loop)(struct crew *crew, size_t worker);
    pthread_mutex_t lock;
    pthread_cond_t changed;
    hld_error failure; /* The first one. */
} crew;

typedef struct {
    crew *crew;
    size_t index;
    pthread_t thread;
} worker;

static void *worker_main(void *argument)
{
    worker *self = argument;
    self->crew->loop(self->crew, self->index);
    return nullptr;
}

/* Where the system gives fewer threads than asked for, those that started do all the work. */
static hld_status crew_run(crew *c, size_t n_workers, hld_error *err)
{
    worker workers[MAX_WORKERS];
    pthread_mutex_init(&c->lock, nullptr);
    pthread_cond_init(&c->changed, nullptr);
    size_t started = 1;
    for (; started < MIN(n_workers, MAX_WORKERS); started++) {
        workers[started] = (worker){.crew = c, .index = started};
        if (pthread_create(&workers[started].thread, nullptr, worker_main, &workers[started]) != 0)
            break;
    }
    c->loop(c, 0);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, nullptr);
    pthread_cond_destroy(&c->changed);
    pthread_mutex_destroy(&c->lock);
    if (c->failure.code != HLD_OK && err)
        *err = c->failure;
    return c->failure.code;
}

/* Takes the lock back after a step that ran without it, and records how the step went. */
static void crew_rejoin(crew *c, hld_status status, const hld_error *err)
{
    pthread_mutex_lock(&c->lock);
    if (status != HLD_OK && c->failure.code == HLD_OK)
        set_error(&c->failure, status, "%s", err->message);
    pthread_cond_broadcast(&c->changed);
}

typedef struct {
    crew crew;
    const pipeline *steps;
    size_t n_slots;
    uint64_t n_read, n_written;
    bool reading, writing, ended;
    size_t weight, weights[MAX_WORKERS * SLOTS_PER_WORKER];
    bool finished[MAX_WORKERS * SLOTS_PER_WORKER];
} pipeline_state;

/* Whoever finishes the oldest batch writes it, and any finished ones behind it. */
static void write_finished(pipeline_state *p, hld_error *err)
{
    while (!p->writing && p->finished[p->n_written % p->n_slots] && !p->crew.failure.code) {
        size_t slot = p->n_written % p->n_slots;
        p->writing = true;
        pthread_mutex_unlock(&p->crew.lock);
        crew_rejoin(&p->crew, p->steps->write(p->steps->context, slot, err), err);
        p->writing = false;
        p->finished[slot] = false;
        p->weight -= p->weights[slot];
        p->n_written++;
    }
}

static void pipeline_loop(crew *c, size_t worker_index)
{
    pipeline_state *p = (pipeline_state *)c;
    const pipeline *steps = p->steps;
    hld_error err = {};
    pthread_mutex_lock(&c->lock);
    while (!p->ended && c->failure.code == HLD_OK) {
        if (p->reading || p->n_read - p->n_written == p->n_slots ||
            p->weight > steps->most_weight) {
            pthread_cond_wait(&c->changed, &c->lock);
            continue;
        }
        size_t slot = p->n_read % p->n_slots;
        bool ended = false;
        p->reading = true;
        pthread_mutex_unlock(&c->lock);
        crew_rejoin(c, steps->read(steps->context, slot, &ended, &err), &err);
        p->reading = false;
        p->ended = ended;
        if (ended || c->failure.code != HLD_OK)
            break;
        p->n_read++;
        p->weights[slot] = steps->weigh(steps->context, slot);
        p->weight += p->weights[slot];

        pthread_mutex_unlock(&c->lock);
        crew_rejoin(c, steps->work(steps->context, slot, worker_index, &err), &err);
        p->finished[slot] = true;
        write_finished(p, &err);
    }
    pthread_mutex_unlock(&c->lock);
}

size_t pipeline_slots(size_t n_workers)
{
    return n_workers == 1 ? 1 : MIN(n_workers, MAX_WORKERS) * SLOTS_PER_WORKER;
}

hld_status pipeline_run(const pipeline *steps, size_t n_workers, hld_error *err)
{
    pipeline_state p = {
        .crew.loop = pipeline_loop, .steps = steps, .n_slots = pipeline_slots(n_workers)};
    return crew_run(&p.crew, n_workers, err);
}

typedef struct {
    crew crew;
    task_function run;
    void *context;
    size_t n_tasks, next;
} task_state;

static void task_loop(crew *c, size_t index)
{
    task_state *t = (task_state *)c;
    hld_error err = {};
    pthread_mutex_lock(&c->lock);
    while (t->next < t->n_tasks && c->failure.code == HLD_OK) {
        size_t task = t->next++;
        pthread_mutex_unlock(&c->lock);
        crew_rejoin(c, t->run(t->context, task, index, &err), &err);
    }
    pthread_mutex_unlock(&c->lock);
}

hld_status run_tasks(task_function run, void *context, size_t n_tasks, size_t n_workers,
                     hld_error *err)
{
    task_state t = {.crew.loop = task_loop, .run = run, .context = context, .n_tasks = n_tasks};
    return crew_run(&t.crew, MIN(n_workers, n_tasks), err);
}
