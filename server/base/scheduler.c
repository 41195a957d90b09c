#include "base/scheduler.h"

#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <utlist.h>

#include "base/log.h"

enum {
    POLL_DEADLINE_NS = 1000 * 1000, /* how long the loop may go without looking at its sockets */
    WORTH_WAKING_NS = 20 * 1000,    /* a shorter job is over before another thread is awake */
    SERIES_NS = 200 * 1000,         /* how long the end of a short job may wait for other ones */
    LARGE_JOB_NS = 10 * 1000 * 1000,
    MOST_EXTRA_THREADS = 256
};

#define EXTRA_THREAD_LIFE_NS (UINT64_C(10) * 1000 * 1000 * 1000) /* since one was last needed */

/* Ready jobs are queued by their expected time. Queue 0 has the jobs of up to 0.25 ms, and they
 * wait only for jobs that have run for less than 1 ms. Each further queue has four times that. */
enum { QUEUE_COUNT = 6, FIRST_QUEUE_WAIT_NS = 1000 * 1000, WAIT_PER_RUN = 4 };

typedef struct Thread Thread;
struct Thread {
    Scheduler *scheduler;
    Worker *worker;
    uv_thread_t id;
    enum { THREAD_UNUSED, THREAD_ALIVE, THREAD_ENDED } state;
    uint64_t job_started_at;
    Thread *prev, *next; /* among those that run a job */
};

struct Scheduler {
    uv_loop_t *loop;
    uv_async_t interrupt; /* ends a poll, when a job is done */
    uv_timer_t recheck;   /* ends a poll, when a waiting job may have become able to start */
    uv_prepare_t before_poll;
    Deferred *deferred; /* belongs to the loop */
    WorkerFactory workers;
    uint32_t parallel;

    uv_mutex_t lock; /* guards all that follows */
    uv_cond_t wake;
    Thread *threads; /* parallel + 1 that always live, and then the extra ones */
    uint32_t alive;
    Thread *running_threads; /* the one with the oldest job first */
    uint32_t running;
    Job *ready[QUEUE_COUNT], *done;
    size_t ready_count;
    uint64_t last_serial;
    uintptr_t last_mailbox; /* only compared: it may be gone */
    uint64_t polled_at, extra_needed_at;
    bool loop_held, polling, watching, help_wanted, stopped;
};

static uint64_t wait_ns_of(size_t queue) { return (uint64_t)FIRST_QUEUE_WAIT_NS << 2 * queue; }

static size_t thread_capacity(const Scheduler *scheduler) {
    return scheduler->parallel + 1 + MOST_EXTRA_THREADS;
}

/* ---- On the loop ---- */

/* A job without a mailbox has nothing to run. */
static void enqueue(Scheduler *scheduler, Job *job) {
    uv_mutex_lock(&scheduler->lock);
    if (job->mailbox) {
        size_t queue = 0;
        while (queue + 1 < QUEUE_COUNT &&
               wait_ns_of(queue) < WAIT_PER_RUN * job->mailbox->last_run_ns)
            queue++;
        job->serial = ++scheduler->last_serial;
        scheduler->ready_count++;
        DL_APPEND(scheduler->ready[queue], job);
    } else {
        DL_APPEND(scheduler->done, job);
    }
    /* A callback that runs before the poll must keep it from sleeping. */
    if (scheduler->polling) uv_stop(scheduler->loop);
    uv_mutex_unlock(&scheduler->lock);
}

void scheduler_release(Scheduler *scheduler, Mailbox *mailbox) {
    Job *job = mailbox->waiting;
    mailbox->busy = job != NULL;
    if (!job) return;
    DL_DELETE(mailbox->waiting, job);
    mailbox->busy_since_ms = uv_now(scheduler->loop);
    enqueue(scheduler, job);
}

void scheduler_submit(Scheduler *scheduler, Mailbox *mailbox, Job *job) {
    job->mailbox = mailbox;
    job->keeps_mailbox = false;
    DL_APPEND(mailbox->waiting, job);
    if (!mailbox->busy) scheduler_release(scheduler, mailbox);
}

void scheduler_repeat(Scheduler *scheduler, Job *job) {
    job->keeps_mailbox = false;
    enqueue(scheduler, job);
}

bool scheduler_cancel(Job *job) {
    const Job *waiting = job->mailbox->waiting;
    while (waiting && waiting != job) waiting = waiting->next;
    if (waiting) DL_DELETE(job->mailbox->waiting, job);
    return waiting != NULL;
}

