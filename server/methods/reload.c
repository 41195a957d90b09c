/* With the catalog kept, each world in turn makes a copy of itself under the new brain, and then
 * waits with its mailbox kept. One transaction stores the brain and a step for each world. Only
 * then do the copies take over. */
#include "reload.h"

#include <utlist.h>

#include "history/source.h"
#include "log.h"

typedef struct Reload Reload;

typedef struct {
    Job job; /* first, so that it leads back here */
    Reload *reload;
    World *world;
    thk_world *moved; /* NULL for a world that stays out of memory, where its step moves it */
    Step step;
    uint64_t ns;
    thk_error *refusal; /* NULL if there is none */
} Move;

struct Reload {
    Job job; /* first, so that it leads back here */
    Mailbox mailbox;
    Call *call;
    Step *steps;
    size_t count, started, finished;
    Move moves[];
};

/* ---- The end ---- */

static void finish_call(Call *call, size_t worlds_moved) {
    thk_entry entries[RELOAD_ENTRIES] = {thk_pair("worlds_moved", thk_uint(worlds_moved))};
    thk_pack_entries(&call->reply, entries, RELOAD_ENTRIES); /* an error replaces all of it */
    call_finish(call);
}

static void take_over(Service *service, Move *move, Edition *edition) {
    World *world = move->world;
    if (move->moved) world_replace_state(world, move->moved);
    edition_release(world->edition);
    world->edition = edition_retain(edition);
    world->mark = move->step.mark;
    tap_note(&world->tap, &(Entry){ENTRY_RELOAD, .source = edition->stored.source});
    world_publish(service, world);
    keeper_note_step(service, world, move->ns);
}

static void conclude(Job *job) {
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    Service *service = call->service;
    bool is_accepted = call->error.status == THK_OK;
    for (Move *move = reload->moves; move < reload->moves + reload->started; move++) {
        if (is_accepted) take_over(service, move, call->edition);
        else thk_world_destroy(move->moved);
        scheduler_release(service->scheduler, &move->world->mailbox);
    }
    if (is_accepted) {
        service_put_brain(service, call->edition);
        log_info("loaded brain %s; worlds moved: %zu",
                 thk_wire_show(call->edition->stored.name).text, reload->count);
    }
    finish_call(call, reload->count);
    free(reload);
}

static void store_brain(Job *job, Worker *worker) {
    (void)worker;
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    if (call->service->store && call->error.status == THK_OK)
        store_put_brain(call->service->store, &call->edition->stored, reload->steps, &call->error);
}

/* ---- Moving each world ---- */

static void try_move(Job *job, Worker *worker) {
    Move *move = (Move *)job;
    World *world = move->world;
    const Call *call = move->reload->call;
    bool was_in_memory = world->live.state != NULL;
    uint64_t start = uv_hrtime();
    thk_error error;
    job->keeps_mailbox = true;
    if (world_wake(call->service, world, &worker->workshop, &error) ||
        thk_world_migrate(world->live.state, call->edition->compiled, worker->workshop.workspace,
                          &move->moved, &error)) {
        move->refusal = memcpy(thk_wire_allocate(sizeof error), &error, sizeof error);
    } else {
        move->step = world_next_step(world, move->moved, thk_nil());
    }
    move->ns = uv_hrtime() - start;
    if (was_in_memory) return;
    thk_world_destroy(move->moved);
    move->moved = NULL;
    world_unload(world);
}

static void advance(Reload *reload) {
    Service *service = reload->call->service;
    /* A few at a time, so that other brains' ticks never queue behind all of them. */
    while (reload->call->error.status == THK_OK && reload->started < reload->count &&
           reload->started - reload->finished < service->config.threads) {
        Move *move = &reload->moves[reload->started++];
        scheduler_submit(service->scheduler, &move->world->mailbox, &move->job);
    }
    if (reload->finished == reload->started)
        scheduler_submit(service->scheduler, &reload->mailbox, &reload->job);
}

static void after_move(Job *job) {
    Move *move = (Move *)job;
    Reload *reload = move->reload;
    Call *call = reload->call;
    world_publish(call->service, move->world);
    if (move->refusal && call->error.status == THK_OK)
        thk_wire_fail(&call->error, move->refusal->status, "world %s cannot move to this brain: %s",
                      thk_wire_show(move->world->name).text, move->refusal->message);
    free(move->refusal);
    DL_APPEND(reload->steps, &move->step);
    reload->finished++;
    advance(reload);
}

static void add_moves(Reload *reload, bool of_residents) {
    const Call *call = reload->call;
    for (World *world = call->service->worlds; call->brain && world; world = world->hh.next) {
        if (world->brain != call->brain || world->is_resident != of_residents) continue;
        reload->moves[reload->count++] =
            (Move){.job = {.run = try_move, .finish = after_move}, reload, world};
    }
}

/* ---- The start ---- */

/* Keeps the catalog if there is anything to do. */
static void examine(Job *job, Worker *worker) {
    (void)worker;
    Call *call = (Call *)job;
    Service *service = call->service;
    const Brain *old = call->brain = service_find_brain(service, call->edition->stored.name, NULL);
    if (!old && service_check_brain_room(service, &call->error)) return;
    job->keeps_mailbox =
        !old || old->world_count == 0 ||
        !source_has_same_texts(old->edition->stored.source, call->edition->stored.source);
}

static void begin_moves(Job *job) {
    Call *call = (Call *)job;
    if (!job->keeps_mailbox) {
        finish_call(call, 0);
        return;
    }
    call->kept = job->mailbox;
    size_t count = call->brain ? call->brain->world_count : 0;
    Reload *reload = thk_wire_allocate(sizeof *reload + count * sizeof(Move));
    reload->job = (Job){.run = store_brain, .finish = conclude};
    reload->call = call;
    /* Those in memory may be in play, so they are the last to be held up. */
    add_moves(reload, false);
    add_moves(reload, true);
    advance(reload);
}

void reload_start(Call *call) {
    call_continue(call, &call->service->catalog, examine, begin_moves);
}
