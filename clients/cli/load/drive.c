/* The timed loop of a load run.
 *
 * At a fixed rate, time is cut into slots that go round the worlds, which spreads their ticks
 * evenly. It waits on epoll with a timerfd, because a wait in whole milliseconds would add more to
 * the latency than a small tick takes. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "load/fleet.h"
#include "support/connect.h"
#include "support/system.h"

enum { PATIENCE_SECONDS = 30, LONGEST_WAIT_MS = 100 };

typedef struct {
    Fleet *fleet;
    int epoll, timer;
    int64_t start_ns, end_ns, timer_ns, last_reply_ns, next_progress_ns;
    uint64_t next_slot, slot_count;
    size_t in_flight;
    World **ready; /* those to send for at the next chance */
    size_t ready_count;
} Drive;

static int64_t slot_ns(const Drive *drive, uint64_t slot) {
    double slots_per_second = drive->fleet->plan->rate * (double)drive->fleet->world_count;
    return drive->start_ns + (int64_t)((double)slot / slots_per_second * NS_PER_SECOND);
}

static bool has_slots_left(const Drive *drive) {
    return drive->fleet->plan->rate && drive->next_slot < drive->slot_count &&
           slot_ns(drive, drive->next_slot) < drive->end_ns;
}

static bool wants_to_send(const Drive *drive, const World *world) {
    const LoadPlan *plan = drive->fleet->plan;
    return plan->rate ? world->owed > 0 : world->ticks != plan->ticks;
}

static bool watch_connections(const Drive *drive) {
    for (size_t i = 0; i < drive->fleet->plan->connections; i++) {
        thk_client *client = drive->fleet->clients[i];
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
        int fd = thk_client_fd(client);
        if (fd < 0 || epoll_ctl(drive->epoll, EPOLL_CTL_ADD, fd, &event) != 0)
            return complain("cannot watch a connection: %s", strerror(errno));
    }
    return true;
}

/* ---- Sending ---- */

static void pass_slots(Drive *drive, int64_t now) {
    Fleet *fleet = drive->fleet;
    while (has_slots_left(drive) && slot_ns(drive, drive->next_slot) <= now) {
        World *world = &fleet->worlds[drive->next_slot++ % fleet->world_count];
        if (world->owed++ == 0 && !world->in_flight) drive->ready[drive->ready_count++] = world;
    }
}

static bool send_tick(Drive *drive, World *world) {
    Fleet *fleet = drive->fleet;
    if (fleet->plan->rate) {
        uint64_t round = world->ticks - 1, place = (uint64_t)(world - fleet->worlds);
        world->intended_ns = slot_ns(drive, round * fleet->world_count + place);
        world->owed--;
    } else {
        world->intended_ns = now_ns();
    }
    if (drive->in_flight++ == 0) drive->last_reply_ns = now_ns();
    world->in_flight = true;
    thk_error error;
    if (world_send(fleet, world, &error))
        return complain("sending for %s: %s", world->name, error.message);
    return true;
}

static bool send_ready(Drive *drive) {
    size_t count = drive->ready_count;
    drive->ready_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!send_tick(drive, drive->ready[i])) return false;
    }
    return true;
}

/* ---- Receiving ---- */

static bool receive(Drive *drive, thk_client *client) {
    LoadResult *result = drive->fleet->result;
    thk_reply reply;
    while (thk_client_poll(client, &reply)) {
        World *world = reply.tag;
        drive->last_reply_ns = now_ns();
        if (!succeeded(&reply, drive->fleet->plan->query ? "planning" : world->name)) return false;
        histogram_add(&result->latency, drive->last_reply_ns - world->intended_ns);
        result->ticks++;
        result->starts += reply.tick.start.count;
        result->cancels += reply.tick.cancel.count;
        result->request_bytes += reply.request_bytes;
        result->reply_bytes += reply.reply_bytes;
        world->in_flight = false;
        drive->in_flight--;
        world_advance(drive->fleet, world, &reply);
        if (wants_to_send(drive, world)) drive->ready[drive->ready_count++] = world;
    }
    const thk_error *failure = thk_client_failure(client);
    return !failure || complain("%s", failure->message);
}