void scheduler_skip(Scheduler *scheduler, Job *job) {
    job->mailbox = NULL;
    enqueue(scheduler, job);
}

void scheduler_defer(Scheduler *scheduler, Deferred *deferred) {
    if (deferred->is_queued) return;
    deferred->is_queued = true;
    DL_APPEND(scheduler->deferred, deferred);
}

static void run_deferred(Scheduler *scheduler) {
    while (scheduler->deferred) {
        Deferred *deferred = scheduler->deferred;
        DL_DELETE(scheduler->deferred, deferred);
        deferred->is_queued = false;
        deferred->run(deferred);
    }
}

static void on_before_poll(uv_prepare_t *handle) { run_deferred(handle->data); }

void scheduler_stop(Scheduler *scheduler) {
    uv_close((uv_handle_t *)&scheduler->before_poll, NULL);
    uv_close((uv_handle_t *)&scheduler->interrupt, NULL);
    uv_close((uv_handle_t *)&scheduler->recheck, NULL);
}

/* ---- Choosing a job. The lock is held. ---- */

static void serve(void *argument);

static bool start_thread(Scheduler *scheduler, Thread *thread) {
    if (thread->state == THREAD_ENDED) uv_thread_join(&thread->id);
    *thread = (Thread){.scheduler = scheduler};
    if (uv_thread_create(&thread->id, serve, thread) != 0) return false;
    thread->state = THREAD_ALIVE;
    scheduler->alive++;
    return true;
}

/* Sees that a thread is left for the loop when one more job starts. */
static bool provide_extra_thread(Scheduler *scheduler) {
    scheduler->extra_needed_at = uv_hrtime();
    if (scheduler->running + 1 < scheduler->alive) return true;
    for (size_t i = scheduler->parallel + 1; i < thread_capacity(scheduler); i++) {
        if (scheduler->threads[i].state != THREAD_ALIVE)
            return start_thread(scheduler, &scheduler->threads[i]);
    }
    return false;
}

/* How many queues, from the first, have a right to start a job now. */
static size_t count_open_queues(const Scheduler *scheduler) {
    if (scheduler->running < scheduler->parallel) return QUEUE_COUNT;
    /* A queue is open if fewer than `parallel` jobs are younger than its wait. */
    const Thread *thread = scheduler->running_threads;
    for (uint32_t i = 0; i < scheduler->parallel; i++) thread = thread->prev;
    uint64_t age = uv_hrtime() - thread->job_started_at;
    size_t count = 0;
    while (count < QUEUE_COUNT && wait_ns_of(count) <= age) count++;
    return count;
}

/* The queue of the oldest job that can start now, or NULL. */
static Job **choose_queue(Scheduler *scheduler) {
    if (scheduler->ready_count == 0) return NULL;
    Job **chosen = NULL, **end = scheduler->ready + count_open_queues(scheduler);
    for (Job **queue = scheduler->ready; queue < end; queue++) {
        if (*queue && (!chosen || (*queue)->serial < (*chosen)->serial)) chosen = queue;
    }
    bool needs_extra = chosen && scheduler->running >= scheduler->parallel;
    return !needs_extra || provide_extra_thread(scheduler) ? chosen : NULL;
}

/* ---- What a thread can do. Each is entered and left with the lock held. ---- */

static bool is_loop_left_for(const Scheduler *scheduler, uint64_t ns) {
    return !scheduler->loop_held && uv_hrtime() - scheduler->polled_at >= ns;
}

static void end_poll(uv_timer_t *timer) { uv_stop(timer->loop); }

static void poll_sockets(Scheduler *scheduler) {
    uv_run_mode mode = scheduler->done || choose_queue(scheduler) ? UV_RUN_NOWAIT : UV_RUN_ONCE;
    if (mode == UV_RUN_ONCE && scheduler->ready_count > 0) {
        uv_update_time(scheduler->loop);
        uv_timer_start(&scheduler->recheck, end_poll, 1, 0);
    }
    scheduler->loop_held = scheduler->polling = true;
    uv_mutex_unlock(&scheduler->lock);
    uv_run(scheduler->loop, mode);
    run_deferred(scheduler);
    bool alive = uv_loop_alive(scheduler->loop);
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
    run_deferred(scheduler);
    uv_mutex_lock(&scheduler->lock);
    scheduler->loop_held = false;
}

