/* The timed loop of a load run.
 *
 * At a fixed rate, time is cut into equal slots, and the worlds take the slots in turn. That
 * spreads their ticks evenly. The loop waits on epoll with a timerfd, because a wait in whole
 * milliseconds would add more to the latency than a small tick takes. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "load/run.h"
#include "support/connect.h"
#include "support/system.h"

enum { TIMEOUT_SECONDS = 30, LONGEST_WAIT_MS = 100 };

typedef struct {
    LoadRun *run;
    int epoll, timer;
    int64_t start_ns, end_ns, timer_ns, last_reply_ns, next_progress_ns;
    int64_t start_work_ns; /* this thread's processor time at the start */
    int64_t idle_ns;       /* asleep with no request in flight */
    uint64_t next_slot, slot_count;
    size_t in_flight;
    LoadWorld **ready; /* the worlds whose next request can be sent */
    size_t ready_count;
} TimedLoop;

static int64_t slot_ns(const TimedLoop *loop, uint64_t slot) {
    double slots_per_second = loop->run->settings->rate * (double)loop->run->world_count;
    return loop->start_ns + (int64_t)((double)slot / slots_per_second * NS_PER_SECOND);
}

static bool has_slots_left(const TimedLoop *loop) {
    return loop->run->settings->rate && loop->next_slot < loop->slot_count &&
           slot_ns(loop, loop->next_slot) < loop->end_ns;
}

static bool wants_to_send(const TimedLoop *loop, const LoadWorld *world) {
    const LoadSettings *settings = loop->run->settings;
    return settings->rate ? world->overdue > 0 : world->ticks != settings->ticks;
}

static bool watch_connections(const TimedLoop *loop) {
    for (size_t i = 0; i < loop->run->settings->connections; i++) {
        thk_client *client = loop->run->clients[i];
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
        int fd = thk_client_fd(client);
        if (fd < 0 || epoll_ctl(loop->epoll, EPOLL_CTL_ADD, fd, &event) != 0)
            return complain("cannot watch a connection: %s", strerror(errno));
    }
    return true;
}

/* ---- Sending ---- */

static void mark_due_worlds(TimedLoop *loop, int64_t now) {
    LoadRun *run = loop->run;
    while (has_slots_left(loop) && slot_ns(loop, loop->next_slot) <= now) {
        LoadWorld *world = &run->worlds[loop->next_slot++ % run->world_count];
        if (world->overdue++ == 0 && !world->in_flight) loop->ready[loop->ready_count++] = world;
    }
}

/* When the world's next tick is due. */
static int64_t next_due_ns(const TimedLoop *loop, const LoadWorld *world) {
    uint64_t round = world->ticks - 1, index = (uint64_t)(world - loop->run->worlds);
    return slot_ns(loop, round * loop->run->world_count + index);
}

static bool send_tick(TimedLoop *loop, LoadWorld *world) {
    LoadRun *run = loop->run;
    int64_t now = now_ns();
    world->intended_ns = run->settings->rate ? next_due_ns(loop, world) : now;
    world->late_ns = now - world->intended_ns;
    if (run->settings->rate) world->overdue--;
    if (loop->in_flight++ == 0) loop->last_reply_ns = now;
    world->in_flight = true;
    thk_error error;
    if (world_send(run, world, &error))
        return complain("sending for %s: %s", world->name, error.message);
    return true;
}

static bool send_ready(TimedLoop *loop) {
    size_t count = loop->ready_count;
    loop->ready_count = 0;
    for (size_t i = 0; i < count; i++) {
        thk_client_begin_batch(loop->ready[i]->client);
        if (!send_tick(loop, loop->ready[i])) return false;
    }
    for (size_t i = 0; i < count; i++) thk_client_end_batch(loop->ready[i]->client);
    return true;
}

/* ---- Receiving ---- */

static bool receive(TimedLoop *loop, thk_client *client) {
    LoadResult *result = loop->run->result;
    thk_reply reply;
    while (thk_client_poll(client, &reply)) {
        LoadWorld *world = reply.tag;
        loop->last_reply_ns = now_ns();
        if (!succeeded(&reply, loop->run->settings->query ? "planning" : world->name)) return false;
        histogram_add(&result->latency, loop->last_reply_ns - world->intended_ns);
        result->ticks++;
        result->starts += reply.tick.start.count;
        result->cancels += reply.tick.cancel.count;
        result->request_bytes += reply.request_bytes;
        result->reply_bytes += reply.reply_bytes;
        world->in_flight = false;
        loop->in_flight--;
        world_take_reply(loop->run, world, &reply);
        if (wants_to_send(loop, world)) loop->ready[loop->ready_count++] = world;
    }
    const thk_error *failure = thk_client_failure(client);
    return !failure || complain("%s", failure->message);
}