/* Setting the timer also clears its last expiry. 0 turns it off. */
static void set_timer(Drive *drive, int64_t ns) {
    if (ns == drive->timer_ns) return;
    drive->timer_ns = ns;
    struct itimerspec when = {.it_value = {ns / NS_PER_SECOND, ns % NS_PER_SECOND}};
    timerfd_settime(drive->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static bool wait_and_receive(Drive *drive) {
    set_timer(drive, has_slots_left(drive) ? slot_ns(drive, drive->next_slot) : 0);
    struct epoll_event events[64];
    int count = epoll_wait(drive->epoll, events, COUNT_OF(events), LONGEST_WAIT_MS);
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr && !receive(drive, events[i].data.ptr)) return false;
    }
    if (drive->in_flight &&
        now_ns() - drive->last_reply_ns > (int64_t)PATIENCE_SECONDS * NS_PER_SECOND)
        return complain("the daemon has not answered for %d seconds", PATIENCE_SECONDS);
    return true;
}

/* ---- The loop ---- */

static void show_progress(Drive *drive, int64_t now) {
    const LoadResult *result = drive->fleet->result;
    if (!drive->fleet->plan->progress || now < drive->next_progress_ns) return;
    drive->next_progress_ns = now + NS_PER_SECOND;
    fprintf(stderr, "%4.0f s %10" PRIu64 " %s   p50 %.3f ms   p99 %.3f ms   max %.3f ms\n",
            (double)(now - drive->start_ns) / NS_PER_SECOND, result->ticks,
            drive->fleet->plan->query ? "queries" : "ticks", histogram_ms(&result->latency, 0.5),
            histogram_ms(&result->latency, 0.99), histogram_ms(&result->latency, 1));
}

static bool run_loop(Drive *drive) {
    for (bool sending = true;;) {
        int64_t now = now_ns();
        if (interrupted() && now < drive->end_ns) drive->end_ns = now;
        pass_slots(drive, now);
        if (sending && !send_ready(drive)) return false;
        /* One last round goes out after the end, for the slots just before it. */
        sending = now < drive->end_ns;
        if (drive->in_flight == 0 && !has_slots_left(drive)) return true;
        show_progress(drive, now);
        if (!wait_and_receive(drive)) return false;
    }
}

static void start_clock(Drive *drive) {
    Fleet *fleet = drive->fleet;
    const LoadPlan *plan = fleet->plan;
    drive->slot_count = plan->ticks ? (plan->ticks - 1) * fleet->world_count : UINT64_MAX;
    for (size_t i = 0; i < fleet->world_count; i++) {
        World *world = &fleet->worlds[i];
        if (wants_to_send(drive, world)) drive->ready[drive->ready_count++] = world;
    }
    drive->start_ns = now_ns();
    drive->end_ns = drive->start_ns + (int64_t)(plan->seconds * NS_PER_SECOND);
    drive->next_progress_ns = drive->start_ns + NS_PER_SECOND;
}

static void stop_clock(Drive *drive) {
    Fleet *fleet = drive->fleet;
    int64_t end = now_ns();
    /* The last slot lasts as long as the others, however soon it was answered. */
    if (fleet->plan->rate && slot_ns(drive, drive->next_slot) > end)
        end = slot_ns(drive, drive->next_slot);
    fleet->result->seconds = (double)(end - drive->start_ns) / NS_PER_SECOND;
    for (size_t i = 0; i < fleet->world_count; i++)
        fleet->result->unsent_ticks += fleet->worlds[i].owed;
}

bool fleet_drive(Fleet *fleet) {
    Drive drive = {
        .fleet = fleet,
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
        .ready = thk_wire_allocate_array(fleet->world_count, sizeof(World *)),
    };
    struct epoll_event expiry = {.events = EPOLLIN};
    bool ran = epoll_ctl(drive.epoll, EPOLL_CTL_ADD, drive.timer, &expiry) == 0 ||
               complain("cannot create a timer: %s", strerror(errno));
    ran = ran && watch_connections(&drive);
    if (ran) {
        start_clock(&drive);
        ran = run_loop(&drive);
        stop_clock(&drive);
    }
    free(drive.ready);
    close(drive.timer);
    close(drive.epoll);
    return ran;
}
