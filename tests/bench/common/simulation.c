#include "common/simulation.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/clients.h"
#include "support/brain_files.h"
#include "support/system.h"

enum { TIMEOUT_MS = 60000 };

/* One world of a simulation. */
typedef struct {
    void *game;
    thk_tick_input input;
    thk_world *world; /* in process */
    char name[16];    /* in a daemon */
} GameWorld;

static GameWorld *begin_games(const Simulation *simulation, bool snapshots) {
    GameWorld *worlds = thk_wire_allocate_array(simulation->worlds, sizeof *worlds);
    for (uint32_t i = 0; i < simulation->worlds; i++) {
        worlds[i].game = simulation->callbacks->begin(simulation, i, snapshots);
        snprintf(worlds[i].name, sizeof worlds[i].name, "w%" PRIu32, i);
    }
    return worlds;
}

/* Returns the totals of all their games. */
static Totals end_games(const Simulation *simulation, GameWorld *worlds) {
    Totals sum = {0};
    for (uint32_t i = 0; i < simulation->worlds; i++) {
        Totals totals = simulation->callbacks->end(worlds[i].game);
        sum.starts += totals.starts;
        sum.cancels += totals.cancels;
        sum.checksum += totals.checksum;
    }
    free(worlds);
    return sum;
}

/* ---- In process ---- */

int64_t thread_time_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Reading the processor time is a system call, which would show in the times of small worlds. */
static bool tick_in_process(const Simulation *simulation, GameWorld *world,
                            thk_workspace *workspace, bool times_processor, EngineRun *run) {
    thk_tick_input input = simulation->callbacks->input(world->game);
    thk_tick_output output;
    thk_error error;
    int64_t began = now_ns();
    if (thk_world_apply(world->world, workspace, &input, &error) != THK_OK)
        return complain("ticking a world: %s", error.message);
    int64_t applied = now_ns();
    int64_t worked = times_processor ? thread_time_ns() : 0;
    thk_world_think(world->world, workspace, &output);
    if (times_processor) run->think_processor_ns += (double)(thread_time_ns() - worked);
    run->think_ns += (double)(now_ns() - applied);
    run->apply_ns += (double)(applied - began);
    simulation->callbacks->output(world->game, &output);
    return true;
}

/* The worlds that one thread plays. */
typedef struct {
    const Simulation *simulation;
    GameWorld *worlds;
    uint32_t count;
    const thk_workers *workers; /* may be NULL */
    pthread_t thread;
    EngineRun run;
    bool played;
} ThreadWork;

static void *play_thread_work(void *context) {
    ThreadWork *work = context;
    thk_workspace *workspace = thk_workspace_create();
    if (work->workers) thk_workspace_use_workers(workspace, work->workers);
    EngineRun run = {0};
    bool played = true;
    for (uint32_t i = 0; played && i < work->simulation->ticks * work->count; i++)
        played = tick_in_process(work->simulation, &work->worlds[i % work->count], workspace,
                                 work->workers != NULL, &run);
    thk_workspace_destroy(workspace);
    work->run = run;
    work->played = played;
    return NULL;
}

static bool play_on_threads(const Simulation *simulation, GameWorld *worlds, uint32_t threads,
                            const thk_workers *workers, EngineRun *run) {
    ThreadWork *works = thk_wire_allocate_array(threads, sizeof *works);
    int64_t began = now_ns();
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t first = simulation->worlds * i / threads,
                 end = simulation->worlds * (i + 1) / threads;
        works[i] = (ThreadWork){simulation, &worlds[first], end - first, .workers = workers};
        if (i + 1 == threads) play_thread_work(&works[i]);
        else if (pthread_create(&works[i].thread, NULL, play_thread_work, &works[i])) abort();
    }
    bool played = true;
    for (uint32_t i = 0; i < threads; i++) {
        if (i + 1 < threads) pthread_join(works[i].thread, NULL);
        played &= works[i].played;
        run->apply_ns += works[i].run.apply_ns;
        run->think_ns += works[i].run.think_ns;
        run->think_processor_ns += works[i].run.think_processor_ns;
    }
    run->elapsed_ns = (double)(now_ns() - began);
    free(works);
    return played;
}

static bool play_in_process(const Simulation *simulation, thk_brain *brain, uint32_t threads,
                            const thk_workers *workers, EngineRun *run) {
    thk_world_def def = thk_world_def_default();
    GameWorld *worlds = begin_games(simulation, false);
    for (uint32_t i = 0; i < simulation->worlds; i++)
        worlds[i].world = thk_world_create(brain, &def);
    bool played = play_on_threads(simulation, worlds, threads, workers, run);
    for (uint32_t i = 0; i < simulation->worlds; i++) {
        run->world_bytes += thk_world_get_stats(worlds[i].world).bytes;
        thk_world_destroy(worlds[i].world);
    }
    Totals totals = end_games(simulation, worlds);
    return played && totals_match(totals, simulation->expected);
}

