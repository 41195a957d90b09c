#include "worlds/world.h"

#include <replay/bytes.h>

#include "base/log.h"

World *world_create(thk_value name, BrainVersion *version) {
    World *world = thk_wire_allocate(sizeof *world + name.count);
    world->name = place_bytes(world->name_bytes, name);
    world->version = brain_version_retain(version);
    return world;
}

void world_destroy(World *world) {
    live_clear(&world->live);
    brain_version_release(world->version);
    thk_buffer_free(&world->holder.name);
    free(world->health.cause);
    free(world->published.health.cause);
    free(world);
}

void world_health_set(WorldHealth *health, WorldCondition condition, const char *cause) {
    free(health->cause);
    *health = (WorldHealth){condition, thk_wire_copy_text(cause)};
}

void world_set_aside(World *world, const thk_error *cause) {
    world_health_set(&world->health, WORLD_SET_ASIDE, cause->message);
    log_error("setting world %s aside: %s", thk_wire_show(world->name).text, cause->message);
}

LogRecord world_next_record(const World *world, const thk_world *state, Entry entry) {
    LogPosition head = world->head;
    head.position++;
    head.logged += RECORD_OVERHEAD_BYTES + entry.bytes.count + entry.searches.count;
    if (state) head.stats = thk_world_get_stats(state);
    return (LogRecord){world->id, head, entry};
}