/* Another thread pays when this job will take a while, and other worlds are at work too. */
static bool needs_help(const Scheduler *scheduler, const Mailbox *mailbox) {
    if (mailbox->last_run_ns < WORTH_WAKING_NS || scheduler->running >= scheduler->parallel)
        return false;
    return scheduler->ready_count > 0 || (!scheduler->loop_held && !mailbox->is_follow_up &&
                                          scheduler->last_mailbox != (uintptr_t)mailbox);
}

static bool is_extra(const Scheduler *scheduler, const Thread *thread) {
    return thread > scheduler->threads + scheduler->parallel;
}

/* Takes the time at which the job starts, and returns the time at which it ended. */
static uint64_t run_job(Scheduler *scheduler, Thread *thread, Job **queue, uint64_t now) {
    Job *job = *queue;
    DL_DELETE(*queue, job);
    scheduler->ready_count--;
    scheduler->running++;
    thread->job_started_at = now;
    DL_APPEND(scheduler->running_threads, thread);
    if (needs_help(scheduler, job->mailbox)) scheduler->help_wanted = true;
    bool wake = scheduler->help_wanted || (!scheduler->loop_held && !scheduler->watching);
    if (!job->mailbox->is_follow_up) scheduler->last_mailbox = (uintptr_t)job->mailbox;
    uv_mutex_unlock(&scheduler->lock);
    if (wake) uv_cond_signal(&scheduler->wake);

    job->run(job, thread->worker);
    uint64_t ended_at = uv_hrtime();
    job->mailbox->last_run_ns = ended_at - now;
    /* There can be many extra threads, so they keep no scratch memory from a large job. */
    if (is_extra(scheduler, thread) && job->mailbox->last_run_ns > LARGE_JOB_NS) {
        scheduler->workers.destroy(thread->worker);
        thread->worker = scheduler->workers.create(scheduler->workers.context);
    }

    uv_mutex_lock(&scheduler->lock);
    scheduler->running--;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the thread is in the list */
    DL_DELETE(scheduler->running_threads, thread);
    DL_APPEND(scheduler->done, job);
    if (scheduler->polling) uv_async_send(&scheduler->interrupt);
    return ended_at;
}

/* A mailbox whose first job has not run yet may take any time. */
static bool is_short(const Job *job) {
    return job->mailbox->last_run_ns > 0 && job->mailbox->last_run_ns < WORTH_WAKING_NS;
}

/* Runs the first job of `queue`, and the short jobs that follow. If one of those takes long after
 * all, the thread that keeps watch finishes the earlier ones. */
static void run_series(Scheduler *scheduler, Thread *thread, Job **queue) {
    uint64_t now = uv_hrtime(), end = now + SERIES_NS;
    do {
        now = run_job(scheduler, thread, queue, now);
        queue = now < end ? choose_queue(scheduler) : NULL;
    } while (queue && is_short(*queue));
}

static bool is_surplus(const Scheduler *scheduler, const Thread *thread) {
    return is_extra(scheduler, thread) && scheduler->running + 2 < scheduler->alive &&
           uv_hrtime() - scheduler->extra_needed_at >= EXTRA_THREAD_LIFE_NS;
}

/* Sleeps until this thread is needed, or returns false if it should end. One sleeper keeps watch,
 * but only while the loop is in use, so an idle daemon sets no timer here. */
static bool sleep_until_needed(Scheduler *scheduler, const Thread *thread) {
    while (!scheduler->stopped && !scheduler->help_wanted &&
           !is_loop_left_for(scheduler, POLL_DEADLINE_NS)) {
        if (is_surplus(scheduler, thread)) {
            uv_cond_signal(&scheduler->wake); /* in case this thread was woken to keep watch */
            return false;
        }
        uint64_t waited = uv_hrtime() - scheduler->polled_at;
        bool quiet = scheduler->polling && waited >= POLL_DEADLINE_NS;
        if (!quiet && !scheduler->watching) {
            scheduler->watching = true;
            uv_cond_timedwait(&scheduler->wake, &scheduler->lock,
                              waited < POLL_DEADLINE_NS ? POLL_DEADLINE_NS - waited
                                                        : POLL_DEADLINE_NS);
            scheduler->watching = false;
        } else if (is_extra(scheduler, thread)) {
            uv_cond_timedwait(&scheduler->wake, &scheduler->lock, EXTRA_THREAD_LIFE_NS);
        } else {
            uv_cond_wait(&scheduler->wake, &scheduler->lock);
        }
    }
    scheduler->help_wanted = false;
    return true;
}

static bool can_finish_jobs(const Scheduler *scheduler) {
    return scheduler->done && !scheduler->loop_held;
}

