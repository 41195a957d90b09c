/* The methods that create, restore, list and drop worlds. */
#include "history/archive.h"
#include "history/source.h"
#include "rpc/call.h"

/* ---- world.list ---- */

static void pack_summary(thk_buffer *out, const World *world, thk_value brain, size_t bytes) {
    const thk_world_stats *stats = &world->mark.stats;
    const char *problem = world->listed_problem;
    thk_entry summary[] = {thk_pair("world", world->name),
                           thk_pair("brain", brain),
                           thk_pair("next_seq", thk_uint(world->mark.next_seq)),
                           thk_pair("ticks", thk_uint(stats->ticks)),
                           thk_pair("now", thk_float(stats->now)),
                           thk_pair("entities", thk_uint(stats->entities)),
                           thk_pair("agents", thk_uint(stats->agents)),
                           thk_pair("open_tickets", thk_uint(stats->open_tickets)),
                           thk_pair("bytes", thk_uint(bytes)),
                           thk_pair("problem", problem ? thk_string(problem) : thk_nil())};
    thk_pack(out, thk_map(summary, THK_LENGTH(summary) - !problem));
}

static thk_status run_list(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    thk_pack_array(&call->reply, HASH_COUNT(call->service->worlds));
    for (const World *world = call->service->worlds; world; world = world->hh.next)
        pack_summary(&call->reply, world, world->brain->name, world->bytes);
    return THK_OK;
}

const Method world_list_method = {
    .name = "world.list", .params = thk_no_params, .turn = AFTER_EARLIER, .run = run_list};

/* ---- What world.create and world.restore share ---- */

static thk_status check_name_is_free(Call *call, thk_value name) {
    if (!service_find_world(call->service, name, NULL)) return THK_OK;
    return thk_wire_fail(&call->error, THK_EXISTS, "world %s already exists",
                         thk_wire_show(name).text);
}

static thk_status check_room(Call *call) {
    const Limits *limits = &call->service->config.limits;
    if (HASH_COUNT(call->service->worlds) >= limits->worlds)
        return REFUSE_OVER_LIMIT(&call->error, limits, worlds, "another world");
    return check_memory(call->service, "another world", &call->error);
}

static thk_status store_world(Call *call, World *world, Workshop *workshop) {
    StoredWorld stored = {.name = world->name, .mark = world->mark};
    thk_buffer snapshot = live_save(&world->live, workshop);
    thk_status status = store_add_world(call->service->store, &stored, &world->edition->stored,
                                        snapshot, &call->error);
    thk_buffer_free(&snapshot);
    world->id = stored.id;
    world->upkeep.shelf = stored.shelf;
    return status;
}

/* Takes `live`. */
static thk_status add_world(Call *call, thk_value name, Edition *edition, LiveWorld live,
                            Workshop *workshop) {
    World *world = world_create(name, edition);
    world->live = live;
    world->mark =
        (Mark){.next_seq = live.resend.last_seq + 1, .stats = thk_world_get_stats(live.state)};
    if (world_check_size(call->service, world, &call->error) ||
        (call->service->store && store_world(call, world, workshop))) {
        world_destroy(world);
        return call->error.status;
    }
    pack_summary(&call->reply, world, edition->stored.name, world->mark.stats.bytes);
    call->subject = world;
    return THK_OK;
}

static void list_world(Call *call) {
    service_list_world(call->service, call->subject);
    call_finish(call);
}

/* ---- world.create ---- */

static thk_status run_create(Call *call, const thk_params *params, Worker *worker) {
    if (check_name_is_free(call, params->world)) return call->error.status;
    const Brain *brain = service_find_usable_brain(call->service, params->brain, &call->error);
    if (!brain || check_room(call)) return call->error.status;
    LiveWorld live = live_create(&worker->workshop, brain->edition->compiled, params->seed);
    return add_world(call, params->world, brain->edition, live, &worker->workshop);
}