static bool compile_and_play(const Simulation *simulation, uint32_t threads,
                             const thk_workers *workers, EngineRun *run) {
    *run = (EngineRun){0};
    BrainFiles files = brain_files_of_text(simulation->name, simulation->brain);
    bool right = brain_files_compile(&files) &&
                 play_in_process(simulation, files.brain, threads, workers, run);
    brain_files_free(&files);
    return right;
}

bool run_engine(const Simulation *simulation, uint32_t threads, EngineRun *run) {
    return compile_and_play(simulation, threads, NULL, run);
}

bool run_engine_with_workers(const Simulation *simulation, const thk_workers *workers,
                             EngineRun *run) {
    return compile_and_play(simulation, 1, workers, run);
}

/* ---- Through the socket ---- */

static bool tick_remotely(const Simulation *simulation, GameWorld *worlds, thk_client *client,
                          DaemonRun *run) {
    for (uint32_t i = 0; i < simulation->worlds; i++)
        worlds[i].input = simulation->callbacks->input(worlds[i].game);
    int64_t began = now_ns();
    thk_client_begin_batch(client);
    for (GameWorld *world = worlds; world < worlds + simulation->worlds; world++) {
        thk_error error;
        if (thk_client_send_tick(client, world->name, &world->input, world, &error) != THK_OK)
            return complain("ticking a world: %s", error.message);
    }
    thk_client_end_batch(client);
    for (uint32_t left = simulation->worlds; left > 0; left--) {
        thk_reply reply;
        if (!thk_client_wait(client, TIMEOUT_MS, &reply))
            return complain("the daemon has not answered for %d ms", TIMEOUT_MS);
        if (left == 1) run->ns += (double)(now_ns() - began);
        if (!succeeded(&reply, "ticking a world")) return false;
        run->request_bytes += reply.request_bytes;
        run->reply_bytes += reply.reply_bytes;
        simulation->callbacks->output(((GameWorld *)reply.tag)->game, &reply.tick);
    }
    return true;
}

static bool play_remotely(const Simulation *simulation, GameWorld *worlds, thk_client *client,
                          DaemonRun *run) {
    thk_reply reply;
    thk_status status = thk_client_load_brain(client, simulation->name, simulation->brain, &reply);
    for (uint32_t i = 0; status == THK_OK && i < simulation->worlds; i++)
        status = thk_client_create_world(client, worlds[i].name, simulation->name, 1, &reply);
    if (!succeeded(&reply, "creating the worlds")) return false;
    for (uint32_t tick = 0; tick < simulation->ticks; tick++) {
        double before = run->ns;
        if (!tick_remotely(simulation, worlds, client, run)) return false;
        if (tick > 0) histogram_add(&run->rounds, (int64_t)(run->ns - before));
    }
    for (uint32_t i = 0; status == THK_OK && i < simulation->worlds; i++)
        status = thk_client_drop_world(client, worlds[i].name, &reply);
    return succeeded(&reply, "dropping the worlds");
}

static bool run_client(const Simulation *simulation, thk_client_def def, bool snapshots,
                       DaemonRun *run) {
    *run = (DaemonRun){0};
    thk_client *client = connect_or_complain(def);
    if (!client) return false;
    GameWorld *worlds = begin_games(simulation, snapshots);
    bool played = play_remotely(simulation, worlds, client, run);
    thk_client_close(client);
    Totals totals = end_games(simulation, worlds);
    return played && totals_match(totals, simulation->expected);
}

bool run_daemon(const Simulation *simulation, const char *address, WireForm form, DaemonRun *run) {
    thk_client_def def = bench_client_def(address);
    def.row_replies = form == ROW_REPLY || form == STORED_ROWS;
    return run_client(simulation, def, form == SNAPSHOTS, run);
}

bool run_daemon_waiting(const Simulation *simulation, const char *address, DaemonRun *run) {
    thk_client_def def = bench_client_def(address);
    def.attach = false;
    return run_client(simulation, def, false, run);
}

bool read_daemon_figure(const char *address, const char *name, uint64_t *value) {
    thk_client *client = connect_or_complain(bench_client_def(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_call(client, "stats", thk_nil(), &reply);
    bool is_read = succeeded(&reply, "asking for the figures") &&
                   (thk_to_uint(thk_get(reply.result, name), value) ||
                    complain("the daemon has no figure '%s'", name));
    thk_client_close(client);
    return is_read;
}
