/* With the catalog kept, each world in turn makes a copy of itself under the new brain, and then
 * waits with its mailbox kept. One transaction stores the brain and a record for each world. Only
 * then do the copies take over. */
#include "methods/reload.h"

#include <replay/source.h>
#include <utlist.h>

#include "base/log.h"
#include "worlds/quota.h"
#include "worlds/residency.h"

typedef struct Reload Reload;

typedef struct {
    Job job; /* must be first: callbacks cast it to this struct */
    Reload *reload;
    World *world;
    thk_world *moved;     /* NULL for a world that stays out of memory, where its record moves it */
    uint64_t moved_bytes; /* counted in memory_used until the reload ends */
    LogRecord record;
    uint64_t ns;
    thk_error *refusal; /* NULL if there is none */
} Move;

struct Reload {
    Job job; /* must be first: callbacks cast it to this struct */
    Mailbox mailbox;
    uv_timer_t deadline; /* for the awaited move */
    Call *call;
    BrainVersion *version;
    const Brain *old; /* NULL if the name is new */
    LogRecord *records;
    Move *moves, *awaited; /* the second is queued behind another job of its world, or NULL */
    size_t count, started, finished;
};

/* ---- The end ---- */

static void free_reload(uv_handle_t *deadline) { free(deadline->data); }

static void finish_call(Reload *reload) {
    Call *call = reload->call;
    thk_entry entries[RELOAD_ENTRIES] = {thk_pair("worlds_moved", thk_uint(reload->count))};
    thk_pack_entries(&call->reply, entries, RELOAD_ENTRIES); /* an error replaces all of it */
    brain_version_release(reload->version);
    free(reload->moves);
    uv_close((uv_handle_t *)&reload->deadline, free_reload);
    call_finish_when_durable(call);
}

static void take_over(Service *service, Move *move, BrainVersion *version) {
    World *world = move->world;
    if (move->moved) world_replace_state(world, move->moved);
    brain_version_release(world->version);
    world->version = brain_version_retain(version);
    world->head = move->record.head;
    /* The new brain may be what the world needed, so its next request tries again. */
    if (world->health.condition == WORLD_SET_ASIDE)
        world_health_set(&world->health, WORLD_USABLE, NULL);
    holders_add_barrier(service, world);
    world_publish(service, world);
    checkpointer_note_record(service, world, move->ns);
}

static void conclude(Job *job) {
    Reload *reload = (Reload *)job;
    Service *service = reload->call->service;
    bool is_accepted = reload->call->error.status == THK_OK;
    for (Move *move = reload->moves; move < reload->moves + reload->started; move++) {
        service->memory_used -= move->moved_bytes;
        if (is_accepted) take_over(service, move, reload->version);
        else thk_world_destroy(move->moved);
        if (move->job.keeps_mailbox) scheduler_release(service->scheduler, &move->world->mailbox);
    }
    if (is_accepted) {
        catalog_put_brain(&service->catalog, reload->version);
        log_info("loaded brain %s; worlds moved: %zu",
                 thk_wire_show(reload->version->stored.name).text, reload->count);
    }
    finish_call(reload);
}

static void store_brain(Job *job, Worker *worker) {
    (void)worker;
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    Store *store = call->service->store;
    if (call->error.status == THK_OK)
        store->methods->put_brain(store, &reload->version->stored, reload->records, &call->error);
}

/* ---- Moving each world ---- */

static thk_status migrate(Move *move, TickResources *resources, thk_error *error) {
    Service *service = move->reload->call->service;
    World *world = move->world;
    if (holders_check_hold(world, NULL, error)) return error->status;
    if (world_load(service, world, resources, error))
        /* A world that is set aside must not block its brain. It only gets the record. */
        return world->health.condition == WORLD_SET_ASIDE && !world->is_position_unknown
                   ? THK_OK
                   : error->status;
    MemoryGrant grant = {service, resources->workspace,
                         .copied_bytes = thk_world_get_stats(world->live.state).bytes};
    memory_grant_begin(&grant);
    thk_status status = thk_world_migrate(world->live.state, move->reload->version->compiled,
                                          resources->workspace, &move->moved, error);
    thk_workspace_trim(resources->workspace);
    return memory_grant_end(&grant, status, error);
}

