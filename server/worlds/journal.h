/* Group commit. A tick that has run waits here, with its world's mailbox kept, for the job that
 * commits every waiting tick at once. That job queues behind the ticks that are ready to run, so a
 * busy daemon makes large groups and a quiet one waits for nobody. */
#ifndef THICKETD_JOURNAL_H
#define THICKETD_JOURNAL_H

#include "scheduler.h"

typedef struct Call Call;
typedef struct Service Service;

typedef struct {
    Job job; /* first, so that it leads back here */
    Service *service;
    Mailbox mailbox;
    Job *group; /* the calls that the job has taken */
    uv_mutex_t lock;
    Job *waiting; /* guarded by the lock */
    bool is_queued;
} Journal;

void journal_open(Service *service);
void journal_close(Service *service);

/* On the loop. Stores call->tick.step, sets call->error, and calls the `finish` of its job. */
void journal_add(Call *call);

#endif
