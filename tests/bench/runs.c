#include "runs.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/brain_files.h"
#include "support/connect.h"
#include "support/system.h"

enum { PATIENCE_MS = 60000 };

/* One world of a match. */
typedef struct {
    void *game;
    thk_tick_input input;
    thk_world *world; /* in process */
    char name[16];    /* in a daemon */
} Table;

static Table *open_tables(const Match *match, bool snapshots) {
    Table *tables = thk_wire_allocate_array(match->worlds, sizeof *tables);
    for (uint32_t i = 0; i < match->worlds; i++) {
        tables[i].game = match->side->begin(match, i, snapshots);
        snprintf(tables[i].name, sizeof tables[i].name, "w%" PRIu32, i);
    }
    return tables;
}

/* Returns the totals of all their games. */
static Totals close_tables(const Match *match, Table *tables) {
    Totals sum = {0};
    for (uint32_t i = 0; i < match->worlds; i++) {
        Totals totals = match->side->end(tables[i].game);
        sum.starts += totals.starts;
        sum.cancels += totals.cancels;
        sum.checksum += totals.checksum;
    }
    free(tables);
    return sum;
}

/* ---- In process ---- */

static bool tick_here(const Match *match, Table *table, thk_workspace *workspace, EngineRun *run) {
    thk_tick_input input = match->side->input(table->game);
    thk_tick_output output;
    thk_error error;
    int64_t began = now_ns();
    if (thk_world_apply(table->world, workspace, &input, &error) != THK_OK)
        return complain("ticking a world: %s", error.message);
    int64_t applied = now_ns();
    thk_world_think(table->world, workspace, &output);
    run->think_ns += (double)(now_ns() - applied);
    run->apply_ns += (double)(applied - began);
    match->side->output(table->game, &output);
    return true;
}

/* The worlds that one thread plays. */
typedef struct {
    const Match *match;
    Table *tables;
    uint32_t count;
    pthread_t thread;
    EngineRun run;
    bool played;
} Share;

static void *play_share(void *context) {
    Share *share = context;
    thk_workspace *workspace = thk_workspace_create();
    EngineRun run = {0};
    bool played = true;
    for (uint32_t i = 0; played && i < share->match->ticks * share->count; i++)
        played = tick_here(share->match, &share->tables[i % share->count], workspace, &run);
    thk_workspace_destroy(workspace);
    share->run = run;
    share->played = played;
    return NULL;
}

static bool play_shares(const Match *match, Table *tables, uint32_t threads, EngineRun *run) {
    Share *shares = thk_wire_allocate_array(threads, sizeof *shares);
    int64_t began = now_ns();
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t first = match->worlds * i / threads, end = match->worlds * (i + 1) / threads;
        shares[i] = (Share){match, &tables[first], .count = end - first};
        if (i + 1 == threads) play_share(&shares[i]);
        else if (pthread_create(&shares[i].thread, NULL, play_share, &shares[i])) abort();
    }
    bool played = true;
    for (uint32_t i = 0; i < threads; i++) {
        if (i + 1 < threads) pthread_join(shares[i].thread, NULL);
        played &= shares[i].played;
        run->apply_ns += shares[i].run.apply_ns;
        run->think_ns += shares[i].run.think_ns;
    }
    run->elapsed_ns = (double)(now_ns() - began);
    free(shares);
    return played;
}

static bool play_here(const Match *match, thk_brain *brain, uint32_t threads, EngineRun *run) {
    thk_world_def def = thk_world_def_default();
    Table *tables = open_tables(match, false);
    for (uint32_t i = 0; i < match->worlds; i++) tables[i].world = thk_world_create(brain, &def);
    bool played = play_shares(match, tables, threads, run);
    for (uint32_t i = 0; i < match->worlds; i++) {
        run->world_bytes += thk_world_get_stats(tables[i].world).bytes;
        thk_world_destroy(tables[i].world);
    }
    Totals totals = close_tables(match, tables);
    return played && totals_match(totals, match->expected);
}

bool run_engine(const Match *match, uint32_t threads, EngineRun *run) {
    *run = (EngineRun){0};
    BrainFiles files = brain_files_of_text(match->name, match->brain);
    bool right = brain_files_compile(&files) && play_here(match, files.brain, threads, run);
    brain_files_free(&files);
    return right;
}

/* ---- Through the socket ---- */

static bool tick_remotely(const Match *match, Table *tables, thk_client *client, DaemonRun *run) {
    for (uint32_t i = 0; i < match->worlds; i++)
        tables[i].input = match->side->input(tables[i].game);
    int64_t began = now_ns();
    for (Table *table = tables; table < tables + match->worlds; table++) {
        thk_error error;
        if (thk_client_send_tick(client, table->name, &table->input, table, &error) != THK_OK)
            return complain("ticking a world: %s", error.message);
    }
    for (uint32_t left = match->worlds; left > 0; left--) {
        thk_reply reply;
        if (!thk_client_wait(client, PATIENCE_MS, &reply))
            return complain("the daemon has not answered for %d ms", PATIENCE_MS);
        if (left == 1) run->ns += (double)(now_ns() - began);
        if (!succeeded(&reply, "ticking a world")) return false;
        run->request_bytes += reply.request_bytes;
        run->reply_bytes += reply.reply_bytes;
        match->side->output(((Table *)reply.tag)->game, &reply.tick);
    }
    return true;
}

static bool play_remotely(const Match *match, Table *tables, thk_client *client, DaemonRun *run) {
    thk_reply reply;
    thk_status status = thk_client_load_brain(client, match->name, match->brain, &reply);
    for (uint32_t i = 0; status == THK_OK && i < match->worlds; i++)
        status = thk_client_create_world(client, tables[i].name, match->name, 1, &reply);
    if (!succeeded(&reply, "creating the worlds")) return false;
    for (uint32_t tick = 0; tick < match->ticks; tick++) {
        double before = run->ns;
        if (!tick_remotely(match, tables, client, run)) return false;
        if (tick > 0) histogram_add(&run->rounds, (int64_t)(run->ns - before));
    }
    for (uint32_t i = 0; status == THK_OK && i < match->worlds; i++)
        status = thk_client_drop_world(client, tables[i].name, &reply);
    return succeeded(&reply, "dropping the worlds");
}

static bool run_client(const Match *match, thk_client_def def, bool snapshots, DaemonRun *run) {
    *run = (DaemonRun){0};
    thk_client *client = connect_or_complain(def);
    if (!client) return false;
    Table *tables = open_tables(match, snapshots);
    bool played = play_remotely(match, tables, client, run);
    thk_client_close(client);
    Totals totals = close_tables(match, tables);
    return played && totals_match(totals, match->expected);
}

bool run_daemon(const Match *match, const char *address, WireForm form, DaemonRun *run) {
    thk_client_def def = client_def_for(address);
    def.row_replies = form == ROW_REPLY || form == STORED_ROWS;
    return run_client(match, def, form == SNAPSHOTS, run);
}

bool run_daemon_waiting(const Match *match, const char *address, DaemonRun *run) {
    thk_client_def def = client_def_for(address);
    def.attach = false;
    return run_client(match, def, false, run);
}

bool read_daemon_figure(const char *address, const char *name, uint64_t *value) {
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_call(client, "stats", thk_nil(), &reply);
    bool is_read = succeeded(&reply, "asking for the figures") &&
                   (thk_to_uint(thk_get(reply.result, name), value) ||
                    complain("the daemon has no figure '%s'", name));
    thk_client_close(client);
    return is_read;
}
