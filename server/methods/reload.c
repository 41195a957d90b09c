/* With the catalog kept, each world in turn is checked against the new brain, and then waits with
 * its mailbox kept. One transaction stores the brain and a record for each world. Only then does
 * each world move, which cannot fail. A dry run only checks, and keeps no world waiting. */
#include "methods/reload.h"

#include <replay/bytes.h>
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
    uint64_t reserved_bytes; /* what it will grow by; counted in memory_used until it has moved */
    LogRecord record;
    uint64_t ns;
    thk_error *refusal; /* NULL if there is none */
    bool loses_values;
} Move;

struct Reload {
    Job job; /* must be first: callbacks cast it to this struct */
    Mailbox mailbox;
    uv_timer_t deadline; /* for the awaited move */
    Call *call;
    ReloadRequest request;
    const Brain *old;    /* NULL if the name is new */
    thk_reload *edit;    /* NULL if no world can be in memory */
    const World *losing; /* the first world that would lose written values */
    LogRecord *records;
    Move *moves, *awaited; /* the second is queued behind another job of its world, or NULL */
    size_t count, started, finished, moved;
};

/* ---- The end ---- */

static void free_reload(uv_handle_t *deadline) { free(deadline->data); }

static void finish_call(Reload *reload) {
    thk_reload_destroy(reload->edit);
    brain_version_release(reload->request.version);
    thk_buffer_free(&reload->request.parameters);
    free(reload->moves);
    uv_close((uv_handle_t *)&reload->deadline, free_reload);
    call_finish_when_durable(reload->call);
}

static thk_entry list_in(thk_value report, const char *key) {
    return thk_pair(key, report.kind == THK_MAP ? thk_get(report, key) : thk_array(NULL, 0));
}

/* `report` is nil if no world was checked. */
static void pack_result(Reload *reload, thk_value report) {
    bool has_report = report.kind == THK_MAP;
    thk_entry entries[RELOAD_ENTRIES] = {
        thk_pair("worlds_moved", thk_uint(reload->count)),
        thk_pair("interrupted", has_report ? thk_get(report, "interrupted") : thk_uint(0)),
        list_in(report, "disturbed"),
        list_in(report, "doubtful"),
        list_in(report, "rechecked"),
        list_in(report, "discarded")};
    thk_pack_entries(&reload->call->reply, entries,
                     RELOAD_ENTRIES); /* an error replaces all of it */
}

/* ---- Moving each world ---- */

static void move_world(Job *job, Worker *worker) {
    Move *move = (Move *)job;
    World *world = move->world;
    if (!world->live.state) return;
    uint64_t start = uv_hrtime();
    CrashSuspect suspect = world_as_suspect(world);
    crash_log_set_suspect(&suspect);
    thk_reload_apply(move->reload->edit, world->live.state, worker->resources.workspace);
    thk_workspace_trim(worker->resources.workspace);
    crash_log_set_suspect(NULL);
    world->generation++;
    move->record.head.stats = thk_world_get_stats(world->live.state);
    move->ns += uv_hrtime() - start;
}

static void after_move(Job *job) {
    Move *move = (Move *)job;
    Reload *reload = move->reload;
    Service *service = reload->call->service;
    World *world = move->world;
    service->memory_used -= move->reserved_bytes;
    brain_version_release(world->version);
    world->version = brain_version_retain(reload->request.version);
    world->head = move->record.head;
    /* The new brain may be what the world needed, so its next request tries again. */
    if (world->health.condition == WORLD_SET_ASIDE)
        world_health_set(&world->health, WORLD_USABLE, NULL);
    holders_add_barrier(service, world);
    world_publish(service, world);
    checkpointer_note_record(service, world, move->ns);
    if (++reload->moved == reload->count) finish_call(reload);
}

static void conclude(Job *job) {
    Reload *reload = (Reload *)job;
    Service *service = reload->call->service;
    bool is_accepted = reload->call->error.status == THK_OK && !reload->request.is_dry_run;
    if (is_accepted) {
        catalog_put_brain(&service->catalog, reload->request.version);
        log_info("loaded brain %s; worlds moved: %zu",
                 thk_wire_show(reload->request.version->stored.name).text, reload->count);
    }
    /* The small worlds in play were checked last, and move first. */
    for (size_t i = reload->started; i-- > 0;) {
        Move *move = &reload->moves[i];
        if (is_accepted) {
            move->job.run = move_world;
            move->job.finish = after_move;
            scheduler_repeat(service->scheduler, &move->job);
            continue;
        }
        service->memory_used -= move->reserved_bytes;
        if (move->job.keeps_mailbox) scheduler_release(service->scheduler, &move->world->mailbox);
    }
    if (!is_accepted || !reload->count) finish_call(reload);
}

static void refuse(Call *call, const World *world, const thk_error *cause) {
    thk_wire_fail(&call->error, cause->status, "world %s cannot move to this brain: %s",
                  thk_wire_show(world->name).text, cause->message);
}

