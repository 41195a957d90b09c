#include "recovery.h"

#include "history/source.h"
#include "log.h"
#include "world.h"

/* ---- Starting ---- */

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

/* ---- Stopping ---- */

/* A commit costs far more than a small world's image, so several share one. */
enum { BATCH_IMAGES = 256, BATCH_BYTES = MIB };

typedef struct {
    Image images[BATCH_IMAGES];
    const World *worlds[BATCH_IMAGES];
    size_t count, bytes;
} Batch;

static void warn_of_replay(const World *world, const thk_error *error) {
    log_warning("world %s is left to be replayed: %s", thk_wire_show(world->name).text,
                error->message);
}

/* If they don't fit together, some may fit alone. */
static void write_batch(Store *store, Batch *batch) {
    thk_error error;
    bool is_written =
        batch->count > 1 && store_add_images(store, batch->images, batch->count, &error) == THK_OK;
    for (size_t i = 0; i < batch->count; i++) {
        if (!is_written && store_add_image(store, &batch->images[i], &error))
            warn_of_replay(batch->worlds[i], &error);
        thk_buffer_free(&batch->images[i].snapshot);
    }
    batch->count = batch->bytes = 0;
}

static void add_last_image(Service *service, Batch *batch, World *world, Workshop *workshop) {
    thk_error error;
    if (world_wake(service, world, workshop, &error)) {
        warn_of_replay(world, &error);
        return;
    }
    thk_buffer snapshot = live_save(&world->live, workshop);
    world_unload(world);
    if (batch->count == BATCH_IMAGES || batch->bytes + snapshot.size > BATCH_BYTES)
        write_batch(service->store, batch);
    batch->worlds[batch->count] = world;
    batch->images[batch->count++] =
        (Image){world->id, world->mark.position, world->edition->stored.source_id, snapshot};
    batch->bytes += snapshot.size;
}

void recovery_close(Service *service, Workshop *workshop, bool writes_images) {
    if (!service->store) return;
    Batch batch = {0};
    for (World *world = service->worlds; writes_images && world; world = world->hh.next) {
        if (keeper_lacks_image(world)) add_last_image(service, &batch, world, workshop);
    }
    write_batch(service->store, &batch);
    store_close(service->store);
}
