#define _GNU_SOURCE /* pthread_cond_clockwait */
#include "seats.h"

#include <stdlib.h>
#include <time.h>

struct waiter {
    waiter *next;
    pthread_cond_t woken;
    seat *given;
};

bool seats_open(seats *s, size_t n)
{
    *s = (seats){.lock = PTHREAD_MUTEX_INITIALIZER, .all = calloc(n, sizeof *s->all)};
    s->last = &s->first;
    for (; s->all && s->n < n; s->n++)
        seats_give_back(s, &s->all[s->n]);
    return s->all != nullptr;
}

void seats_close(seats *s)
{
    for (size_t i = 0; i < s->n; i++)
        for (size_t model = 0; model < MAX_MODELS; model++) {
            hld_scorer_free(s->all[i].scorers[model][false]);
            hld_scorer_free(s->all[i].scorers[model][true]);
        }
    free(s->all);
}

static void leave_queue(seats *s, const waiter *leaving)
{
    waiter **link = &s->first;
    while (*link != leaving)
        link = &(*link)->next;
    *link = leaving->next;
    if (!*link)
        s->last = link;
}

static seat *wait_in_queue(seats *s, size_t seconds)
{
    waiter self = {.woken = PTHREAD_COND_INITIALIZER};
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += (time_t)seconds;
    *s->last = &self;
    s->last = &self.next;
    for (int late = 0; !self.given && !late;)
        late = pthread_cond_clockwait(&self.woken, &s->lock, CLOCK_MONOTONIC, &deadline);
    if (!self.given)
        leave_queue(s, &self);
    pthread_cond_destroy(&self.woken);
    return self.given;
}

seat *seats_take(seats *s, size_t seconds)
{
    pthread_mutex_lock(&s->lock);
    seat *taken = s->free;
    if (taken)
        s->free = taken->next_free;
    else
        taken = wait_in_queue(s, seconds);
    pthread_mutex_unlock(&s->lock);
    return taken;
}

void seats_give_back(seats *s, seat *taken)
{
    pthread_mutex_lock(&s->lock);
    waiter *next = s->first;
    *taken->progress_id = '\0';
    if (next) {
        leave_queue(s, next);
        next->given = taken;
        pthread_cond_signal(&next->woken);
    } else {
        taken->next_free = s->free;
        s->free = taken;
    }
    pthread_mutex_unlock(&s->lock);
}
