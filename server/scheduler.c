#include "scheduler.h"

#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <utlist.h>

#include "log.h"

enum {
    PATIENCE_NS = 1000 * 1000,  /* how long the loop may go without looking at its sockets */
    WORTH_WAKING_NS = 20 * 1000 /* a shorter job is over before another thread is awake */
};

typedef struct {
    Scheduler *scheduler;
    Worker *worker;
    uv_thread_t id;
} Thread;

struct Scheduler {
    uv_loop_t *loop;
    uv_async_t interrupt; /* ends a poll, when a job is done */
    Thread *threads;
    uint32_t parallel;

    uv_mutex_t lock; /* guards all that follows */
    uv_cond_t wake;
    Job *ready, *done;
    uint32_t running;
    uintptr_t last_mailbox; /* only compared: it may be gone */
    uint64_t polled_at;
    bool loop_held, polling, watching, help_wanted, stopped;
};

/* ---- On the loop ---- */

static void enqueue(Scheduler *scheduler, Job **queue, Job *job) {
    uv_mutex_lock(&scheduler->lock);
    DL_APPEND(*queue, job);
    /* A callback that runs before the poll must keep it from sleeping. */
    if (scheduler->polling) uv_stop(scheduler->loop);
    uv_mutex_unlock(&scheduler->lock);
}

void scheduler_release(Scheduler *scheduler, Mailbox *mailbox) {
    Job *job = mailbox->waiting;
    mailbox->busy = job != NULL;
    if (!job) return;
    DL_DELETE(mailbox->waiting, job);
    enqueue(scheduler, &scheduler->ready, job);
}

void scheduler_submit(Scheduler *scheduler, Mailbox *mailbox, Job *job) {
    job->mailbox = mailbox;
    job->keeps_mailbox = false;
    DL_APPEND(mailbox->waiting, job);
    if (!mailbox->busy) scheduler_release(scheduler, mailbox);
}

void scheduler_skip(Scheduler *scheduler, Job *job) {
    job->mailbox = NULL;
    enqueue(scheduler, &scheduler->done, job);
}

void scheduler_stop(Scheduler *scheduler) { uv_close((uv_handle_t *)&scheduler->interrupt, NULL); }

/* ---- What a thread can do. Each is entered and left with the lock held. ---- */

static bool can_start_job(const Scheduler *scheduler) {
    return scheduler->ready && scheduler->running < scheduler->parallel;
}

static bool loop_is_neglected(const Scheduler *scheduler) {
    return !scheduler->loop_held && uv_hrtime() - scheduler->polled_at >= PATIENCE_NS;
}

static void poll_sockets(Scheduler *scheduler) {
    uv_run_mode mode = scheduler->done || can_start_job(scheduler) ? UV_RUN_NOWAIT : UV_RUN_ONCE;
    scheduler->loop_held = scheduler->polling = true;
    uv_mutex_unlock(&scheduler->lock);
    bool alive = uv_run(scheduler->loop, mode) != 0;
    uv_mutex_lock(&scheduler->lock);
    scheduler->loop_held = scheduler->polling = false;
    scheduler->polled_at = uv_hrtime();
    if (alive) return;
    scheduler->stopped = true;
    uv_cond_broadcast(&scheduler->wake);
}

static void finish_jobs(Scheduler *scheduler) {
    Job *jobs = scheduler->done, *job, *following;
    scheduler->done = NULL;
    scheduler->loop_held = true;
    uv_mutex_unlock(&scheduler->lock);
    DL_FOREACH_SAFE(jobs, job, following) {
        Mailbox *mailbox = job->keeps_mailbox ? NULL : job->mailbox;
        bool has_successor = mailbox && mailbox->waiting;
        if (mailbox && !has_successor) mailbox->busy = false;
        job->finish(job);
        if (has_successor) scheduler_release(scheduler, mailbox);
    }
    uv_mutex_lock(&scheduler->lock);
    scheduler->loop_held = false;
}

/* Another thread pays when this job will take a while, and other worlds are at work too. */
static bool needs_help(const Scheduler *scheduler, const Mailbox *mailbox) {
    if (mailbox->last_run_ns < WORTH_WAKING_NS || scheduler->running == scheduler->parallel)
        return false;
    return scheduler->ready || (!scheduler->loop_held && !mailbox->is_sequel &&
                                scheduler->last_mailbox != (uintptr_t)mailbox);
}

