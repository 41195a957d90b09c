#include "worlds/residency.h"

#include <utlist.h>

#include "base/log.h"
#include "worlds/quota.h"
#include "worlds/recovery.h"

thk_status world_load(Service *service, World *world, TickResources *resources, thk_error *error) {
    if (world->live.state) return THK_OK;
    if (world->health.condition != WORLD_SET_ASIDE) {
        thk_status status = quota_take_for_rebuild(service, world, error);
        if (status == THK_OK) status = recovery_rebuild(service, world, resources, error);
        quota_count_world(service, world);
        if (world->health.condition != WORLD_SET_ASIDE) return status;
    }
    return thk_wire_fail(error, THK_STORAGE, "world %s is set aside: %s",
                         thk_wire_show(world->name).text, world->health.cause);
}

void world_unload(Service *service, World *world) {
    live_clear(&world->live);
    world->generation++;
    quota_count_world(service, world);
}

void world_publish(Service *service, World *world) {
    bool is_resident = world->live.state != NULL;
    quota_count_world(service, world);
    world->published.bytes = is_resident ? thk_world_get_stats(world->live.state).bytes : 0;
    world->published.sleeping_agents =
        is_resident ? thk_world_sleeping_agents(world->live.state) : 0;
    world->published.resend_bytes = world->live.resend.bytes;
    if (world->published.health.condition != world->health.condition)
        world_health_set(&world->published.health, world->health.condition, world->health.cause);
    world->checkpoints.needs_two_images |= world->has_unusable_image;
    world->has_unusable_image = false;

    if (is_resident == world->published.is_resident) return;
    world->published.is_resident = is_resident;
    world->used_at = 0;
    if (is_resident) {
        service->resident_count++;
        DL_PREPEND(service->residents, world);
    } else {
        service->resident_count--;
        DL_DELETE(service->residents, world);
    }
}

void world_touch(Service *service, World *world) {
    if (!world->published.is_resident) return;
    world->used_at = uv_now(service->loop) * 1000 * 1000; /* cheaper than reading the clock */
    DL_DELETE(service->residents, world);
    DL_APPEND(service->residents, world);
}

/* ---- Making room ---- */

/* A world that has been busy for longer than this may be stuck, so nobody waits for it. */
enum { MOST_BUSY_MS = 1000 };

typedef struct {
    Job job; /* must be first: callbacks cast it to this struct */
    Service *service;
    World *larger, *smaller;
    Job *waiting;
} Eviction;

static void unload_larger(Job *job, Worker *worker) {
    (void)worker;
    const Eviction *eviction = (Eviction *)job;
    world_unload(eviction->service, eviction->larger);
}

/* The memory is taken here, before the larger world's next request can take it back. */
static void repeat_waiting_job(Job *job) {
    Eviction *eviction = (Eviction *)job;
    Service *service = eviction->service;
    world_publish(service, eviction->larger);
    quota_take_for_rebuild(service, eviction->smaller, &(thk_error){0});
    scheduler_repeat(service->scheduler, eviction->waiting);
    free(eviction);
}

bool world_make_room(Service *service, World *world, Job *job) {
    World *largest = NULL;
    size_t bytes = world->head.stats.bytes;
    for (World *other = service->catalog.worlds; other; other = other->hh.next) {
        const Mailbox *mailbox = &other->mailbox;
        bool may_be_stuck =
            mailbox->busy && uv_now(service->loop) - mailbox->busy_since_ms > MOST_BUSY_MS;
        bool may_hold_memory = other->published.is_resident || mailbox->busy;
        if (!may_hold_memory || may_be_stuck || other->head.stats.bytes <= bytes) continue;
        largest = other;
        bytes = other->head.stats.bytes;
    }
    if (!largest) return false;
    log_warning("world %s leaves memory to make room for the smaller world %s",
                thk_wire_show(largest->name).text, thk_wire_show(world->name).text);
    Eviction *eviction = thk_wire_allocate(sizeof *eviction);
    *eviction = (Eviction){{unload_larger, repeat_waiting_job}, service, largest, world, job};
    scheduler_submit(service->scheduler, &largest->mailbox, &eviction->job);
    return true;
}
