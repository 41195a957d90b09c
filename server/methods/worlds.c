/* world.list, world.create, world.restore and world.drop. */
#include <inttypes.h>
#include <replay/archive.h>
#include <replay/bytes.h>
#include <replay/source.h>

#include "methods/methods.h"
#include "worlds/quota.h"
#include "worlds/residency.h"

/* The world that a call adds or removes. */
typedef struct {
    World *world;
    ImageSummary images;
} WorldChange;

static WorldChange *change_of(Call *call) { return (WorldChange *)call->state; }

/* ---- world.list ---- */

static void pack_summary(thk_buffer *out, const World *world, thk_value brain, size_t bytes) {
    const thk_world_stats *stats = &world->head.stats;
    const WorldHealth *health = &world->published.health;
    thk_entry summary[] = {
        thk_pair("world", world->name),
        thk_pair("brain", brain),
        thk_pair("next_seq", thk_uint(world->head.next_seq)),
        thk_pair("ticks", thk_uint(stats->ticks)),
        thk_pair("now", thk_float(stats->now)),
        thk_pair("entities", thk_uint(stats->entities)),
        thk_pair("agents", thk_uint(stats->agents)),
        thk_pair("sleeping_agents", thk_uint(world->published.sleeping_agents)),
        thk_pair("open_tickets", thk_uint(stats->open_tickets)),
        thk_pair("bytes", thk_uint(bytes)),
        thk_pair(health->condition == WORLD_SET_ASIDE ? "problem" : "needs_resync",
                 health->cause ? thk_string(health->cause) : thk_nil())};
    thk_pack(out, thk_map(summary, THK_LENGTH(summary) - !health->cause));
}

static thk_status run_list(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    const Catalog *catalog = &call->service->catalog;
    thk_pack_array(&call->reply, catalog->world_count);
    for (const World *world = catalog->worlds; world; world = world->hh.next)
        pack_summary(&call->reply, world, world->brain->name, world->published.bytes);
    return THK_OK;
}

const MethodHandler world_list_handler = {
    .start = call_start_on_loop, .run = run_list, .has_large_reply = true};

/* ---- What world.create and world.restore share ---- */

static thk_status check_name_is_free(Call *call, thk_value name) {
    if (!catalog_find_world(&call->service->catalog, name, NULL)) return THK_OK;
    return thk_wire_fail(&call->error, THK_EXISTS, "world %s already exists",
                         thk_wire_show(name).text);
}

static thk_status check_world_count(Call *call) {
    const Limits *limits = &call->service->config.limits;
    if (call->service->catalog.world_count < limits->worlds) return THK_OK;
    return REFUSE_OVER_LIMIT(&call->error, limits, worlds, "another world");
}

static thk_status store_world(Call *call, World *world, TickResources *resources) {
    Store *store = call->service->store;
    StoredBrain *brain = &world->version->stored;
    NewImage image = {.head = world->head, brain, live_save(&world->live, resources)};
    uint64_t size = image.snapshot.size;
    image.has_spare = !quota_check_disk(call->service, 0, 2 * size, FOR_UPKEEP, &(thk_error){0});
    if (quota_check_disk(call->service, 0, size, FOR_ADDITIONS, &call->error) == THK_OK)
        store->methods->add_world(store, world->name, brain, &image, &call->error);
    thk_buffer_free(&image.snapshot);
    world->id = image.world;
    ImageSummary *images = &change_of(call)->images;
    *images = (ImageSummary){{.head = world->head, .size = size}};
    if (call->error.status == THK_OK) history_summarize(store, world->id, images, &(thk_error){0});
    return call->error.status;
}

