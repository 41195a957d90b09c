/* Before and after the timed loop: connections, worlds and checksums. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "load/fleet.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/system.h"

enum { MAX_LINES_LOGGED = 5 };

static void log_first_few(void *context, const char *line) {
    Fleet *fleet = context;
    if (fleet->lines_logged++ < MAX_LINES_LOGGED) complain("%s", line);
}

static bool open_connections(Fleet *fleet) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    thk_client_def def = client_def_for(fleet->plan->address);
    def.row_replies = fleet->plan->rows;
    def.attach = !fleet->plan->waits;
    def.log = log_first_few;
    def.log_context = fleet;
    for (size_t i = 0; i < fleet->plan->connections; i++) {
        fleet->clients[i] = connect_or_complain(def);
        if (!fleet->clients[i]) return false;
    }
    return true;
}

static bool load_brain(Fleet *fleet) {
    /* The name keeps apart runs that share a daemon. */
    uint32_t run = mix((uint32_t)now_ns()) ^ (uint32_t)getpid();
    snprintf(fleet->brain, sizeof fleet->brain, "load-%08" PRIx32, run);
    thk_reply reply;
    brain_send(fleet->clients[0], fleet->brain, fleet->workload->sources,
               fleet->workload->source_count, &reply);
    fleet->brain_loaded = succeeded(&reply, "loading the brain");
    return fleet->brain_loaded;
}

static bool open_world(Fleet *fleet, World *world, uint64_t seed) {
    thk_reply reply;
    if (!fleet->plan->query) {
        thk_client_create_world(world->client, world->name, fleet->brain, seed, &reply);
        if (!succeeded(&reply, "creating a world")) return false;
    }
    world->game = fleet->workload->open_game(fleet->workload, seed);
    world_prepare(fleet, world);
    if (fleet->plan->query) return true;
    thk_client_tick(world->client, world->name, &world->input, &reply);
    if (!succeeded(&reply, "creating a world's agents")) return false;
    world_advance(fleet, world, &reply);
    return true;
}

static bool open_worlds(Fleet *fleet) {
    for (size_t i = 0; i < fleet->world_count; i++) {
        if (interrupted()) return complain("interrupted while creating worlds");
        World *world = &fleet->worlds[i];
        snprintf(world->name, sizeof world->name, "%s-%zu", fleet->brain, i);
        world->client = fleet->clients[i % fleet->plan->connections];
        if (!open_world(fleet, world, i + 1)) return false;
    }
    return true;
}

static bool drop_everything(const Fleet *fleet, thk_client *client) {
    thk_reply reply;
    for (size_t i = 0; !fleet->plan->query && i < fleet->world_count && fleet->worlds[i].game;
         i++) {
        thk_client_drop_world(client, fleet->worlds[i].name, &reply);
        if (!succeeded(&reply, "dropping a world")) return false;
    }
    thk_entry name = thk_pair("name", thk_string(fleet->brain));
    thk_client_call(client, "brain.drop", thk_map(&name, 1), &reply);
    return succeeded(&reply, "dropping the brain");
}

/* Through a new connection, because worlds outlive one that failed. */
static bool clean_up(const Fleet *fleet) {
    if (!fleet->brain_loaded) return true;
    thk_client *client = connect_or_complain(client_def_for(fleet->plan->address));
    bool clean = client && drop_everything(fleet, client);
    thk_client_close(client);
    return clean || complain("the brain %s and its worlds may be left behind", fleet->brain);
}

static int by_ticks(const void *left, const void *right) {
    uint64_t a = ((const World *)left)->ticks, b = ((const World *)right)->ticks;
    return (a > b) - (a < b);
}

static void verify_checksums(Fleet *fleet) {
    LoadResult *result = fleet->result;
    if (fleet->plan->progress) fputs("checking the commands against the floor\n", stderr);
    qsort(fleet->worlds, fleet->world_count, sizeof *fleet->worlds, by_ticks);
    result->has_checksum = result->checksums_right = true;
    for (size_t i = 0; i < fleet->world_count && result->checksums_right; i++) {
        const World *world = &fleet->worlds[i];
        result->checksum_ticks = world->ticks;
        result->checksums_right =
            fleet->workload->verify(fleet->workload, world->game, &result->checksum);
    }
}

bool load_run(const LoadPlan *plan, Workload *workload, LoadResult *result) {
    memset(result, 0, sizeof *result);
    Fleet fleet = {.plan = plan, .workload = workload, .result = result};
    fleet.world_count = plan->connections * plan->worlds;
    fleet.clients = thk_wire_allocate_array(plan->connections, sizeof(thk_client *));
    fleet.worlds = thk_wire_allocate_array(fleet.world_count, sizeof *fleet.worlds);

    bool ran = open_connections(&fleet) && load_brain(&fleet) && open_worlds(&fleet) &&
               fleet_drive(&fleet);

    for (size_t i = 0; i < plan->connections; i++) thk_client_close(fleet.clients[i]);
    bool clean = clean_up(&fleet);
    if (ran && workload->verify) verify_checksums(&fleet);
    for (size_t i = 0; i < fleet.world_count; i++) {
        if (fleet.worlds[i].game) workload->close_game(fleet.worlds[i].game);
    }
    free(fleet.worlds);
    free(fleet.clients);
    return ran && clean;
}