static void try_move(Job *job, Worker *worker) {
    Move *move = (Move *)job;
    Service *service = move->reload->call->service;
    World *world = move->world;
    bool was_in_memory = world->live.state != NULL;
    uint64_t start = uv_hrtime();
    CrashSuspect suspect = world_as_suspect(world);
    thk_error error;
    job->keeps_mailbox = true;
    crash_log_set_suspect(&suspect);
    if (migrate(move, &worker->resources, &error))
        move->refusal = memcpy(thk_wire_allocate(sizeof error), &error, sizeof error);
    move->record = world_next_record(world, move->moved, (Entry){ENTRY_RELOAD});
    move->ns = uv_hrtime() - start;
    if (!was_in_memory) {
        thk_world_destroy(move->moved);
        move->moved = NULL;
        world_unload(service, world);
    }
    crash_log_set_suspect(NULL);
    move->moved_bytes = move->moved ? move->record.head.stats.bytes : 0;
    service->memory_used += move->moved_bytes;
}

static void advance(Reload *reload);

/* A stuck world must not keep the catalog and the other worlds waiting for ever. */
static void on_deadline(uv_timer_t *timer) {
    Reload *reload = timer->data;
    Move *move = reload->awaited;
    if (!move || !scheduler_cancel(&move->job)) return;
    thk_wire_fail(&reload->call->error, THK_IN_USE,
                  "world %s cannot move to this brain: it has been busy for longer than "
                  "tick_seconds",
                  thk_wire_show(move->world->name).text);
    reload->awaited = NULL;
    reload->finished++;
    advance(reload);
}

static void advance(Reload *reload) {
    Service *service = reload->call->service;
    /* A few at a time, so that other brains' ticks never queue behind all of them. No world is held
     * up while an earlier one is still in a long job. */
    while (reload->call->error.status == THK_OK && reload->started < reload->count &&
           reload->started - reload->finished < service->config.threads && !reload->awaited) {
        Move *move = &reload->moves[reload->started++];
        if (move->world->mailbox.busy) {
            reload->awaited = move;
            uv_timer_start(&reload->deadline, on_deadline,
                           service->config.limits.tick_seconds * UINT64_C(1000), 0);
        }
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
    DL_APPEND(reload->records, &move->record);
    if (reload->awaited == move) reload->awaited = NULL;
    reload->finished++;
    advance(reload);
}

/* A world that has moved stands still until the last one has. So the worlds that nobody plays go
 * first, then those that may take long, and the small ones in play go last. */
static uint64_t expected_wait_ns(const Service *service, const World *world) {
    const Mailbox *mailbox = &world->mailbox;
    if (!world->published.is_resident) return UINT64_MAX;
    uint64_t busy_ms = mailbox->busy ? uv_now(service->loop) - mailbox->busy_since_ms : 0;
    return world->last_tick_ns + busy_ms * 1000 * 1000;
}

static int by_falling_wait(const void *left, const void *right) {
    const Move *a = left, *b = right;
    if (a->ns != b->ns) return a->ns > b->ns ? -1 : 1;
    return (a->world->id > b->world->id) - (a->world->id < b->world->id);
}

/* ---- The start ---- */

/* Keeps the catalog if there is anything to do. */
static void examine(Job *job, Worker *worker) {
    (void)worker;
    Reload *reload = (Reload *)job;
    Service *service = reload->call->service;
    const StoredBrain *stored = &reload->version->stored;
    const Brain *old = reload->old = catalog_find_brain(&service->catalog, stored->name, NULL);
    if (!old && quota_check_brain_count(service, &reload->call->error)) return;
    job->keeps_mailbox = !old || old->world_count == 0 ||
                         !source_has_same_texts(old->version->stored.source, stored->source);
}

static void begin_moves(Job *job) {
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    if (!job->keeps_mailbox) {
        finish_call(reload);
        return;
    }
    call->kept = job->mailbox;
    reload->job = (Job){.run = store_brain, .finish = conclude};
    reload->moves =
        thk_wire_allocate((reload->old ? reload->old->world_count + 1 : 1) * sizeof(Move));
    for (World *world = call->service->catalog.worlds; reload->old && world;
         world = world->hh.next) {
        if (world->brain != reload->old) continue;
        reload->moves[reload->count++] = (Move){.job = {.run = try_move, .finish = after_move},
                                                reload,
                                                world,
                                                .ns = expected_wait_ns(call->service, world)};
    }
    qsort(reload->moves, reload->count, sizeof(Move), by_falling_wait);
    advance(reload);
}

void reload_start(Call *call, BrainVersion *version) {
    Reload *reload = thk_wire_allocate(sizeof *reload);
    *reload = (Reload){{.run = examine, .finish = begin_moves}, .call = call, .version = version};
    uv_timer_init(call->service->loop, &reload->deadline);
    reload->deadline.data = reload;
    scheduler_submit(call->service->scheduler, &call->service->catalog.mailbox, &reload->job);
}
