/* Before and after the timed loop: connections, worlds and checksums. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "load/run.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/system.h"

enum { MAX_LINES_LOGGED = 5 };

static void log_first_few(void *context, const char *line) {
    LoadRun *run = context;
    if (run->lines_logged++ < MAX_LINES_LOGGED) complain("%s", line);
}

static bool open_connections(LoadRun *run) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    thk_client_def def = client_def_for(run->settings->address);
    def.row_replies = run->settings->rows;
    def.attach = !run->settings->waits;
    def.log = log_first_few;
    def.log_context = run;
    for (size_t i = 0; i < run->settings->connections; i++) {
        run->clients[i] = connect_or_complain(def);
        if (!run->clients[i]) return false;
    }
    return true;
}

static bool load_brain(LoadRun *run) {
    /* The name keeps apart runs that share a daemon. */
    uint32_t run_id = mix((uint32_t)now_ns()) ^ (uint32_t)getpid();
    snprintf(run->brain, sizeof run->brain, "load-%08" PRIx32, run_id);
    thk_reply reply;
    BrainFiles files = {.sources = (thk_source *)run->workload->sources,
                        .count = run->workload->source_count};
    brain_send(run->clients[0], run->brain, &files, (LoadOptions){0}, &reply);
    run->brain_loaded = succeeded(&reply, "loading the brain");
    return run->brain_loaded;
}

static bool open_world(LoadRun *run, LoadWorld *world, uint64_t seed) {
    thk_reply reply;
    if (!run->settings->query) {
        thk_client_create_world(world->client, world->name, run->brain, seed, &reply);
        if (!succeeded(&reply, "creating a world")) return false;
    }
    world->game = run->workload->open_game(run->workload, seed);
    world_prepare(run, world);
    if (run->settings->query) return true;
    thk_client_tick(world->client, world->name, &world->input, &reply);
    if (!succeeded(&reply, "creating a world's agents")) return false;
    world_take_reply(run, world, &reply);
    return true;
}

static bool open_worlds(LoadRun *run) {
    for (size_t i = 0; i < run->world_count; i++) {
        if (interrupted()) return complain("interrupted while creating worlds");
        LoadWorld *world = &run->worlds[i];
        snprintf(world->name, sizeof world->name, "%s-%zu", run->brain, i);
        world->client = run->clients[i % run->settings->connections];
        if (!open_world(run, world, run->workload->is_one_game ? 0 : i + 1)) return false;
    }
    return true;
}

static bool drop_everything(const LoadRun *run, thk_client *client) {
    thk_reply reply;
    for (size_t i = 0; !run->settings->query && i < run->world_count && run->worlds[i].game; i++) {
        thk_client_drop_world(client, run->worlds[i].name, &reply);
        if (!succeeded(&reply, "dropping a world")) return false;
    }
    thk_entry name = thk_pair("name", thk_string(run->brain));
    thk_client_call(client, "brain.drop", thk_map(&name, 1), &reply);
    return succeeded(&reply, "dropping the brain");
}

/* Drops the worlds and the brain. It uses a new connection, because the earlier ones may have
 * failed. */
static bool clean_up(const LoadRun *run) {
    if (!run->brain_loaded) return true;
    thk_client *client = connect_or_complain(client_def_for(run->settings->address));
    bool clean = client && drop_everything(run, client);
    thk_client_close(client);
    return clean || complain("the brain %s and its worlds may be left behind", run->brain);
}

static int by_ticks(const void *left, const void *right) {
    uint64_t a = ((const LoadWorld *)left)->ticks, b = ((const LoadWorld *)right)->ticks;
    return (a > b) - (a < b);
}

static void verify_checksums(LoadRun *run) {
    LoadResult *result = run->result;
    if (run->settings->progress) fputs("checking the commands\n", stderr);
    qsort(run->worlds, run->world_count, sizeof *run->worlds, by_ticks);
    result->checksums_right = true;
    for (size_t i = 0; i < run->world_count && result->checksums_right; i++) {
        const LoadWorld *world = &run->worlds[i];
        Verdict verdict = run->workload->verify(run->workload, world->game, &result->checksum);
        if (verdict == COMMANDS_UNKNOWN) continue;
        result->has_checksum = true;
        result->checksum_ticks = world->ticks;
        result->checksums_right = verdict == COMMANDS_RIGHT;
    }
}

bool load_run(const LoadSettings *settings, Workload *workload, LoadResult *result) {
    memset(result, 0, sizeof *result);
    LoadRun run = {.settings = settings, .workload = workload, .result = result};
    run.world_count = settings->connections * settings->worlds;
    run.clients = thk_wire_allocate_array(settings->connections, sizeof(thk_client *));
    run.worlds = thk_wire_allocate_array(run.world_count, sizeof *run.worlds);

    bool ran =
        open_connections(&run) && load_brain(&run) && open_worlds(&run) && run_timed_loop(&run);

    for (size_t i = 0; i < settings->connections; i++) thk_client_close(run.clients[i]);
    bool clean = clean_up(&run);
    if (ran && workload->verify) verify_checksums(&run);
    for (size_t i = 0; i < run.world_count; i++) {
        if (run.worlds[i].game) workload->close_game(run.worlds[i].game);
    }
    free(run.worlds);
    free(run.clients);
    return ran && clean;
}
