/* Runs the event loop and the jobs on one pool of threads.
 *
 * No thread owns the loop. The one that reads a request lets go of the loop, runs the job, takes
 * the loop back and writes the reply, so a tick needs no other thread to wake. A spare thread
 * keeps watch, and takes the loop over if it has been left for a millisecond.
 *
 * "On the loop" means on whichever thread holds it. Everything but a job's `run` happens there, so
 * connections, mailboxes and the tables of worlds and brains need no locks.
 *
 * Short jobs run in a series: a thread goes on to the next one for up to 0.2 ms before it takes the
 * loop back. So the replies to many small ticks are finished together, and share one write.
 *
 * Normally `parallel` jobs run at once. But a job does not wait for jobs that have already run
 * much longer than it will: it gets an extra thread. For example, while two ticks that take seconds
 * occupy both threads, a tick that took 20 microseconds last time starts at once. */
#ifndef THICKETD_SCHEDULER_H
#define THICKETD_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct Scheduler Scheduler;
typedef struct Worker Worker; /* a thread's own scratch memory; opaque here */
typedef struct Job Job;

/* Runs its jobs one at a time, in order: a job starts once the one before it has finished.
 * All zero is empty. */
typedef struct {
    Job *waiting;
    bool busy;
    bool is_follow_up; /* its jobs complete those of other mailboxes, so need no second thread */
    uint64_t busy_since_ms; /* when its current job became ready, in loop time */
    uint64_t last_run_ns;   /* the next job is expected to take as long */
} Mailbox;

struct Job {
    void (*run)(Job *job, Worker *worker); /* off the loop */
    void (*finish)(Job *job);              /* then on it; may free the job and an idle mailbox */
    Mailbox *mailbox;
    bool keeps_mailbox; /* `run` may set it: no other job starts there until scheduler_release */
    uint64_t serial;    /* the order in which jobs became ready */
    Job *prev, *next;
};

/* Work on the loop that is cheaper if it is done once after many events, such as a write. */
typedef struct Deferred Deferred;
struct Deferred {
    void (*run)(Deferred *deferred); /* may free it, or defer it again */
    bool is_queued;
    Deferred *prev, *next;
};

/* Each thread of the pool calls `create` when it starts, and `destroy` when it ends. */
typedef struct {
    Worker *(*create)(void *context);
    void (*destroy)(Worker *worker);
    void *context;
} WorkerFactory;

Scheduler *scheduler_create(uv_loop_t *loop, uint32_t parallel, WorkerFactory workers);
void scheduler_destroy(Scheduler *scheduler);

/* Joins the pool, and returns once scheduler_stop has been called and every handle has closed. */
void scheduler_run(Scheduler *scheduler);

/* How long the oldest running job has been running. Any thread may ask. */
uint64_t scheduler_longest_run_ns(Scheduler *scheduler);
/* How many more jobs could start now without an extra thread, once the ready ones have. Any thread
 * may ask. */
uint32_t scheduler_count_free_threads(Scheduler *scheduler);
/* How many of the `parallel` threads have no job that has run for a millisecond. Any thread may
 * ask. */
uint32_t scheduler_count_threads_without_long_job(Scheduler *scheduler);

/* The rest are called on the loop. */

void scheduler_submit(Scheduler *scheduler, Mailbox *mailbox, Job *job);

void scheduler_release(Scheduler *scheduler, Mailbox *mailbox);

/* Runs a job again that has kept its mailbox, before the jobs that wait there. */
void scheduler_repeat(Scheduler *scheduler, Job *job);

/* Takes back a job that still waits behind another job of its mailbox. Returns whether it did. */
bool scheduler_cancel(Job *job);

/* For a job with nothing to run: finishes it after this turn of the loop. */
void scheduler_skip(Scheduler *scheduler, Job *job);

/* Runs `deferred` before the loop sleeps or is let go. Does nothing if it is queued already. */
void scheduler_defer(Scheduler *scheduler, Deferred *deferred);

/* Every job must have finished. */
void scheduler_stop(Scheduler *scheduler);

#endif