/* Makes the world with `snapshot`, or an empty one if that is nil. */
static thk_status add_world(Call *call, const thk_params *params, BrainVersion *version,
                            thk_value snapshot, TickResources *resources) {
    World *world = world_create(params->world, version);
    MemoryGrant grant = {call->service, resources->workspace, .adds_entities = true};
    thk_status status = THK_OK;
    memory_grant_begin(&grant);
    if (snapshot.kind == THK_NIL)
        world->live =
            live_create(resources, version->compiled, params->seed, params->planning_budget);
    else status = live_restore(&world->live, resources, version->compiled, snapshot, &call->error);
    if (status == THK_OK) {
        world->head = (LogPosition){.next_seq = world->live.resend.last_seq + 1,
                                    .stats = thk_world_get_stats(world->live.state)};
        memory_grant_allows(&grant, world->head.stats.bytes, 0);
    }
    quota_count_world(call->service, world);
    if (memory_grant_end(&grant, status, &call->error) || store_world(call, world, resources)) {
        world_unload(call->service, world);
        world_destroy(world);
    } else {
        pack_summary(&call->reply, world, version->stored.name, world->head.stats.bytes);
        change_of(call)->world = world;
    }
    thk_workspace_trim(resources->workspace);
    return call->error.status;
}

/* An error waits too: `exists` may tell a client that its earlier sending has worked. */
static void conclude_adding(Call *call) {
    Service *service = call->service;
    World *world = change_of(call)->world;
    if (world) {
        catalog_add_world(&service->catalog, world);
        checkpointer_adopt(world, change_of(call)->images);
        holders_add_barrier(service, world);
        world_publish(service, world);
        world_touch(service, world);
    }
    call_finish_when_durable(call);
}

/* ---- world.create ---- */

static thk_status check_planning_budget(Call *call, uint64_t budget) {
    if (!budget || (budget >= THK_LEAST_PLANNING_BUDGET && budget <= THK_MOST_PLANNING_BUDGET))
        return THK_OK;
    return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                         "world.create: `planning_budget` is %" PRIu64
                         ", and must be from %d to %d",
                         budget, THK_LEAST_PLANNING_BUDGET, THK_MOST_PLANNING_BUDGET);
}

static thk_status run_create(Call *call, const thk_params *params, Worker *worker) {
    if (check_planning_budget(call, params->planning_budget) ||
        check_name_is_free(call, params->world))
        return call->error.status;
    const Brain *brain =
        catalog_find_usable_brain(&call->service->catalog, params->brain, &call->error);
    if (!brain || check_world_count(call)) return call->error.status;
    return add_world(call, params, brain->version, thk_nil(), &worker->resources);
}

const MethodHandler world_create_handler = {.state_size = sizeof(WorldChange),
                                            .start = call_start_in_catalog,
                                            .run = run_create,
                                            .conclude = conclude_adding};

/* ---- world.restore ---- */

static BrainVersion *compile_saved_brain(Call *call, thk_value name, const SavedImage *image) {
    Service *service = call->service;
    if (quota_check_brain_count(service, &call->error)) return NULL;
    thk_error cause;
    BrainVersion *version = quota_compile_brain(service, name, image->source, NULL, &cause);
    if (!version)
        thk_wire_fail(&call->error, cause.status, "the image's brain doesn't compile here%s%s: %s",
                      image->plugins.count ? "; it was saved with the plugins " : "",
                      image->plugins.count ? thk_wire_show(image->plugins).text : "",
                      cause.message);
    return version;
}

/* The caller releases it. A brain that is here already is never changed. */
static BrainVersion *find_saved_brain(Call *call, thk_value name, const SavedImage *image) {
    const Catalog *catalog = &call->service->catalog;
    const Brain *brain = catalog_find_brain(catalog, name, NULL);
    if (!brain) return compile_saved_brain(call, name, image);
    if (!source_has_same_texts(brain->version->stored.source, image->source)) {
        thk_wire_fail(&call->error, THK_EXISTS,
                      "brain %s is loaded with other source than the image's; give the image's "
                      "a free name with `brain`",
                      thk_wire_show(name).text);
        return NULL;
    }
    brain = catalog_find_usable_brain(catalog, name, &call->error);
    return brain ? brain_version_retain(brain->version) : NULL;
}

