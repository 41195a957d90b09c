#include "keeper.h"

#include "storage/database.h"
#include "world.h"

#define MS UINT64_C(1000000) /* in nanoseconds */

/* An image is due once replaying would take this long, which bounds a recovery, and a jump to any
 * stored tick... */
#define MOST_REPLAY_NS (250 * MS)
/* ...but a world spends at most about a twentieth of its time on being saved. */
enum { REPLAY_PER_SAVE = 20 };
enum { READ_STEP_NS = 10000 };

#define SHORT_IDLE_NS (1000 * MS) /* when memory is short */
#define RETRY_NS (5000 * MS)      /* after a failure, since each try may replay */

enum { PERIOD_MS = 100, VISITS_PER_PERIOD = 2000, MOST_DEPARTURES = 8 };

typedef enum {
    IMAGE,     /* of a world that is in use */
    DEPARTURE, /* from memory */
    TIDYING /* of a world that a crash or a reload left without an image, or with too much past */
} Purpose;

/* Its job takes a snapshot from the world's mailbox. The writing, which is the slow part, follows
 * on one of libuv's threads while the world ticks on. */
struct Chore {
    Job job; /* first, so that it leads back here */
    uv_work_t writing;
    Service *service;
    World *world; /* NULL once it is gone */
    Purpose purpose;
    bool may_trim; /* not a world that is set aside */
    Image image;   /* without a snapshot if none is needed */
    uint64_t most_older_bytes, save_ns;
    Shelf shelf;
    thk_error error;
};

static void look_for_chores(Service *service);

/* ---- Policy ---- */

/* History takes at most half of what can be stored, which leaves room for the worlds themselves. */
static uint64_t history_allowance(const Service *service) {
    const Limits *limits = &service->config.limits;
    size_t worlds = service->worlds ? HASH_COUNT(service->worlds) : 1;
    uint64_t share = database_capacity(service->store) / 2 / worlds;
    return share < limits->history_bytes ? share : limits->history_bytes;
}

/* The steps since the newest image get a quarter of the allowance, and what is older the rest. */
static uint64_t most_recent_bytes(const Service *service) { return history_allowance(service) / 4; }

static uint64_t most_older_bytes(const Service *service) { return 3 * most_recent_bytes(service); }

static bool image_is_due(const Service *service, const World *world) {
    const Upkeep *upkeep = &world->upkeep;
    uint64_t recent_bytes = world->mark.logged - upkeep->shelf.logged;
    return (recent_bytes >= most_recent_bytes(service) && recent_bytes >= upkeep->shelf.size) ||
           (upkeep->replay_ns >= MOST_REPLAY_NS &&
            upkeep->replay_ns >= REPLAY_PER_SAVE * upkeep->save_ns);
}

static uint64_t idle_ns(const Service *service) {
    const Limits *limits = &service->config.limits;
    bool is_short = service->resident_bytes > (uint64_t)limits->memory_mebibytes * MIB / 4 * 3;
    return is_short ? SHORT_IDLE_NS : limits->idle_seconds * (1000 * MS);
}

bool keeper_lacks_image(const World *world) {
    return world->mark.position != world->upkeep.shelf.position && !world->listed_problem;
}

static bool is_untidy(const Service *service, const World *world) {
    return (keeper_lacks_image(world) && (!world->is_resident || image_is_due(service, world))) ||
           (world->upkeep.shelf.older_bytes > most_older_bytes(service) && !world->listed_problem);
}

/* ---- A chore ---- */

static void take_snapshot(Job *job, Worker *worker) {
    Chore *chore = (Chore *)job;
    World *world = chore->world;
    bool leaves_memory = chore->purpose == DEPARTURE || !world->live.state;
    chore->image.position = world->mark.position;
    chore->image.source_id = world->edition->stored.source_id;
    if (chore->image.position != chore->shelf.position &&
        world_wake(chore->service, world, &worker->workshop, &chore->error) == THK_OK) {
        uint64_t start = uv_hrtime();
        chore->image.snapshot = live_save(&world->live, &worker->workshop);
        chore->save_ns = uv_hrtime() - start;
    }
    chore->may_trim = !world->problem;
    /* Every step is committed, so nothing is lost even if the image is never written. */
    if (leaves_memory) world_unload(world);
}

static void write_and_trim(uv_work_t *writing) {
    Chore *chore = writing->data;
    Store *store = chore->service->store;
    if (chore->image.snapshot.size > 0) store_add_image(store, &chore->image, &chore->error);
    /* Even if the image has failed, since this makes room. */
    if (chore->may_trim)
        store_trim(store, chore->image.world, chore->most_older_bytes, &chore->shelf,
                   &chore->error);
}

