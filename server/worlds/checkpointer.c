#include "worlds/checkpointer.h"

#include "base/log.h"
#include "worlds/checkpoint_policy.h"
#include "worlds/quota.h"
#include "worlds/residency.h"

#define MS UINT64_C(1000000) /* in nanoseconds */

#define RETRY_NS (5000 * MS)  /* after a failure, since each try may replay */
#define WATCH_NS (90000 * MS) /* a hidden browser tab asks once a minute */

enum { PERIOD_MS = 100, VISITS_PER_PERIOD = 2000, MOST_EVICTIONS = 8 };

typedef enum {
    IMAGE,    /* of a world that is in use */
    EVICTION, /* from memory */
    CLEANUP   /* of a world that lacks an image, or has too much history */
} Purpose;

/* Its job takes a snapshot from the world's mailbox. Writing to a disk is the slow part, so it
 * follows on one of libuv's threads while the world ticks on. */
struct CheckpointJob {
    Job job; /* must be first: callbacks cast it to this struct */
    uv_work_t writing;
    Service *service;
    World *world; /* NULL once it is gone */
    Purpose purpose;
    BrainVersion *version; /* retained, for the image */
    NewImage image;
    bool wants_image, has_snapshot, may_trim;
    uint64_t stored_bytes, most_older_bytes, save_ns;
    ImageSummary images;
    thk_error error;
};

static void look_for_work(Service *service);

static void count_stored_bytes(World *world) {
    const ImageSummary *images = &world->checkpoints.images;
    world->stored_bytes = images->older_bytes + images->newest.size + recent_bytes(world);
}

/* ---- One job ---- */

static void write_and_trim(uv_work_t *writing) {
    CheckpointJob *job = writing->data;
    Store *store = job->service->store;
    uint64_t size = job->image.snapshot.size * (1 + job->image.has_spare);
    if (job->has_snapshot &&
        !quota_check_disk(job->service, job->stored_bytes, size, FOR_UPKEEP, &job->error))
        store->methods->add_images(store, &job->image, 1, &job->error);
    /* Even if the image has failed, since this makes room. */
    if (job->may_trim)
        history_trim(store, job->image.world, job->most_older_bytes, &job->images, &job->error);
}

static void take_snapshot(Job *base, Worker *worker) {
    CheckpointJob *job = (CheckpointJob *)base;
    World *world = job->world;
    CrashSuspect suspect = world_as_suspect(world);
    crash_log_set_suspect(&suspect);
    bool leaves_memory =
        job->purpose == EVICTION || (job->purpose == CLEANUP && !world->live.state);
    bool wants_image = job->wants_image || world->head.position > job->images.newest.head.position;
    if ((wants_image || job->purpose == IMAGE) && world->health.condition == WORLD_USABLE &&
        world_load(job->service, world, &worker->resources, &job->error) == THK_OK && wants_image &&
        world->health.condition == WORLD_USABLE) {
        uint64_t start = uv_hrtime();
        job->version = brain_version_retain(world->version);
        job->image.head = world->head;
        job->image.head.stats = thk_world_get_stats(world->live.state);
        job->image.brain = &job->version->stored;
        job->image.snapshot = live_save(&world->live, &worker->resources);
        job->image.has_spare |= world->has_unusable_image;
        world->has_unusable_image = false;
        job->has_snapshot = true;
        job->save_ns = uv_hrtime() - start;
    }
    /* The history of a world that did not replay stays as it is. */
    job->may_trim = world->health.condition == WORLD_USABLE;
    /* Every record is committed, so nothing is lost even if the image is never written. */
    if (leaves_memory) world_unload(job->service, world);
    crash_log_set_suspect(NULL);
    if (!job->service->store->persistence) write_and_trim(&job->writing);
}

static void end_job(uv_work_t *writing, int status) {
    (void)status;
    CheckpointJob *job = writing->data;
    Service *service = job->service;
    Checkpointer *checkpointer = &service->checkpointer;
    World *world = job->world;
    bool has_failed = job->error.status != THK_OK;
    if (world) {
        CheckpointState *state = &world->checkpoints;
        state->job = NULL;
        if (job->images.newest.head.position >= state->images.newest.head.position)
            state->images = job->images;
        state->needs_two_images |= has_failed && job->image.has_spare;
        if (has_failed) state->retry_at = uv_hrtime() + RETRY_NS;
        count_stored_bytes(world);
        if (!service->store->persistence) quota_count_world(service, world);
    }
    if (world && job->has_snapshot && has_failed)
        log_warning("an image of world %s could not be stored: %s", thk_wire_show(world->name).text,
                    job->error.message);
    service->totals.storage_errors += job->has_snapshot && has_failed;
    service->totals.images += job->has_snapshot && !has_failed;
    checkpointer->jobs--;
    checkpointer->evictions -= job->purpose == EVICTION;
    if (job->purpose == CLEANUP) checkpointer->is_cleaning_up = false;
    thk_buffer_free(&job->image.snapshot);
    brain_version_release(job->version);
    free(job);
    if (!checkpointer->is_closing) look_for_work(service);
    else if (checkpointer->jobs == 0) scheduler_stop(service->scheduler);
}

static void start_writing(Job *base) {
    CheckpointJob *job = (CheckpointJob *)base;
    Service *service = job->service;
    CheckpointState *state = &job->world->checkpoints;
    world_publish(service, job->world);
    if (job->has_snapshot) {
        state->replay_ns = 0;
        state->save_ns = job->save_ns;
    }
    if (job->purpose == EVICTION) state->most_entities = 0;
    if (service->store->persistence)
        uv_queue_work(service->checkpointer.timer.loop, &job->writing, write_and_trim, end_job);
    else end_job(&job->writing, 0);
}

