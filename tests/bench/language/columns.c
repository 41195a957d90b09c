/* Reading a table's column, beside reading a field. Each agent compares its hp with three numbers
 * of its creature type. In one brain they are columns of a table, and in the other they are fields.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks.h"
#include "common/comparison.h"
#include "load/workload.h"
#include "support/system.h"

enum { KINDS = 200, LIMITS = 3, TICKS = 100, HP_PERIOD = 10 };

static const char *const limit_names[LIMITS] = {"flee_at", "heal_at", "rest_at"};

static int32_t limit_of(uint32_t kind, uint32_t nth) {
    return (int32_t)(nth * 25 + mix(kind * LIMITS + nth) % 25);
}

/* The caller frees it. */
static char *write_brain(bool has_table) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("field hp: int  action flee  action heal  action rest  action patrol\n", out);
    fputs(has_table
              ? "field kind: Kind  table Kind { flee_at: int, heal_at: int, rest_at: int } {\n"
              : "field flee_at: int  field heal_at: int  field rest_at: int\n",
          out);
    for (uint32_t kind = 0; has_table && kind < KINDS; kind++)
        fprintf(out, "kind%" PRIu32 "(%d, %d, %d)\n", kind, limit_of(kind, 0), limit_of(kind, 1),
                limit_of(kind, 2));
    const char *row = has_table ? "kind." : "";
    fprintf(out,
            "%s tree mob { reactive_selector { when(hp < %sflee_at) { flee }  "
            "when(hp < %sheal_at) { heal }  when(hp < %srest_at) { rest }  patrol } }",
            has_table ? "}" : "", row, row, row);
    fclose(out);
    return text;
}

typedef struct {
    bool has_table;
    uint32_t agents, tick;
    uint32_t *ids, *kinds;
    int32_t *hp, *limits[LIMITS];
    thk_entry columns[3 + LIMITS];
    thk_value update;
    Totals totals;
} Game;

static int32_t hp_of(uint32_t agent, uint32_t tick) {
    return (int32_t)(mix(mix(agent) + (tick + agent) / HP_PERIOD) % 100);
}

static void *begin(const Simulation *simulation, uint32_t world, bool snapshots) {
    (void)world, (void)snapshots;
    Game *game = thk_wire_allocate(sizeof *game);
    uint32_t agents = simulation->agents;
    *game = (Game){*(const bool *)simulation->rules,
                   agents,
                   0,
                   thk_wire_allocate_array(agents, sizeof(uint32_t)),
                   thk_wire_allocate_array(agents, sizeof(uint32_t)),
                   thk_wire_allocate_array(agents, sizeof(int32_t))};
    for (uint32_t i = 0; i < agents; i++) game->ids[i] = i, game->kinds[i] = mix(i) % KINDS;
    for (uint32_t nth = 0; nth < LIMITS; nth++) {
        game->limits[nth] = thk_wire_allocate_array(agents, sizeof(int32_t));
        for (uint32_t i = 0; i < agents; i++) game->limits[nth][i] = limit_of(game->kinds[i], nth);
    }
    return game;
}

static thk_tick_input input(void *state) {
    Game *game = state;
    size_t count = 0, agents = game->agents;
    for (uint32_t i = 0; i < agents; i++) game->hp[i] = hp_of(i, game->tick);
    game->columns[count++] = thk_pair("id", thk_packed(THK_U32, game->ids, agents));
    game->columns[count++] = thk_pair("hp", thk_packed(THK_I32, game->hp, agents));
    if (!game->tick) game->columns[count++] = thk_pair("tree", thk_string("mob"));
    if (!game->tick && game->has_table)
        game->columns[count++] = thk_pair("kind", thk_packed(THK_U32, game->kinds, agents));
    for (size_t nth = 0; !game->tick && !game->has_table && nth < LIMITS; nth++)
        game->columns[count++] =
            thk_pair(limit_names[nth], thk_packed(THK_I32, game->limits[nth], agents));
    game->update = thk_map(game->columns, count);
    return (thk_tick_input){.dt = 0.05, .update = thk_array(&game->update, 1)};
}

static void count_start(Totals *totals, uint64_t agent, uint32_t tick, uint32_t action) {
    totals->starts++;
    totals->checksum += mix((uint32_t)agent * 31 + tick * 7919 + action);
}

static void output(void *state, const thk_tick_output *commands) {
    Game *game = state;
    for (size_t i = 0; i < commands->start.count; i++)
        count_start(&game->totals, commands->start.agent[i], game->tick, commands->start.action[i]);
    game->totals.cancels += commands->cancel.count;
    game->tick++;
}

static Totals end(void *state) {
    Game *game = state;
    Totals totals = game->totals;
    for (size_t nth = 0; nth < LIMITS; nth++) free(game->limits[nth]);
    free(game->ids);
    free(game->kinds);
    free(game->hp);
    free(game);
    return totals;
}

/* The commands that both brains must give. */
static Totals right_totals(uint32_t agents) {
    Totals totals = {0};
    for (uint32_t i = 0; i < agents; i++) {
        for (uint32_t tick = 0, running = UINT32_MAX; tick < TICKS; tick++) {
            uint32_t action = 0;
            while (action < LIMITS && hp_of(i, tick) >= limit_of(mix(i) % KINDS, action)) action++;
            if (action == running) continue;
            totals.cancels += tick > 0;
            count_start(&totals, i, tick, running = action);
        }
    }
    return totals;
}

static bool measure(const Settings *settings, uint32_t agents) {
    static const GameCallbacks callbacks = {begin, input, output, end};
    static const bool has_table[] = {false, true};
    char *brains[] = {write_brain(false), write_brain(true)};
    Totals expected = right_totals(agents);
    Samples times[2] = {0};
    size_t bytes[2] = {0};
    bool is_right = true;
    for (uint64_t i = 0; is_right && i < 2 * settings->runs; i++) {
        Simulation simulation = {"mob", brains[i % 2], &callbacks, &has_table[i % 2],
                                 1,     agents,        TICKS,      expected};
        EngineRun run;
        is_right = run_engine_with_workers(&simulation, &(thk_workers){0}, &run);
        if (!is_right) break;
        samples_add(&times[i % 2], run.think_processor_ns / agents / TICKS);
        bytes[i % 2] = run.world_bytes;
    }
    free(brains[0]);
    free(brains[1]);
    if (!is_right) return false;
    double fields = samples_median(&times[0]);
    report_heading("%" PRIu32 " agents", agents);
    report((Figure){"thinking, with three fields", fields, .unit = PER_AGENT_TICK});
    report((Figure){"thinking, with three columns", samples_median(&times[1]), PER_AGENT_TICK,
                    fields, 1});
    report((Figure){"world state, with fields", (double)bytes[0] / agents, .unit = "bytes/agent"});
    report((Figure){"world state, with columns", (double)bytes[1] / agents, .unit = "bytes/agent"});
    return true;
}

bool bench_table_columns(const Settings *settings) {
    uint32_t divisor = settings->brief ? BRIEF_DIVISOR : 1;
    return measure(settings, 10000 / divisor) && measure(settings, 200000 / divisor);
}
