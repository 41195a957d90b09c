#include "journal.h"

#include <utlist.h>

#include "rpc/call.h"

static void commit_group(Job *job, Worker *worker) {
    (void)worker;
    Journal *journal = (Journal *)job;
    Store *store = journal->service->store;
    uv_mutex_lock(&journal->lock);
    journal->group = journal->waiting;
    journal->waiting = NULL;
    uv_mutex_unlock(&journal->lock);

    Step *steps = NULL;
    Job *member;
    DL_FOREACH(journal->group, member) { DL_APPEND(steps, &((Call *)member)->tick.step); }
    if (store_add_ticks(store, steps, &(thk_error){0}) == THK_OK) return;
    /* One large tick that doesn't fit must not take the others with it. */
    DL_FOREACH(journal->group, member) {
        Call *call = (Call *)member;
        call->tick.step.next = NULL;
        store_add_ticks(store, &call->tick.step, &call->error);
    }
}

static void queue_commit(Journal *journal) {
    if (journal->is_queued || !journal->waiting) return;
    journal->is_queued = true;
    scheduler_submit(journal->service->scheduler, &journal->mailbox, &journal->job);
}

static void answer_group(Job *job) {
    Journal *journal = (Journal *)job;
    Job *member, *following;
    durations_add(&journal->service->totals.commits, journal->mailbox.last_run_ns);
    DL_FOREACH_SAFE(journal->group, member, following) {
        service_note_write(journal->service, &((Call *)member)->error);
        member->finish(member);
    }
    journal->is_queued = false;
    queue_commit(journal);
}

void journal_add(Call *call) {
    Journal *journal = &call->service->journal;
    uv_mutex_lock(&journal->lock);
    DL_APPEND(journal->waiting, &call->job);
    uv_mutex_unlock(&journal->lock);
    queue_commit(journal);
}

void journal_open(Service *service) {
    service->journal = (Journal){.job = {.run = commit_group, .finish = answer_group},
                                 .service = service,
                                 .mailbox.is_sequel = true};
    if (uv_mutex_init(&service->journal.lock)) thk_wire_out_of_memory();
}

void journal_close(Service *service) { uv_mutex_destroy(&service->journal.lock); }