static bool can_start_job(const World *world, uint64_t now) {
    return world->brain && !world->checkpoints.job && now >= world->checkpoints.retry_at;
}

static void start_job(Service *service, World *world, Purpose purpose) {
    CheckpointState *state = &world->checkpoints;
    CheckpointJob *job = state->job = thk_wire_allocate(sizeof *job);
    *job =
        (CheckpointJob){.job = {.run = take_snapshot, .finish = start_writing},
                        .writing.data = job,
                        .service = service,
                        .world = world,
                        .purpose = purpose,
                        .image = {world->id, .has_spare = state->needs_two_images},
                        .wants_image = state->needs_two_images ||
                                       (purpose == CLEANUP && policy_wants_spare(service, world)),
                        .stored_bytes = world->stored_bytes,
                        .most_older_bytes = policy_most_older_bytes(service, world),
                        .images = state->images};
    state->needs_two_images = false;
    service->checkpointer.jobs++;
    service->checkpointer.evictions += purpose == EVICTION;
    service->checkpointer.is_cleaning_up |= purpose == CLEANUP;
    scheduler_submit(service->scheduler, &world->mailbox, &job->job);
}

/* ---- Finding work ---- */

void checkpointer_adopt(World *world, ImageSummary images) {
    world->checkpoints.images = images;
    /* Nobody knows how long its records take, and a series of crashes must not pile them up. */
    world->checkpoints.replay_ns = lacks_image(world) ? MOST_REPLAY_NS : 0;
    count_stored_bytes(world);
}

void checkpointer_note_record(Service *service, World *world, uint64_t ns) {
    CheckpointState *state = &world->checkpoints;
    state->replay_ns += ns + READ_RECORD_NS;
    /* An image that did not fit may fit now that the world is smaller. */
    if (world->head.stats.entities < state->last_entities) state->retry_at = 0;
    state->last_entities = world->head.stats.entities;
    if (state->most_entities < world->head.stats.entities)
        state->most_entities = world->head.stats.entities;
    count_stored_bytes(world);
    bool wants_compaction = policy_wants_compaction(service, world);
    if ((wants_compaction || policy_is_image_due(service, world)) &&
        can_start_job(world, uv_hrtime()))
        start_job(service, world, wants_compaction ? EVICTION : IMAGE);
}

void checkpointer_note_undo(Service *service, World *world) {
    if (can_start_job(world, uv_hrtime())) start_job(service, world, IMAGE);
}

void checkpointer_note_full_disk(Service *service, World *world) {
    bool has_records = lacks_image(world) || world->checkpoints.images.fallback_bytes > 0;
    if (!has_records || !can_start_job(world, uv_hrtime())) return;
    world->checkpoints.needs_two_images = true;
    start_job(service, world, IMAGE);
}

void checkpointer_note_watcher(World *world) {
    world->checkpoints.watched_until = uv_hrtime() + WATCH_NS;
}

static void look_for_work(Service *service) {
    Checkpointer *checkpointer = &service->checkpointer;
    uint64_t now = uv_hrtime(), idle_ns = policy_idle_ns(service);
    for (World *world = service->residents; world; world = world->next) {
        if (checkpointer->evictions >= MOST_EVICTIONS || now - world->used_at < idle_ns) break;
        if (!world->mailbox.busy && can_start_job(world, now)) start_job(service, world, EVICTION);
    }
    /* One at a time, since a cleanup may replay, and so takes a thread from the games. */
    while (!checkpointer->is_cleaning_up && checkpointer->visits_left > 0 &&
           checkpointer->next_to_visit) {
        World *world = checkpointer->next_to_visit;
        checkpointer->next_to_visit = world->hh.next;
        checkpointer->visits_left--;
        if (!world->mailbox.busy && policy_needs_cleanup(service, world) &&
            can_start_job(world, now))
            start_job(service, world, CLEANUP);
    }
}

static void on_period(uv_timer_t *timer) {
    Service *service = timer->data;
    Checkpointer *checkpointer = &service->checkpointer;
    /* A repair leaves out damaged rows, of any world. */
    if (checkpointer->repairs_seen != service->store->repairs) {
        checkpointer->repairs_seen = service->store->repairs;
        for (World *world = service->catalog.worlds; world; world = world->hh.next)
            world->checkpoints.needs_two_images = true;
    }
    if (!checkpointer->next_to_visit) checkpointer->next_to_visit = service->catalog.worlds;
    checkpointer->visits_left = VISITS_PER_PERIOD;
    look_for_work(service);
}

void checkpointer_skip(Checkpointer *checkpointer, const World *world) {
    if (checkpointer->next_to_visit == world) checkpointer->next_to_visit = world->hh.next;
}

void checkpointer_forget(World *world) {
    if (world->checkpoints.job) world->checkpoints.job->world = NULL;
}

void checkpointer_open(Service *service, uv_loop_t *loop) {
    uv_timer_t *timer = &service->checkpointer.timer;
    uv_timer_init(loop, timer);
    timer->data = service;
    uv_timer_start(timer, on_period, PERIOD_MS, PERIOD_MS);
}

void checkpointer_close(Service *service) {
    service->checkpointer.is_closing = true;
    uv_close((uv_handle_t *)&service->checkpointer.timer, NULL);
    if (service->checkpointer.jobs == 0) scheduler_stop(service->scheduler);
}
