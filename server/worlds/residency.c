#include "worlds/residency.h"

#include <utlist.h>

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

void world_replace_state(World *world, thk_world *state) {
    thk_world_destroy(world->live.state);
    world->live.state = state;
    world->generation++;
}

void world_publish(Service *service, World *world) {
    bool is_resident = world->live.state != NULL;
    quota_count_world(service, world);
    world->published.bytes = is_resident ? thk_world_get_stats(world->live.state).bytes : 0;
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
    world->used_at = uv_hrtime();
    DL_DELETE(service->residents, world);
    DL_APPEND(service->residents, world);
}
