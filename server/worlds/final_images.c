#include "worlds/final_images.h"

#include "base/log.h"
#include "worlds/checkpoint_policy.h"
#include "worlds/residency.h"

/* A commit costs far more than a small world's image, so several share one. */
enum { BATCH_IMAGES = 256, BATCH_BYTES = MIB };

typedef struct {
    NewImage images[BATCH_IMAGES];
    const World *worlds[BATCH_IMAGES];
    size_t count, bytes;
} Batch;

static void warn_of_replay(const World *world, const thk_error *error) {
    log_warning("world %s is left to be replayed: %s", thk_wire_show(world->name).text,
                error->message);
}

/* If the images don't fit together, some may fit alone. */
static void write_batch(Store *store, Batch *batch) {
    thk_error error;
    bool is_written = batch->count > 1 && store->methods->add_images(
                                              store, batch->images, batch->count, &error) == THK_OK;
    for (size_t i = 0; i < batch->count; i++) {
        if (!is_written && store->methods->add_images(store, &batch->images[i], 1, &error))
            warn_of_replay(batch->worlds[i], &error);
        thk_buffer_free(&batch->images[i].snapshot);
    }
    batch->count = batch->bytes = 0;
}

static void add_image(Service *service, Batch *batch, World *world, TickResources *resources) {
    thk_error error;
    if (world_load(service, world, resources, &error)) warn_of_replay(world, &error);
    if (!world->live.state || world->health.condition != WORLD_USABLE) return;
    thk_buffer snapshot = live_save(&world->live, resources);
    if (batch->count == BATCH_IMAGES || batch->bytes + snapshot.size > BATCH_BYTES)
        write_batch(service->store, batch);
    batch->worlds[batch->count] = world;
    batch->images[batch->count++] =
        (NewImage){world->id, world->head, &world->version->stored, snapshot,
                   world->checkpoints.needs_two_images || world->has_unusable_image};
    batch->bytes += snapshot.size;
}

void write_final_images(Service *service, TickResources *resources) {
    Batch *batch = thk_wire_allocate(sizeof *batch);
    /* The worlds in memory go first, which makes room for rebuilding the others. */
    for (int is_resident = 1; is_resident >= 0; is_resident--) {
        for (World *world = service->catalog.worlds; world; world = world->hh.next) {
            if (world->published.is_resident != is_resident) continue;
            CrashSuspect suspect = world_as_suspect(world);
            crash_log_set_suspect(&suspect);
            if (world->health.condition == WORLD_USABLE &&
                (lacks_image(world) || world->checkpoints.needs_two_images))
                add_image(service, batch, world, resources);
            world_unload(service, world);
            crash_log_set_suspect(NULL);
        }
    }
    write_batch(service->store, batch);
    free(batch);
}
