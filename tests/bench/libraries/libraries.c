/* The processor time that each client library spends on a tick of guard, beside the floor. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "benchmarks.h"
#include "common/clients.h"
#include "common/report.h"
#include "common/subprocess.h"
#include "load/floor.h"
#include "support/own_daemon.h"
#include "support/system.h"

/* The targets are for a world of TARGET_AGENTS. */
enum { TICKS = 200, TARGET_AGENTS = 10000, NS_PER_US = 1000 };

/* The games in other languages take their script from the environment, and print "NANOSECONDS
 * STARTS CANCELS CHECKSUM". */
#define IN_PYTHON PYTHON "libraries/guard.py "
#define IN_NODE NODE "libraries/guard.js "

typedef struct {
    const char *name;
    const char *command; /* NULL for C, which plays in this process */
    double target;
    bool rows;
    Samples ns;
} Library;

static int64_t processor_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static bool play_in_process(thk_client_def def, uint32_t agents, double *ns, Totals *totals) {
    thk_client *client = connect_or_complain(def);
    if (!client) return false;
    ScriptedGame *game = scripted_game_create(&guard_script, 0, agents, false);
    bool played = true;
    while (played && game->tick < TICKS) {
        thk_tick_input input = scripted_game_input(game);
        thk_reply reply;
        int64_t began = processor_ns();
        thk_client_tick(client, "w", &input, &reply);
        *ns += (double)(processor_ns() - began);
        played = succeeded(&reply, "ticking");
        scripted_game_output(game, &reply.tick);
    }
    *totals = game->totals;
    scripted_game_destroy(game);
    thk_client_close(client);
    return played;
}

static bool play_in_subprocess(const char *command, double *ns, Totals *totals) {
    uint64_t numbers[4];
    if (!run_for_numbers(command, numbers, COUNT_OF(numbers))) return false;
    *ns = (double)numbers[0];
    *totals =
        (Totals){.starts = numbers[1], .cancels = numbers[2], .checksum = (uint32_t)numbers[3]};
    return true;
}

static void export_script(const char *address, uint32_t agents) {
    char *json = NULL;
    size_t size;
    FILE *out = open_memstream(&json, &size);
    if (!out) abort();
    fprintf(out, "{\"agents\": %" PRIu32 ", \"ticks\": %d, \"fields\": [", agents, TICKS);
    for (uint32_t k = 0; k < guard_script.field_count; k++) {
        const ScriptField *field = &guard_script.fields[k];
        fprintf(out, "%s[\"%s\", %" PRIu32 ", %" PRIu32 "]", k ? "," : "", field->name,
                field->period, field->range);
    }
    fputs("], \"actions\": {", out);
    for (uint32_t k = 0; k < guard_script.action_count; k++) {
        const ScriptAction *action = &guard_script.actions[k];
        fprintf(out, "%s\"%s\": %d", k ? "," : "", action->name, action->ticks);
    }
    fputs("}}", out);
    fclose(out);
    setenv("SCRIPT", json, true);
    free(json);
    setenv("THICKET_ADDRESS", address, true);
}

static bool measure(Library *library, thk_client *admin, thk_client_def def, uint32_t agents,
                    Totals expected) {
    thk_reply reply;
    thk_client_create_world(admin, "w", "guard", 1, &reply);
    if (!succeeded(&reply, "creating the world")) return false;
    double ns = 0;
    Totals totals = {0};
    def.row_replies = library->rows;
    bool played = library->command ? play_in_subprocess(library->command, &ns, &totals)
                                   : play_in_process(def, agents, &ns, &totals);
    samples_add(&library->ns, ns / TICKS);
    thk_client_drop_world(admin, "w", &reply);
    return played && totals_match(totals, expected) && succeeded(&reply, "dropping the world");
}

static bool compare(thk_client *admin, thk_client_def def, uint64_t runs, uint32_t agents) {
    Library libraries[] = {
        {"C, columns", NULL, .target = 2},
        {"C, rows", NULL, .rows = true},
        {"TypeScript, columns", IN_NODE "columns", .target = 10},
        {"TypeScript, columns as objects", IN_NODE "objects", .target = 0},
        {"TypeScript, rows", IN_NODE "rows", .target = 0},
        {"Python, columns", IN_PYTHON "columns", .target = 30},
        {"Python asyncio, columns", IN_PYTHON "asyncio", .target = 30},
        {"Python, columns as objects", IN_PYTHON "objects", .target = 0},
        {"Python, rows", IN_PYTHON "rows", .target = 0},
    };
    thk_reply reply;
    thk_client_load_brain(admin, "guard", guard_script.brain, &reply);
    if (!succeeded(&reply, "loading the brain")) return false;
    Samples floor_ns = {0};
    Totals expected = {0};
    /* Each round takes every measurement once, so that a slow period of the machine affects them
     * all. */
    for (uint64_t run = 0; run < runs; run++) {
        Floor *floor = floor_create(&guard_script, agents);
        expected = floor_play(floor, TICKS);
        samples_add(&floor_ns, (double)floor->deciding_ns / TICKS);
        floor_destroy(floor);
        for (size_t i = 0; i < COUNT_OF(libraries); i++) {
            if (!measure(&libraries[i], admin, def, agents, expected)) return false;
        }
    }
    double floor_us = samples_median(&floor_ns) / NS_PER_US;
    report_heading("%" PRIu32 " guards", agents);
    report((Figure){"floor", floor_us, "us/tick", .target = 0});
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const Library *each = &libraries[i];
        double us = samples_median(&each->ns) / NS_PER_US;
        double target = agents == TARGET_AGENTS ? each->target : 0;
        report((Figure){each->name, us, "us/tick", floor_us, target});
    }
    printf("  checksum %" PRIu32 ", as the floor's in every run\n", expected.checksum);
    return true;
}

bool bench_libraries(const Settings *settings) {
    uint64_t agents = settings->agents ? settings->agents : TARGET_AGENTS;
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    export_script(daemon.address, (uint32_t)agents);
    thk_client_def def = bench_client_def(daemon.address);
    thk_client *admin = connect_or_complain(def);
    bool right = admin && compare(admin, def, settings->runs, (uint32_t)agents);
    thk_client_close(admin);
    return own_daemon_stop(&daemon) && right;
}