/* Setting the timer also clears its last expiry. 0 turns it off. */
static void set_timer(TimedLoop *loop, int64_t ns) {
    if (ns == loop->timer_ns) return;
    loop->timer_ns = ns;
    struct itimerspec when = {.it_value = {ns / NS_PER_SECOND, ns % NS_PER_SECOND}};
    timerfd_settime(loop->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static bool wait_and_receive(TimedLoop *loop) {
    set_timer(loop, has_slots_left(loop) ? slot_ns(loop, loop->next_slot) : 0);
    struct epoll_event events[64];
    int64_t began = now_ns();
    int count = epoll_wait(loop->epoll, events, COUNT_OF(events), LONGEST_WAIT_MS);
    if (!loop->in_flight) loop->idle_ns += now_ns() - began;
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr && !receive(loop, events[i].data.ptr)) return false;
    }
    if (loop->in_flight &&
        now_ns() - loop->last_reply_ns > (int64_t)TIMEOUT_SECONDS * NS_PER_SECOND)
        return complain("the daemon has not answered for %d seconds", TIMEOUT_SECONDS);
    return true;
}

/* ---- The loop ---- */

static void show_progress(TimedLoop *loop, int64_t now) {
    const LoadResult *result = loop->run->result;
    if (!loop->run->settings->progress || now < loop->next_progress_ns) return;
    loop->next_progress_ns = now + NS_PER_SECOND;
    fprintf(stderr, "%4.0f s %10" PRIu64 " %s   p50 %.3f ms   p99 %.3f ms   max %.3f ms\n",
            (double)(now - loop->start_ns) / NS_PER_SECOND, result->ticks,
            loop->run->settings->query ? "queries" : "ticks", histogram_ms(&result->latency, 0.5),
            histogram_ms(&result->latency, 0.99), histogram_ms(&result->latency, 1));
}

static bool run_loop(TimedLoop *loop) {
    for (bool sending = true;;) {
        int64_t now = now_ns();
        if (interrupted() && now < loop->end_ns) loop->end_ns = now;
        mark_due_worlds(loop, now);
        if (sending && !send_ready(loop)) return false;
        /* One last round goes out after the end, for the slots just before it. */
        sending = now < loop->end_ns;
        if (loop->in_flight == 0 && !has_slots_left(loop)) return true;
        show_progress(loop, now);
        if (!wait_and_receive(loop)) return false;
    }
}

/* The processor time of this thread. Elapsed time would also count the daemon's work, whenever the
 * daemon takes this thread's core. */
static int64_t work_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void start_clock(TimedLoop *loop) {
    LoadRun *run = loop->run;
    const LoadSettings *settings = run->settings;
    loop->slot_count = settings->ticks ? (settings->ticks - 1) * run->world_count : UINT64_MAX;
    for (size_t i = 0; i < run->world_count; i++) {
        LoadWorld *world = &run->worlds[i];
        if (wants_to_send(loop, world)) loop->ready[loop->ready_count++] = world;
    }
    loop->start_work_ns = work_ns();
    loop->start_ns = now_ns();
    loop->end_ns = loop->start_ns + (int64_t)(settings->seconds * NS_PER_SECOND);
    loop->next_progress_ns = loop->start_ns + NS_PER_SECOND;
}

static void stop_clock(TimedLoop *loop) {
    LoadRun *run = loop->run;
    LoadResult *result = run->result;
    int64_t end = now_ns(), behind_ns = 0;
    for (const LoadWorld *world = run->worlds; world < run->worlds + run->world_count; world++) {
        int64_t late_ns = world->overdue ? end - next_due_ns(loop, world) : world->late_ns;
        if (late_ns > behind_ns) behind_ns = late_ns;
        result->unsent_ticks += world->overdue;
    }
    result->behind_seconds = (double)behind_ns / NS_PER_SECOND;
    result->working_seconds = (double)(work_ns() - loop->start_work_ns) / NS_PER_SECOND;
    result->active_seconds = (double)(end - loop->start_ns - loop->idle_ns) / NS_PER_SECOND;
    /* The last slot lasts as long as the others, however soon it was answered. */
    if (run->settings->rate && slot_ns(loop, loop->next_slot) > end)
        end = slot_ns(loop, loop->next_slot);
    result->seconds = (double)(end - loop->start_ns) / NS_PER_SECOND;
}

bool run_timed_loop(LoadRun *run) {
    TimedLoop loop = {
        .run = run,
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
        .ready = thk_wire_allocate_array(run->world_count, sizeof(LoadWorld *)),
    };
    struct epoll_event expiry = {.events = EPOLLIN};
    bool ran = epoll_ctl(loop.epoll, EPOLL_CTL_ADD, loop.timer, &expiry) == 0 ||
               complain("cannot create a timer: %s", strerror(errno));
    ran = ran && watch_connections(&loop);
    if (ran) {
        start_clock(&loop);
        ran = run_loop(&loop);
        stop_clock(&loop);
    }
    free(loop.ready);
    close(loop.timer);
    close(loop.epoll);
    return ran;
}
