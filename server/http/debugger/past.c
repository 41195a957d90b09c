#include "past.h"

#include <thicket/wire/file.h>

#include "history/archive.h"
#include "worlds/world.h"

void past_clear(Past *past) {
    keyframes_drop_before(&past->keyframes, UINT64_MAX);
    tape_free(&past->tape);
    *past = (Past){0};
}

/* ---- A world of the daemon ---- */

typedef struct {
    Job job; /* first, so that it leads back here */
    Errand *errand;
    Service *service;
    thk_value name;
    bool wants_new_tap;

    World *world; /* not for the asker */
    int64_t world_id;
    Mark mark;
    Tape steps;
    Edition *edition; /* with a snapshot, if the tap is new */
    thk_buffer snapshot;
    thk_error error;
} Visit;

static void visit_tap(Job *job, Worker *worker) {
    Visit *visit = (Visit *)job;
    World *world = visit->world;
    visit->mark = world->mark;
    if (world->tap && !visit->wants_new_tap) {
        tap_empty(world->tap, &visit->steps);
        return;
    }
    tap_open(&world->tap, visit->service->config.limits.history_bytes);
    visit->edition = edition_retain(world->edition);
    visit->snapshot = live_save(&world->live, &worker->workshop);
}

static void end_visit(Job *job) { errand_finish(((Visit *)job)->errand); }

static void start_visit(Errand *errand) {
    Visit *visit = errand->context;
    Service *service = visit->service;
    World *world = visit->world = service_find_world(service, visit->name, &visit->error);
    if (world && !service->store) {
        visit->errand = errand;
        scheduler_submit(service->scheduler, &world->mailbox, &visit->job);
        return;
    }
    if (world) {
        visit->world_id = world->id;
        visit->mark = world->mark;
    }
    errand_finish(errand);
}

thk_status past_follow(Past *past, Service *service, Errands *errands, thk_value world,
                       thk_error *error) {
    Visit visit = {.job = {.run = visit_tap, .finish = end_visit},
                   .service = service,
                   .name = world,
                   .wants_new_tap = !past->era};
    errand_send(errands, start_visit, &visit);
    if (visit.error.status) return (*error = visit.error).status;

    uint64_t tick = visit.mark.stats.ticks;
    if (visit.edition || visit.world_id != past->world_id) {
        past_clear(past);
        *past = (Past){
            .first = tick, .era = uv_hrtime(), .store = service->store, .world_id = visit.world_id};
    }
    if (visit.edition)
        keyframes_add(&past->keyframes, tick, 0, visit.edition->stored.source, visit.snapshot);
    edition_release(visit.edition);
    tape_splice(&past->tape, &visit.steps);
    past->last = tick;
    past->end = visit.mark.position;
    if (!past->store) return THK_OK;

    if (store_find_image(past->store, past->world_id, 0, &past->first, error)) return error->status;
    if (past->first > past->last)
        return thk_wire_fail(error, THK_LIMIT,
                             "the world's history is trimmed as fast as it grows");
    keyframes_drop_before(&past->keyframes, past->first);
    return THK_OK;
}

/* ---- A recording ---- */

static thk_status copy_entries(Past *past, History *history, thk_error *error) {
    for (;;) {
        Entry entry;
        if (history_read(history, !past->keyframes.oldest, &entry, error)) return error->status;
        if (entry.kind == ENTRY_END) return THK_OK;
        if (entry.kind == ENTRY_IMAGE) {
            thk_buffer snapshot = {0};
            thk_buffer_append(&snapshot, entry.bytes.as.text, entry.bytes.count);
            keyframes_add(&past->keyframes, 0, 0, entry.source, snapshot);
        } else {
            tape_add(&past->tape, &entry);
        }
    }
}

thk_status past_read_recording(Past *past, const char *path, thk_error *error) {
    enum { MOST_MEBIBYTES = 4095 };
    thk_buffer file = {0};
    Recording recording;
    bool has_failed = thk_file_read(path, MOST_MEBIBYTES, &file, error) ||
                      recording_open(&recording, file.data, file.size, error) ||
                      copy_entries(past, &recording.history, error);
    thk_buffer_free(&file);
    past->era = uv_hrtime();
    return has_failed ? error->status : THK_OK;
}
