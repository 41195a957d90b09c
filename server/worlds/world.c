#include "world.h"

#include <utlist.h>

#include "log.h"

World *world_create(thk_value name, Edition *edition) {
    World *world = thk_wire_allocate(sizeof *world + name.count);
    world->name = thk_text(memcpy(world->name_bytes, name.as.text, name.count), name.count);
    world->edition = edition_retain(edition);
    return world;
}

void world_destroy(World *world) {
    live_clear(&world->live);
    tap_close(&world->tap);
    edition_release(world->edition);
    free(world->problem);
    free(world);
}

/* ---- In and out of memory ---- */

static thk_status rebuild(Store *store, World *world, Workshop *workshop, thk_error *error) {
    const Edition *edition = world->edition;
    StoredHistory history = store_history(store, world->id, REPLAY_TO_END, world->mark.position);
    Replay replay = {&history.history, workshop, edition->stored.source,
                     .known_brain = edition->compiled};
    thk_status status = replay_until(&replay, REPLAY_TO_END, error);
    if (status == THK_OK) {
        world->live = replay.world;
        replay.world = (LiveWorld){0};
    }
    replay_free(&replay);
    stored_history_free(&history);
    return status;
}

void world_set_aside(World *world, const thk_error *cause) {
    world->problem = thk_wire_copy_text(cause->message);
    log_error("setting world %s aside: %s", thk_wire_show(world->name).text, world->problem);
}

thk_status world_wake(Service *service, World *world, Workshop *workshop, thk_error *error) {
    if (world->live.state) return THK_OK;
    if (!world->problem) {
        thk_error cause;
        thk_status status = rebuild(service->store, world, workshop, &cause);
        /* A newer image was on its way, and has replaced what was being read. */
        if (status == THK_NOT_FOUND) status = rebuild(service->store, world, workshop, &cause);
        if (status == THK_OK) return THK_OK;
        if (status == THK_STORAGE) { /* a disk that fails now may work later */
            *error = cause;
            return status;
        }
        world_set_aside(world, &cause);
    }
    return thk_wire_fail(error, THK_STORAGE, "world %s is set aside: %s",
                         thk_wire_show(world->name).text, world->problem);
}

thk_status world_wake_for_client(Service *service, World *world, Workshop *workshop,
                                 thk_error *error) {
    if (!world->live.state && !world->problem &&
        check_memory(service, "bringing a world back", error))
        return error->status;
    return world_wake(service, world, workshop, error);
}

void world_unload(World *world) {
    live_clear(&world->live);
    world->epoch++;
}

void world_replace_state(World *world, thk_world *state) {
    thk_world_destroy(world->live.state);
    world->live.state = state;
    world->epoch++;
}

Step world_next_step(const World *world, const thk_world *state, thk_value request) {
    return (Step){world->id,
                  {.position = world->mark.position + 1,
                   .logged = world->mark.logged + STEP_BYTES + request.count,
                   .next_seq = world->live.resend.last_seq + 1,
                   .stats = thk_world_get_stats(state)},
                  .request = request};
}

/* ---- Memory ---- */

thk_status check_memory(Service *service, const char *what, thk_error *error) {
    const Limits *limits = &service->config.limits;
    if (service->resident_bytes <= (uint64_t)limits->memory_mebibytes * MIB) return THK_OK;
    return REFUSE_OVER_LIMIT(error, limits, memory_mebibytes, what);
}

thk_status world_check_size(Service *service, const World *world, thk_error *error) {
    const Limits *limits = &service->config.limits;
    size_t bytes = thk_world_get_stats(world->live.state).bytes;
    if (bytes > (uint64_t)limits->world_mebibytes * MIB)
        return REFUSE_OVER_LIMIT(error, limits, world_mebibytes, "the world's memory");
    /* A small world is not stopped for what the large ones hold. */
    size_t held = bytes + world->live.resend.bytes;
    if (held * service->resident_count <= (uint64_t)limits->memory_mebibytes * MIB) return THK_OK;
    return check_memory(service, "the memory of all worlds", error);
}

void world_publish(Service *service, World *world) {
    bool is_resident = world->live.state != NULL;
    size_t bytes = is_resident ? thk_world_get_stats(world->live.state).bytes : 0;
    service->resident_bytes +=
        bytes + world->live.resend.bytes - world->bytes - world->resend_bytes;
    world->bytes = bytes;
    world->resend_bytes = world->live.resend.bytes;
    world->listed_problem = world->problem;
    if (is_resident == world->is_resident) return;
    world->is_resident = is_resident;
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
    if (!world->is_resident) return;
    world->used_at = uv_hrtime();
    DL_DELETE(service->residents, world);
    DL_APPEND(service->residents, world);
}
