#include "recovery.h"

#include "history/source.h"
#include "log.h"
#include "world.h"

static void add_brain(void *context, const StoredBrain *stored) {
    Service *service = context;
    thk_error error;
    thk_brain *compiled = source_compile(service->plugins->registry, stored->source, NULL, &error);
    Edition *edition = edition_create(stored->name, stored->source, compiled);
    edition->stored.source_id = stored->source_id;
    if (!compiled) {
        thk_wire_fail(&edition->problem, THK_COMPILE,
                      "the stored brain %s doesn't compile (is a --plugin missing?): %s",
                      thk_wire_show(stored->name).text, error.message);
        log_error("%s", edition->problem.message);
    }
    service_put_brain(service, edition);
    edition_release(edition);
}

static void add_world(void *context, const StoredWorld *stored) {
    Service *service = context;
    thk_error error;
    const Brain *brain = service_find_brain(service, stored->brain, &error);
    if (!brain) {
        log_error("leaving out world %s: %s", thk_wire_show(stored->name).text, error.message);
        return;
    }
    World *world = world_create(stored->name, brain->edition);
    world->id = stored->id;
    world->mark = stored->mark;
    keeper_note_recovery(world, stored->shelf);
    if (!brain->edition->compiled) world_set_aside(world, &brain->edition->problem);
    service_list_world(service, world);
}

bool recovery_open(Service *service) {
    const Config *config = &service->config;
    if (!config->data_dir) return true;
    thk_error error;
    service->store = store_open(config->data_dir, config->limits.disk_mebibytes, &error);
    if (service->store &&
        store_list(service->store, (StoreVisitor){add_brain, add_world, service}, &error) == THK_OK)
        return true;
    log_error("cannot use the data folder %s: %s", config->data_dir, error.message);
    return false;
}

static void write_last_image(Service *service, World *world, Workshop *workshop) {
    thk_error error;
    thk_buffer snapshot = {0};
    if (world_wake(service, world, workshop, &error) == THK_OK)
        snapshot = live_save(&world->live, workshop);
    world_unload(world);
    if (snapshot.size == 0 ||
        store_add_image(service->store, world->id, world->mark.position,
                        world->edition->stored.source_id, bytes_of(snapshot), &error))
        log_warning("world %s is left to be replayed: %s", thk_wire_show(world->name).text,
                    error.message);
    thk_buffer_free(&snapshot);
}

void recovery_close(Service *service, Workshop *workshop, bool writes_images) {
    if (!service->store) return;
    for (World *world = service->worlds; writes_images && world; world = world->hh.next) {
        if (keeper_lacks_image(world)) write_last_image(service, world, workshop);
    }
    store_close(service->store);
}