static thk_status restore_image(Call *call, const thk_params *params, thk_value bytes,
                                Worker *worker) {
    static const thk_param name_param = {.name = "brain", .type = THK_PARAM_NAME};
    SavedImage image;
    thk_value name = params->brain;
    if (saved_image_read(bytes, &image, &call->error) ||
        (name.kind == THK_NIL &&
         thk_read_param(&name_param, "the image", image.brain, &name, &call->error)))
        return call->error.status;
    BrainVersion *version = find_saved_brain(call, name, &image);
    if (version) add_world(call, params, version, image.snapshot, &worker->resources);
    brain_version_release(version);
    return call->error.status;
}

/* The connection's later requests wait for this one, so the job may use its upload. */
static void clear_upload(Call *call) {
    call->service->memory_used -= call->peer->upload.size;
    thk_buffer_free(&call->peer->upload);
}

static thk_status add_part(Call *call, const thk_params *params) {
    thk_buffer *upload = &call->peer->upload;
    uint64_t size = upload->size + params->image.count;
    if (params->offset != upload->size)
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "world.restore: `offset` is %" PRIu64 ", but this connection has sent "
                             "%zu bytes of the image; start again from 0",
                             params->offset, upload->size);
    if (size > UINT32_MAX)
        return thk_wire_fail(&call->error, THK_LIMIT,
                             "world.restore: an image must be below 4 GiB");
    if (quota_take_memory(call->service, params->image.count, size, FOR_UPKEEP, "the image",
                          &call->error))
        return call->error.status;
    thk_buffer_append(upload, params->image.as.text, params->image.count);
    return THK_OK;
}

static thk_status run_restore(Call *call, const thk_params *params, Worker *worker) {
    bool is_in_parts = params->more || params->offset > 0;
    if (params->offset == 0) clear_upload(call);
    bool is_taken = !check_name_is_free(call, params->world) && !check_world_count(call) &&
                    !(is_in_parts && add_part(call, params));
    if (is_taken && params->more) {
        thk_pack_map(&call->reply, 0);
        return THK_OK;
    }
    if (is_taken)
        restore_image(call, params, is_in_parts ? bytes_of(call->peer->upload) : params->image,
                      worker);
    clear_upload(call);
    return call->error.status;
}

const MethodHandler world_restore_handler = {.state_size = sizeof(WorldChange),
                                             .start = call_start_in_catalog,
                                             .run = run_restore,
                                             .conclude = conclude_adding};

/* ---- world.drop: the name goes at once, and the rest in the last job of its mailbox ---- */

static thk_status run_drop(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    Store *store = call->service->store;
    World *world = catalog_find_world(&call->service->catalog, params->world, &call->error);
    if (!world ||
        (store->persistence && store->persistence->drop_world(store, world->id, &call->error)))
        return call->error.status;
    change_of(call)->world = world;
    thk_pack_map(&call->reply, 0);
    return THK_OK;
}

static void erase_world(Job *job, Worker *worker) {
    (void)worker;
    Call *call = (Call *)job;
    Store *store = call->service->store;
    World *world = change_of(call)->world;
    world_unload(call->service, world);
    store->methods->erase_world(store, world->id, &(thk_error){0}); /* or else the next start */
}

static void free_world(Job *job) {
    Call *call = (Call *)job;
    World *world = change_of(call)->world;
    world->stored_bytes = 0;
    world_publish(call->service, world);
    checkpointer_forget(world);
    holders_forget_world(call->service, world);
    world_destroy(world);
    call_finish_when_durable(call);
}

static void conclude_drop(Call *call) {
    Service *service = call->service;
    World *world = change_of(call)->world;
    if (!world) {
        call_finish_when_durable(call);
        return;
    }
    checkpointer_skip(&service->checkpointer, world);
    catalog_remove_world(&service->catalog, world);
    searches_end_unwanted(&service->searches);
    call_continue(call, &world->mailbox, erase_world, free_world);
}

const MethodHandler world_drop_handler = {.state_size = sizeof(WorldChange),
                                          .start = call_start_in_catalog,
                                          .run = run_drop,
                                          .conclude = conclude_drop};