static void store_brain(Job *job, Worker *worker) {
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    Store *store = call->service->store;
    thk_value report =
        reload->edit ? thk_reload_describe(reload->edit, worker->resources.workspace) : thk_nil();
    thk_error loss;
    pack_result(reload, report);
    if (call->error.status == THK_OK && reload->losing && thk_reload_verdict(reload->edit, &loss)) {
        thk_entry details = thk_pair("values", thk_get(report, "refused"));
        refuse(call, reload->losing, &loss);
        call_pack_error(call, thk_map(&details, 1));
    }
    if (call->error.status == THK_OK && !reload->request.is_dry_run)
        store->methods->put_brain(store, &reload->request.version->stored, reload->records,
                                  &call->error);
}

/* ---- Checking each world ---- */

/* Sets `after` if the world can be rebuilt. Losing values is no error yet, so that the refusal can
 * name those of all worlds. */
static thk_status check(Move *move, TickResources *resources, thk_world_stats *after,
                        thk_error *error) {
    Service *service = move->reload->call->service;
    World *world = move->world;
    if (holders_check_hold(world, NULL, error)) return error->status;
    if (world_load(service, world, resources, error))
        /* A world that is set aside must not block its brain. It only gets the record. */
        return world->health.condition == WORLD_SET_ASIDE && !world->is_position_unknown
                   ? THK_OK
                   : error->status;
    MemoryGrant grant = {service, resources->workspace,
                         thk_world_get_stats(world->live.state).bytes};
    memory_grant_begin(&grant);
    thk_status status =
        thk_reload_check(move->reload->edit, world->live.state, resources->workspace, after, error);
    move->loses_values = status == THK_IN_USE;
    if (after->bytes > grant.known_bytes) move->reserved_bytes = after->bytes - grant.known_bytes;
    return memory_grant_end(&grant, move->loses_values ? THK_OK : status, error);
}

static void check_world(Job *job, Worker *worker) {
    Move *move = (Move *)job;
    const ReloadRequest *request = &move->reload->request;
    Service *service = move->reload->call->service;
    World *world = move->world;
    bool was_in_memory = world->live.state != NULL;
    uint64_t start = uv_hrtime();
    CrashSuspect suspect = world_as_suspect(world);
    thk_error error;
    job->keeps_mailbox = !request->is_dry_run;
    crash_log_set_suspect(&suspect);
    move->record = world_next_record(world, NULL,
                                     (Entry){ENTRY_RELOAD, .bytes = bytes_of(request->parameters)});
    if (check(move, &worker->resources, &move->record.head.stats, &error))
        move->refusal = memcpy(thk_wire_allocate(sizeof error), &error, sizeof error);
    move->ns = uv_hrtime() - start;
    if (!was_in_memory) world_unload(service, world);
    if (!was_in_memory || request->is_dry_run) move->reserved_bytes = 0;
    crash_log_set_suspect(NULL);
    service->memory_used += move->reserved_bytes;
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

static void after_check(Job *job) {
    Move *move = (Move *)job;
    Reload *reload = move->reload;
    Call *call = reload->call;
    world_publish(call->service, move->world);
    if (move->refusal && call->error.status == THK_OK) refuse(call, move->world, move->refusal);
    if (move->loses_values && !reload->losing) reload->losing = move->world;
    free(move->refusal);
    DL_APPEND(reload->records, &move->record);
    if (reload->awaited == move) reload->awaited = NULL;
    reload->finished++;
    advance(reload);
}

/* A world that has been checked stands still until the last one has. So the worlds that nobody
 * plays go first, then those that may take long, and the small ones in play go last. */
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
    const StoredBrain *stored = &reload->request.version->stored;
    const Brain *old = reload->old = catalog_find_brain(&service->catalog, stored->name, NULL);
    if (!old && quota_check_brain_count(service, &reload->call->error)) return;
    job->keeps_mailbox = !old || old->world_count == 0 ||
                         !source_has_same_texts(old->version->stored.source, stored->source);
    if (!job->keeps_mailbox || !old || !old->world_count || !old->version->compiled) return;
    thk_buffer arena = {0};
    thk_frame packed;
    is_packed_map(bytes_of(reload->request.parameters), &packed);
    thk_reload_def def = {thk_get(thk_unpack(packed, &arena), "discard")};
    reload->edit =
        thk_reload_create(old->version->compiled, reload->request.version->compiled, &def);
    thk_buffer_free(&arena);
}

static void begin_moves(Job *job) {
    Reload *reload = (Reload *)job;
    Call *call = reload->call;
    if (!job->keeps_mailbox) {
        pack_result(reload, thk_nil());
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
        reload->moves[reload->count++] = (Move){.job = {.run = check_world, .finish = after_check},
                                                reload,
                                                world,
                                                .ns = expected_wait_ns(call->service, world)};
    }
    qsort(reload->moves, reload->count, sizeof(Move), by_falling_wait);
    advance(reload);
}

void reload_start(Call *call, ReloadRequest request) {
    Reload *reload = thk_wire_allocate(sizeof *reload);
    *reload = (Reload){{.run = examine, .finish = begin_moves}, .call = call, .request = request};
    uv_timer_init(call->service->loop, &reload->deadline);
    reload->deadline.data = reload;
    scheduler_submit(call->service->scheduler, &call->service->catalog.mailbox, &reload->job);
}
