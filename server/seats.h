/* A fixed number of places to work in, which bounds what runs at once, and how long the rest wait.
 */
#ifndef HLD_SERVER_SEATS_H
#define HLD_SERVER_SEATS_H

#include <pthread.h>

#include "settings.h"

#define MAX_PROGRESS_ID_LENGTH 64

typedef struct seat {
    struct seat *next_free;

    /* For texts: kept warm, by model and by whether they explain. */
    hld_scorer *scorers[MAX_MODELS][2];

    /* For files, and under the lock of the seats. */
    char progress_id[MAX_PROGRESS_ID_LENGTH + 1];
    hld_progress progress;
} seat;

typedef struct waiter waiter;

typedef struct {
    pthread_mutex_t lock;
    seat *all, *free;
    size_t n;
    waiter *first, **last;
} seats;

/* False when out of memory. */
bool seats_open(seats *s, size_t n);
void seats_close(seats *s);

/* In order of arrival. Null if none comes free within that time. */
seat *seats_take(seats *s, size_t seconds);
void seats_give_back(seats *s, seat *taken);

#endif