static void end_chore(uv_work_t *writing, int status) {
    (void)status;
    Chore *chore = writing->data;
    Service *service = chore->service;
    Keeper *keeper = &service->keeper;
    World *world = chore->world;
    if (world) {
        world->upkeep.chore = NULL;
        world->upkeep.shelf = chore->shelf;
        if (chore->error.status) world->upkeep.retry_at = uv_hrtime() + RETRY_NS;
    }
    if (chore->image.snapshot.size > 0) service_note_write(service, &chore->error);
    service->totals.images += chore->image.snapshot.size > 0 && chore->error.status == THK_OK;
    keeper->chores--;
    keeper->departures -= chore->purpose == DEPARTURE;
    if (chore->purpose == TIDYING) keeper->is_tidying = false;
    thk_buffer_free(&chore->image.snapshot);
    free(chore);
    if (!keeper->is_closing) look_for_chores(service);
    else if (keeper->chores == 0) scheduler_stop(service->scheduler);
}

static void start_writing(Job *job) {
    Chore *chore = (Chore *)job;
    Service *service = chore->service;
    world_publish(service, chore->world);
    if (chore->image.snapshot.size > 0) {
        chore->world->upkeep.replay_ns = 0;
        chore->world->upkeep.save_ns = chore->save_ns;
    }
    chore->writing.data = chore;
    uv_queue_work(service->keeper.timer.loop, &chore->writing, write_and_trim, end_chore);
}

static bool can_start_chore(const World *world, uint64_t now) {
    return world->brain && !world->upkeep.chore && now >= world->upkeep.retry_at;
}

static void start_chore(Service *service, World *world, Purpose purpose) {
    Chore *chore = world->upkeep.chore = thk_wire_allocate(sizeof *chore);
    *chore = (Chore){.job = {.run = take_snapshot, .finish = start_writing},
                     .service = service,
                     .world = world,
                     .purpose = purpose,
                     .image.world = world->id,
                     .shelf = world->upkeep.shelf,
                     .most_older_bytes = most_older_bytes(service)};
    service->keeper.chores++;
    service->keeper.departures += purpose == DEPARTURE;
    service->keeper.is_tidying |= purpose == TIDYING;
    scheduler_submit(service->scheduler, &world->mailbox, &chore->job);
}

/* ---- Finding chores ---- */

void keeper_note_step(Service *service, World *world, uint64_t ns) {
    world->upkeep.replay_ns += ns + READ_STEP_NS;
    if (service->store && image_is_due(service, world) && can_start_chore(world, uv_hrtime()))
        start_chore(service, world, IMAGE);
}

void keeper_note_recovery(World *world, Shelf shelf) {
    world->upkeep.shelf = shelf;
    /* Nobody knows how long its steps take, and a series of crashes must not pile them up. */
    if (keeper_lacks_image(world)) world->upkeep.replay_ns = MOST_REPLAY_NS;
}

static void look_for_chores(Service *service) {
    Keeper *keeper = &service->keeper;
    uint64_t now = uv_hrtime(), idle = idle_ns(service);
    for (World *world = service->residents; world; world = world->next) {
        if (keeper->departures == MOST_DEPARTURES || now - world->used_at < idle) break;
        if (!world->mailbox.busy && can_start_chore(world, now))
            start_chore(service, world, DEPARTURE);
    }
    /* One at a time, since tidying may replay, and so takes a thread from the games. */
    for (; !keeper->is_tidying && keeper->visits_left > 0 && keeper->next_to_visit;
         keeper->visits_left--) {
        World *world = keeper->next_to_visit;
        keeper->next_to_visit = world->hh.next;
        if (is_untidy(service, world) && can_start_chore(world, now))
            start_chore(service, world, TIDYING);
    }
}

static void on_period(uv_timer_t *timer) {
    Service *service = timer->data;
    if (!service->keeper.next_to_visit) service->keeper.next_to_visit = service->worlds;
    service->keeper.visits_left = VISITS_PER_PERIOD;
    look_for_chores(service);
}

void keeper_forget(World *world) {
    if (world->upkeep.chore) world->upkeep.chore->world = NULL;
}

void keeper_open(Service *service, uv_loop_t *loop) {
    uv_timer_t *timer = &service->keeper.timer;
    uv_timer_init(loop, timer);
    timer->data = service;
    if (service->config.data_dir) uv_timer_start(timer, on_period, PERIOD_MS, PERIOD_MS);
}

void keeper_close(Service *service) {
    service->keeper.is_closing = true;
    uv_close((uv_handle_t *)&service->keeper.timer, NULL);
    if (service->keeper.chores == 0) scheduler_stop(service->scheduler);
}
