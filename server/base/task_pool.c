#include "base/task_pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <utlist.h>
#include <uv.h>

#include "base/crash_log.h"
#include "base/scheduler.h"

/* One tick's request for threads. */
typedef struct Offer {
    thk_task *task;
    void *argument;
    const CrashSuspect *suspect;
    uint32_t wanted, running; /* calls of the task */
    struct Offer *prev, *next;
} Offer;

struct TaskPool {
    Scheduler *scheduler;
    atomic_uint working; /* the threads that are in a task */

    uv_mutex_t lock; /* guards all that follows, and the offers */
    uv_cond_t offered, ended;
    Offer *offers; /* those that want more threads */
    bool is_stopped;
    uint32_t thread_count, most_threads;
    uv_thread_t threads[];
};

static void run_first_offer(TaskPool *pool) {
    Offer *offer = pool->offers;
    if (--offer->wanted == 0) DL_DELETE(pool->offers, offer);
    offer->running++;
    uv_mutex_unlock(&pool->lock);
    crash_log_set_suspect(offer->suspect);
    pool->working++;
    offer->task(offer->argument);
    pool->working--;
    crash_log_set_suspect(NULL);
    uv_mutex_lock(&pool->lock);
    if (--offer->running == 0) uv_cond_broadcast(&pool->ended);
}

static void serve(void *argument) {
    TaskPool *pool = argument;
    crash_log_enter_thread();
    uv_mutex_lock(&pool->lock);
    while (!pool->is_stopped) {
        if (pool->offers) run_first_offer(pool);
        else uv_cond_wait(&pool->offered, &pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
    crash_log_leave_thread();
}

/* If the system refuses a thread, the tick goes on with fewer. */
static void *start(void *context, thk_task *task, void *argument, uint32_t threads) {
    TaskPool *pool = context;
    Offer *offer = thk_wire_allocate(sizeof *offer);
    *offer = (Offer){task, argument, crash_log_suspect(), .wanted = threads};
    uv_mutex_lock(&pool->lock);
    while (pool->thread_count < pool->most_threads &&
           uv_thread_create(&pool->threads[pool->thread_count], serve, pool) == 0)
        pool->thread_count++;
    if (threads) DL_APPEND(pool->offers, offer);
    uv_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < threads; i++) uv_cond_signal(&pool->offered);
    return offer;
}

static void finish(void *context, void *started) {
    TaskPool *pool = context;
    Offer *offer = started;
    uv_mutex_lock(&pool->lock);
    if (offer->wanted) DL_DELETE(pool->offers, offer);
    while (offer->running) uv_cond_wait(&pool->ended, &pool->lock);
    uv_mutex_unlock(&pool->lock);
    free(offer);
}

static bool may_continue(void *context) {
    TaskPool *pool = context;
    return !pool->scheduler ||
           pool->working <= scheduler_count_threads_without_long_job(pool->scheduler);
}

thk_workers task_pool_workers(TaskPool *pool, uint32_t count) {
    return (thk_workers){count <= pool->most_threads ? count : pool->most_threads + 1,
                         .start = start, .finish = finish, .context = pool,
                         .may_continue = may_continue};
}

TaskPool *task_pool_create(uint32_t most_threads, Scheduler *scheduler) {
    TaskPool *pool = thk_wire_allocate(sizeof *pool + most_threads * sizeof *pool->threads);
    pool->scheduler = scheduler;
    pool->most_threads = most_threads;
    if (uv_mutex_init(&pool->lock) || uv_cond_init(&pool->offered) || uv_cond_init(&pool->ended))
        abort();
    return pool;
}

void task_pool_destroy(TaskPool *pool) {
    uv_mutex_lock(&pool->lock);
    pool->is_stopped = true;
    uv_cond_broadcast(&pool->offered);
    uv_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->thread_count; i++) uv_thread_join(&pool->threads[i]);
    uv_cond_destroy(&pool->ended);
    uv_cond_destroy(&pool->offered);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}
