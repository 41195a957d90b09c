#include "worlds/service.h"

#include <replay/source.h>
#include <stdlib.h>

#include "base/log.h"
#include "storage/memory/memory_store.h"
#include "storage/sqlite/sqlite_store.h"
#include "worlds/final_images.h"
#include "worlds/residency.h"
#include "worlds/tick_workers.h"

void service_note_write(Service *service, const thk_error *outcome) {
    bool has_failed = outcome->status != THK_OK;
    service->totals.storage_errors += has_failed;
    if (has_failed == service->has_failed_write) return;
    service->has_failed_write = has_failed;
    if (has_failed) log_error("cannot store: %s", outcome->message);
    else log_info("storing works again");
}

/* ---- Workers ---- */

static Worker *create_worker(void *context) {
    const Service *service = context;
    const Limits *limits = &service->config.limits;
    Worker *worker = thk_wire_allocate(sizeof *worker);
    worker->resources = (TickResources){service->plugins->registry,
                                        limits->entities,
                                        {limits->resend_ticks, limits->resend_bytes},
                                        .workspace = thk_workspace_create()};
    crash_log_enter_thread();
    return worker;
}

static void destroy_worker(Worker *worker) {
    crash_log_leave_thread();
    tick_resources_free(&worker->resources);
    thk_buffer_free(&worker->arena);
    thk_planner_destroy(worker->planner);
    free(worker);
}

/* ---- Starting ---- */

static void add_stored_brain(void *context, const StoredBrain *stored) {
    Service *service = context;
    thk_error error;
    thk_brain *compiled = source_compile(service->plugins->registry, stored->source, NULL, &error);
    BrainVersion *version =
        brain_version_create(stored->name, stored->source, compiled, &service->memory_used);
    version->stored.source_id = stored->source_id;
    if (!compiled) {
        thk_wire_fail(&version->problem, THK_COMPILE,
                      "the stored brain %s doesn't compile (is a --plugin missing?): %s",
                      thk_wire_show(stored->name).text, error.message);
        log_error("%s", version->problem.message);
    }
    catalog_put_brain(&service->catalog, version);
    brain_version_release(version);
}

static void add_stored_world(void *context, const StoredWorld *stored) {
    Service *service = context;
    thk_error error;
    const Brain *brain = catalog_find_brain(&service->catalog, stored->brain, &error);
    if (!brain) {
        log_error("leaving out world %s: %s", thk_wire_show(stored->name).text, error.message);
        return;
    }
    World *world = world_create(stored->name, brain->version);
    world->id = stored->id;
    holders_restore(service, world, stored->holder);
    catalog_add_world(&service->catalog, world);
}

/* A world whose position cannot be read is set aside, and the others go on. */
static void read_position(Service *service, World *world) {
    Store *store = service->store;
    ImageSummary images = {0};
    thk_error cause;
    bool is_read = history_summarize(store, world->id, &images, &cause) == THK_OK;
    world->head = images.newest.head;
    is_read = is_read && !store->persistence->read_head(store, world->id, &world->head, &cause);
    CrashSuspect suspect = world_as_suspect(world);
    if (!is_read || crash_log_find(&suspect, &cause)) world_set_aside(world, &cause);
    else if (!world->version->compiled) world_set_aside(world, &world->version->problem);
    world->is_position_unknown = !is_read;
    checkpointer_adopt(world, images);
    world_publish(service, world);
}

static bool open_data_folder(Service *service) {
    const Config *config = &service->config;
    thk_error error;
    Store *store = service->store =
        sqlite_store_open(config->data_dir, config->limits.disk_mebibytes,
                          durability_listener(&service->durability), &error);
    StoreVisitor visitor = {add_stored_brain, add_stored_world, service};
    if (!store || store->persistence->list(store, visitor, &error)) {
        log_error("cannot use the data folder %s: %s", config->data_dir, error.message);
        return false;
    }
    for (World *world = service->catalog.worlds; world; world = world->hh.next)
        read_position(service, world);
    crash_log_forget_unmatched();
    return true;
}

bool service_open(Service *service, const Config *config, PluginSet *plugins, uv_loop_t *loop) {
    *service =
        (Service){.config = *config, .plugins = plugins, .loop = loop, .started_at = uv_hrtime()};
    service->scheduler = scheduler_create(loop, config->threads,
                                          (WorkerFactory){create_worker, destroy_worker, service});
    service->task_pool = tick_workers_create_pool(config, service->scheduler);
    crash_log_open(config, plugins);
    searches_open(&service->searches, loop, service->scheduler, &service->config);
    committer_open(service);
    durability_open(service, loop);
    holders_open(service, loop);
    checkpointer_open(service, loop);
    if (config->data_dir) return open_data_folder(service);
    service->store = memory_store_open();
    return true;
}

/* ---- Stopping ---- */

void service_stop(Service *service) {
    searches_close(&service->searches);
    holders_close(service);
    durability_stop(&service->durability);
    checkpointer_close(service);
}

void service_close(Service *service, bool writes_images) {
    Store *store = service->store;
    if (writes_images && store->persistence) {
        Worker *worker = create_worker(service);
        write_final_images(service, &worker->resources);
        destroy_worker(worker);
    }
    if (store) store->methods->close(store, writes_images && !holders_is_any_held(service));
    durability_close(&service->durability);
    committer_close(service);
    catalog_clear(&service->catalog);
    scheduler_destroy(service->scheduler);
    task_pool_destroy(service->task_pool);
    crash_log_close();
}