static void serve(void *argument) {
    Thread *thread = argument;
    Scheduler *scheduler = thread->scheduler;
    thread->worker = scheduler->workers.create(scheduler->workers.context);
    uv_mutex_lock(&scheduler->lock);
    for (bool is_needed = true; is_needed && !scheduler->stopped;) {
        /* Jobs that another thread has left unfinished must not wait for one more. */
        if (can_finish_jobs(scheduler)) finish_jobs(scheduler);
        Job **queue = choose_queue(scheduler);
        if (queue) run_series(scheduler, thread, queue);
        if (can_finish_jobs(scheduler)) finish_jobs(scheduler);

        if (choose_queue(scheduler) || can_finish_jobs(scheduler)) {
            /* This polls before the deadline, so that the watching thread need not step in. */
            if (is_loop_left_for(scheduler, POLL_DEADLINE_NS / 2)) poll_sockets(scheduler);
        } else if (scheduler->loop_held) {
            is_needed = sleep_until_needed(scheduler, thread);
        } else if (!scheduler->stopped) {
            poll_sockets(scheduler);
        }
    }
    Worker *worker = thread->worker;
    thread->state = THREAD_ENDED;
    scheduler->alive--;
    uv_mutex_unlock(&scheduler->lock);
    scheduler->workers.destroy(worker);
}

/* ---- The pool ---- */

static void require(bool has_worked) {
    if (has_worked) return;
    log_error("cannot start the worker threads");
    exit(EXIT_FAILURE);
}

Scheduler *scheduler_create(uv_loop_t *loop, uint32_t parallel, WorkerFactory workers) {
    Scheduler *scheduler = thk_wire_allocate(sizeof *scheduler);
    *scheduler = (Scheduler){.loop = loop, .workers = workers, .parallel = parallel};
    scheduler->threads = thk_wire_allocate(thread_capacity(scheduler) * sizeof(Thread));
    require(uv_mutex_init(&scheduler->lock) == 0 && uv_cond_init(&scheduler->wake) == 0 &&
            uv_async_init(loop, &scheduler->interrupt, NULL) == 0 &&
            uv_timer_init(loop, &scheduler->recheck) == 0 &&
            uv_prepare_init(loop, &scheduler->before_poll) == 0);
    scheduler->before_poll.data = scheduler;
    uv_prepare_start(&scheduler->before_poll, on_before_poll);
    return scheduler;
}

void scheduler_run(Scheduler *scheduler) {
    Thread *threads = scheduler->threads;
    threads[0] = (Thread){.scheduler = scheduler, .state = THREAD_ALIVE};
    uv_mutex_lock(&scheduler->lock);
    scheduler->alive = 1;
    for (uint32_t i = 1; i <= scheduler->parallel; i++)
        require(start_thread(scheduler, &threads[i]));
    uv_mutex_unlock(&scheduler->lock);
    serve(&threads[0]);
    for (size_t i = 1; i < thread_capacity(scheduler); i++) {
        uv_mutex_lock(&scheduler->lock);
        bool was_started = threads[i].state != THREAD_UNUSED;
        uv_mutex_unlock(&scheduler->lock);
        if (was_started) uv_thread_join(&threads[i].id);
    }
}

uint64_t scheduler_longest_run_ns(Scheduler *scheduler) {
    uv_mutex_lock(&scheduler->lock);
    const Thread *oldest = scheduler->running_threads;
    uint64_t ns = oldest ? uv_hrtime() - oldest->job_started_at : 0;
    uv_mutex_unlock(&scheduler->lock);
    return ns;
}

uint32_t scheduler_count_free_threads(Scheduler *scheduler) {
    uv_mutex_lock(&scheduler->lock);
    size_t taken = scheduler->running + scheduler->ready_count;
    uv_mutex_unlock(&scheduler->lock);
    return taken < scheduler->parallel ? scheduler->parallel - (uint32_t)taken : 0;
}

uint32_t scheduler_count_threads_without_long_job(Scheduler *scheduler) {
    uint32_t count = scheduler->parallel;
    uv_mutex_lock(&scheduler->lock);
    uint64_t now = uv_hrtime();
    for (const Thread *thread = scheduler->running_threads; thread && count; thread = thread->next)
        count -= thread->job_started_at + FIRST_QUEUE_WAIT_NS <= now;
    uv_mutex_unlock(&scheduler->lock);
    return count;
}

void scheduler_destroy(Scheduler *scheduler) {
    uv_cond_destroy(&scheduler->wake);
    uv_mutex_destroy(&scheduler->lock);
    free(scheduler->threads);
    free(scheduler);
}
