#include "worlds/recovery.h"

#include <inttypes.h>
#include <replay/archive.h>
#include <replay/bytes.h>
#include <stdio.h>

#include "base/log.h"

/* The game may have seen more tickets than a differing replay gives, so this many are skipped. */
#define SKIPPED_TICKETS (UINT64_C(1) << 32)

/* The outcome of replaying from one image. */
typedef struct {
    LiveWorld world;      /* all zero if it has failed */
    bool has_used_image;  /* so a failure is not the image's fault */
    thk_error failure;    /* if there is no world */
    thk_error difference; /* the first, if the world is not exact */
} Attempt;

/* Goes on after each difference. Ends early only if the disk fails, or at a limit. */
static thk_status replay_records(Replay *replay, const BrainVersion *version, Attempt *attempt) {
    while (replay_until(replay, REPLAY_TO_END, &attempt->failure) != THK_OK) {
        thk_status status = attempt->failure.status;
        if (status == THK_STORAGE || status == THK_LIMIT) return status;
        if (!replay->has_diverged) attempt->difference = attempt->failure;
        replay->has_diverged = true;
    }
    /* A reload may have been lost, or have failed. */
    if (!replay->has_diverged || replay->has_known_brain) return THK_OK;
    return replay_reload(replay, version->stored.source, &(thk_reload_def){0}, &attempt->failure);
}

static Attempt replay_from(Store *store, const World *world, ImageInfo image,
                           TickResources *resources) {
    const BrainVersion *version = world->version;
    StoredHistory history = history_from_image(store, world->id, image, world->head.position);
    Replay replay = {&history.history, resources, version->stored.source,
                     .known_brain = version->compiled};
    Attempt attempt = {0};
    attempt.has_used_image = replay_until(&replay, 0, &attempt.failure) == THK_OK;
    if (attempt.has_used_image && replay_records(&replay, version, &attempt) == THK_OK) {
        attempt.world = replay.world;
        replay.world = (LiveWorld){0};
    }
    replay_free(&replay);
    history_free(&history);
    return attempt;
}

/* Tries the images from the newest back. A failure is that of the newest. */
static Attempt replay_from_best(Store *store, World *world, thk_buffer list,
                                TickResources *resources) {
    const ImageInfo *images = (const ImageInfo *)list.data;
    size_t count = list.size / sizeof *images;
    Attempt newest = {0};
    thk_wire_fail(&newest.failure, THK_BAD_REQUEST, "it has no stored image");
    for (size_t i = count; i-- > 0;) {
        Attempt attempt = replay_from(store, world, images[i], resources);
        bool is_fallback = i + 1 < count;
        if (is_fallback && attempt.world.state && newest.failure.status != THK_NOT_FOUND) {
            log_warning("world %s is rebuilt from an older image: %s",
                        thk_wire_show(world->name).text, newest.failure.message);
            world->has_unusable_image = true;
        }
        if (attempt.has_used_image) return attempt;
        if (!is_fallback) newest = attempt;
    }
    return newest;
}

static void require_resync(World *world, const thk_error *difference) {
    resend_clear(&world->live.resend);
    world->live.resend.last_seq = world->head.next_seq - 1;
    uint64_t last_ticket = thk_world_get_stats(world->live.state).last_ticket;
    if (!((last_ticket + SKIPPED_TICKETS) >> 52))
        thk_world_skip_tickets(world->live.state, last_ticket + SKIPPED_TICKETS);
    if (world->health.condition == WORLD_NEEDS_RESYNC) return;
    world_health_set(&world->health, WORLD_NEEDS_RESYNC, difference->message);
    log_error("world %s is recovered with the game's values, and needs a resync: %s",
              thk_wire_show(world->name).text, difference->message);
}

thk_status recovery_rebuild(Service *service, World *world, TickResources *resources,
                            thk_error *error) {
    Store *store = service->store;
    thk_buffer images = {0};
    Attempt attempt = {0};
    /* A checkpoint that was under way may have trimmed what the first try was reading. */
    for (int tries = 0; tries < 2; tries++) {
        live_clear(&attempt.world);
        attempt = (Attempt){0};
        if (store->methods->list_images(store, world->id, &images, &attempt.failure)) break;
        attempt = replay_from_best(store, world, images, resources);
        if ((attempt.world.state ? attempt.difference : attempt.failure).status != THK_NOT_FOUND)
            break;
    }
    thk_buffer_free(&images);

    if (!attempt.world.state) {
        if (attempt.failure.status != THK_STORAGE) world_set_aside(world, &attempt.failure);
        return thk_wire_fail(error, THK_STORAGE, "%s", attempt.failure.message);
    }
    world->live = attempt.world;
    if (attempt.difference.status) require_resync(world, &attempt.difference);
    else world_health_set(&world->health, WORLD_USABLE, NULL);
    return THK_OK;
}

/* ---- The resync ---- */

/* It has every entry that can still be read, from the oldest intact image on. */
static thk_status record_history(Store *store, const World *world, thk_buffer *recording,
                                 thk_error *error) {
    thk_buffer list = {0};
    thk_error cause;
    thk_status status = store->methods->list_images(store, world->id, &list, &cause);
    const ImageInfo *images = (const ImageInfo *)list.data;
    bool has_image = false;
    for (size_t i = 0; status != THK_STORAGE && !has_image && i < list.size / sizeof *images; i++) {
        StoredHistory history =
            history_from_image(store, world->id, images[i], world->head.position);
        do {
            Entry entry;
            status = history.history.next(&history.history, &entry, &cause);
            if (status == THK_OK && entry.kind == ENTRY_END) break;
            if (status == THK_OK) recording_add(recording, &entry);
            has_image |= status == THK_OK;
        } while (has_image && status != THK_STORAGE);
        history_free(&history);
    }
    thk_buffer_free(&list);
    return status == THK_STORAGE ? (*error = cause).status : THK_OK;
}

static thk_status keep_original(Store *store, const World *world, thk_error *error) {
    char name[64];
    snprintf(name, sizeof name, "original-%" PRId64 "-%" PRIu64 ".rec", world->id,
             world->head.position);
    thk_buffer recording = {0};
    recording_begin(&recording);
    thk_status status = record_history(store, world, &recording, error);
    recording_end(&recording);
    if (status == THK_OK) status = store->persistence->keep_file(store, name, recording, error);
    thk_buffer_free(&recording);
    if (status == THK_OK)
        log_warning("the history of world %s before its resync is kept in the data folder as %s",
                    thk_wire_show(world->name).text, name);
    return status;
}

thk_status recovery_commit_resync(Service *service, World *world, LogPosition head,
                                  TickResources *resources, ImageSummary *images,
                                  thk_error *error) {
    Store *store = service->store;
    if (store->persistence && keep_original(store, world, error)) return error->status;
    NewImage image = {world->id, head, &world->version->stored, live_save(&world->live, resources),
                      .has_spare = true};
    *images = (ImageSummary){{.head = head, .size = image.snapshot.size}};
    thk_status status = store->methods->add_images(store, &image, 1, error);
    thk_buffer_free(&image.snapshot);
    if (status != THK_OK) return status;
    world_health_set(&world->health, WORLD_USABLE, NULL);
    /* If either of these fails, a later trim does its work. */
    store->methods->delete_before(store, world->id, head.position, &(thk_error){0});
    history_summarize(store, world->id, images, &(thk_error){0});
    return THK_OK;
}