static void run_job(Scheduler *scheduler, Worker *worker) {
    Job *job = scheduler->ready;
    DL_DELETE(scheduler->ready, job);
    scheduler->running++;
    if (needs_help(scheduler, job->mailbox)) scheduler->help_wanted = true;
    bool wake = scheduler->help_wanted || (!scheduler->loop_held && !scheduler->watching);
    if (!job->mailbox->is_sequel) scheduler->last_mailbox = (uintptr_t)job->mailbox;
    uv_mutex_unlock(&scheduler->lock);
    if (wake) uv_cond_signal(&scheduler->wake);

    uint64_t start = uv_hrtime();
    job->run(job, worker);
    job->mailbox->last_run_ns = uv_hrtime() - start;

    uv_mutex_lock(&scheduler->lock);
    scheduler->running--;
    DL_APPEND(scheduler->done, job);
    if (scheduler->polling) uv_async_send(&scheduler->interrupt);
}

/* Sleeps until this thread is needed. One sleeper keeps watch, but only while the loop is in
 * use, so an idle daemon sets no timer here. */
static void stand_by(Scheduler *scheduler) {
    while (!scheduler->stopped && !scheduler->help_wanted && !loop_is_neglected(scheduler)) {
        uint64_t waited = uv_hrtime() - scheduler->polled_at;
        bool quiet = scheduler->polling && waited >= PATIENCE_NS;
        if (quiet || scheduler->watching) {
            uv_cond_wait(&scheduler->wake, &scheduler->lock);
            continue;
        }
        scheduler->watching = true;
        uv_cond_timedwait(&scheduler->wake, &scheduler->lock,
                          waited < PATIENCE_NS ? PATIENCE_NS - waited : PATIENCE_NS);
        scheduler->watching = false;
    }
    scheduler->help_wanted = false;
}

static bool can_finish_jobs(const Scheduler *scheduler) {
    return scheduler->done && !scheduler->loop_held;
}

static void serve(void *argument) {
    Thread *thread = argument;
    Scheduler *scheduler = thread->scheduler;
    uv_mutex_lock(&scheduler->lock);
    while (!scheduler->stopped) {
        if (can_start_job(scheduler)) run_job(scheduler, thread->worker);
        if (can_finish_jobs(scheduler)) finish_jobs(scheduler);

        if (can_start_job(scheduler) || can_finish_jobs(scheduler)) {
            if (loop_is_neglected(scheduler)) poll_sockets(scheduler);
        } else if (scheduler->loop_held) {
            stand_by(scheduler);
        } else if (!scheduler->stopped) {
            poll_sockets(scheduler);
        }
    }
    uv_mutex_unlock(&scheduler->lock);
}

/* ---- The pool ---- */

static void require(int result) {
    if (result == 0) return;
    log_error("cannot start the worker threads: %s", uv_strerror(result));
    exit(EXIT_FAILURE);
}

Scheduler *scheduler_create(uv_loop_t *loop, uint32_t parallel, Worker **workers) {
    Scheduler *scheduler = thk_wire_allocate(sizeof *scheduler);
    scheduler->loop = loop;
    scheduler->parallel = parallel;
    scheduler->threads = thk_wire_allocate((parallel + 1) * sizeof(Thread));
    for (uint32_t i = 0; i <= parallel; i++)
        scheduler->threads[i] = (Thread){.scheduler = scheduler, .worker = workers[i]};
    require(uv_mutex_init(&scheduler->lock));
    require(uv_cond_init(&scheduler->wake));
    require(uv_async_init(loop, &scheduler->interrupt, NULL));
    return scheduler;
}

void scheduler_run(Scheduler *scheduler) {
    Thread *threads = scheduler->threads;
    for (uint32_t i = 1; i <= scheduler->parallel; i++)
        require(uv_thread_create(&threads[i].id, serve, &threads[i]));
    serve(&threads[0]);
    for (uint32_t i = 1; i <= scheduler->parallel; i++) uv_thread_join(&threads[i].id);
}

void scheduler_destroy(Scheduler *scheduler) {
    uv_cond_destroy(&scheduler->wake);
    uv_mutex_destroy(&scheduler->lock);
    free(scheduler->threads);
    free(scheduler);
}
