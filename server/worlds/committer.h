/* Group commit. A tick that has run waits here, with its world's mailbox kept, for the job that
 * commits every waiting tick at once. That job queues behind the ticks that are ready to run, so a
 * busy daemon makes large groups and a quiet one waits for nobody. */
#ifndef THICKETD_COMMITTER_H
#define THICKETD_COMMITTER_H

#include "base/scheduler.h"
#include "storage/store.h"

typedef struct Service Service;

typedef struct PendingCommit PendingCommit;
struct PendingCommit {
    LogRecord record;                    /* must be first: callbacks cast it to this struct */
    thk_error *error;                    /* is filled if the commit fails */
    void (*done)(PendingCommit *commit); /* on the loop */
};

typedef struct {
    Job job; /* must be first: callbacks cast it to this struct */
    Service *service;
    Mailbox mailbox;
    LogRecord *group; /* the records that the job has taken */
    uv_mutex_t lock;
    LogRecord *waiting; /* guarded by the lock */
    bool is_queued;
} Committer;

void committer_open(Service *service);
void committer_close(Service *service);

/* On the loop. */
void committer_add(Committer *committer, PendingCommit *commit);

#endif