const Method world_create_method = {.name = "world.create",
                                    .params = thk_world_create_params,
                                    .place = ON_CATALOG,
                                    .turn = BEFORE_LATER,
                                    .is_control = true,
                                    .run = run_create,
                                    .proceed = list_world};

/* ---- world.restore ---- */

static Edition *compile_saved_brain(Call *call, thk_value name, const SavedImage *image) {
    Service *service = call->service;
    if (service_check_brain_room(service, &call->error) ||
        service_check_source(service, image->source, &call->error))
        return NULL;
    thk_error cause;
    thk_brain *compiled = source_compile(service->plugins->registry, image->source, NULL, &cause);
    if (compiled) return edition_create(name, image->source, compiled);
    thk_wire_fail(&call->error, cause.status, "the image's brain doesn't compile here%s%s: %s",
                  image->plugins.count ? "; it was saved with the plugins " : "",
                  image->plugins.count ? thk_wire_show(image->plugins).text : "", cause.message);
    return NULL;
}

/* The caller releases it. A brain that is here already is never changed. */
static Edition *find_saved_brain(Call *call, thk_value name, const SavedImage *image) {
    const Brain *brain = service_find_brain(call->service, name, NULL);
    if (!brain) return compile_saved_brain(call, name, image);
    if (!source_has_same_texts(brain->edition->stored.source, image->source)) {
        thk_wire_fail(&call->error, THK_EXISTS,
                      "brain %s is loaded with other source than the image's; give the image's "
                      "a free name with `brain`",
                      thk_wire_show(name).text);
        return NULL;
    }
    brain = service_find_usable_brain(call->service, name, &call->error);
    return brain ? edition_retain(brain->edition) : NULL;
}

static thk_status run_restore(Call *call, const thk_params *params, Worker *worker) {
    static const thk_param name_param = {.name = "brain", .type = THK_PARAM_NAME};
    SavedImage image;
    thk_value name = params->brain;
    if (check_name_is_free(call, params->world) || check_room(call) ||
        saved_image_read(params->image, &image, &call->error) ||
        (name.kind == THK_NIL &&
         thk_read_param(&name_param, "the image", image.brain, &name, &call->error)))
        return call->error.status;
    call->edition = find_saved_brain(call, name, &image);
    LiveWorld live;
    if (!call->edition || live_restore(&live, &worker->workshop, call->edition->compiled,
                                       image.snapshot, &call->error))
        return call->error.status;
    return add_world(call, params->world, call->edition, live, &worker->workshop);
}

const Method world_restore_method = {.name = "world.restore",
                                     .params = thk_world_restore_params,
                                     .place = ON_CATALOG,
                                     .turn = BEFORE_LATER,
                                     .run = run_restore,
                                     .proceed = list_world};

/* ---- world.drop: the name goes at once, and the rest in the last job of its mailbox ---- */

static thk_status run_drop(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    Store *store = call->service->store;
    call->subject = service_find_world(call->service, params->world, &call->error);
    if (!call->subject) return call->error.status;
    thk_pack_map(&call->reply, 0);
    return store ? store_drop_world(store, call->subject->id, &call->error) : THK_OK;
}

static void erase_world(Job *job, Worker *worker) {
    (void)worker;
    Call *call = (Call *)job;
    Store *store = call->service->store;
    world_unload(call->subject);
    if (store) store_erase_world(store, call->subject->id, &(thk_error){0}); /* or the next start */
}

static void free_world(Job *job) {
    Call *call = (Call *)job;
    world_publish(call->service, call->subject);
    keeper_forget(call->subject);
    world_destroy(call->subject);
    call_finish(call);
}

static void unlist_world(Call *call) {
    service_unlist_world(call->service, call->subject);
    searches_sweep(&call->service->searches);
    call_continue(call, &call->subject->mailbox, erase_world, free_world);
}

const Method world_drop_method = {.name = "world.drop",
                                  .params = thk_world_drop_params,
                                  .place = ON_CATALOG,
                                  .turn = BEFORE_LATER,
                                  .is_control = true,
                                  .run = run_drop,
                                  .proceed = unlist_world};
