#include "worlds/committer.h"

#include <utlist.h>

#include "worlds/service.h"

static void commit_group(Job *job, Worker *worker) {
    (void)worker;
    Committer *committer = (Committer *)job;
    Store *store = committer->service->store;
    uv_mutex_lock(&committer->lock);
    committer->group = committer->waiting;
    committer->waiting = NULL;
    uv_mutex_unlock(&committer->lock);

    if (store->methods->add_ticks(store, committer->group, &(thk_error){0}) == THK_OK) return;
    /* One large tick that doesn't fit must not take the others with it. */
    for (const LogRecord *record = committer->group; record; record = record->next) {
        LogRecord alone = *record;
        alone.next = NULL;
        store->methods->add_ticks(store, &alone, ((const PendingCommit *)record)->error);
    }
}

static void queue_commit(Committer *committer) {
    if (committer->is_queued || !committer->waiting) return;
    committer->is_queued = true;
    scheduler_submit(committer->service->scheduler, &committer->mailbox, &committer->job);
}

static void finish_group(Job *job) {
    Committer *committer = (Committer *)job;
    LogRecord *record, *following;
    durations_add(&committer->service->totals.commits, committer->mailbox.last_run_ns);
    DL_FOREACH_SAFE(committer->group, record, following) {
        PendingCommit *commit = (PendingCommit *)record;
        service_note_write(committer->service, commit->error);
        commit->done(commit);
    }
    committer->is_queued = false;
    queue_commit(committer);
}

void committer_add(Committer *committer, PendingCommit *commit) {
    uv_mutex_lock(&committer->lock);
    DL_APPEND(committer->waiting, &commit->record);
    uv_mutex_unlock(&committer->lock);
    queue_commit(committer);
}

void committer_open(Service *service) {
    service->committer = (Committer){.job = {.run = commit_group, .finish = finish_group},
                                     .service = service,
                                     .mailbox.is_follow_up = true};
    if (uv_mutex_init(&service->committer.lock)) thk_wire_out_of_memory();
}

void committer_close(Service *service) { uv_mutex_destroy(&service->committer.lock); }
