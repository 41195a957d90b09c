#include "debugger/views.h"

enum { MOST_LISTED = 200 };

static json_t *describe_world(const World *world) {
    const thk_world_stats *stats = &world->head.stats;
    const char *problem = world->published.health.cause;
    return json_pack("{so so so so so sf so}", "name", json_of(world->name), "brain",
                     json_of(world->brain->name), "ticks", json_of_count(stats->ticks), "entities",
                     json_of_count(stats->entities), "agents", json_of_count(stats->agents),
                     "busy_ms", (double)world->busy_ns / 1e6, "problem",
                     json_of(problem ? thk_string(problem) : thk_nil()));
}

json_t *describe_worlds(const Service *service, thk_value part) {
    json_t *worlds = json_array();
    size_t count = 0;
    for (const World *world = service->catalog.worlds; world; world = world->hh.next) {
        if (part.count && !memmem(world->name.as.text, world->name.count, part.as.text, part.count))
            continue;
        if (count++ < MOST_LISTED) json_array_append_new(worlds, describe_world(world));
    }
    return json_pack("{so so sf}", "worlds", worlds, "count", json_of_count(count), "clock",
                     (double)(uv_hrtime() - service->started_at) / 1e9);
}
