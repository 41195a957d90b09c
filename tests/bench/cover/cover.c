/* Choosing cover with `best`, `ring`, `can_see` and `sample`, beside the same in plain C. */
#include <stdlib.h>

#include <containers/arena.h>

#include "common/comparison.h"
#include "cover/battle.h"
#include "support/system.h"

extern const char cover_brain[];

enum { SOLDIERS = 10000, TICKS = 20 };

typedef struct {
    Battle *battle;
    Arena arena; /* for the latest input */
} Game;

#define MAP_IN(arena, ...)                                                                         \
    map_in(arena, (thk_entry[]){__VA_ARGS__},                                                      \
           sizeof((thk_entry[]){__VA_ARGS__}) / sizeof(thk_entry))

static thk_value map_in(Arena *arena, const thk_entry *entries, size_t count) {
    return thk_map(memcpy(TAKE_ARRAY(arena, thk_entry, count), entries, count * sizeof *entries),
                   count);
}

/* The numbers from `first` on, each with the bits of `flipped` inverted before it is added. */
static thk_value ids_from(Arena *arena, uint32_t first, uint32_t count, uint32_t flipped) {
    uint32_t *ids = TAKE_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) ids[i] = first + (i ^ flipped);
    return thk_packed(THK_U32, ids, count);
}

static thk_value square_of(Arena *arena, uint32_t side) {
    uint32_t *sides = TAKE_ARRAY(arena, uint32_t, 2);
    sides[0] = sides[1] = side;
    return thk_packed(THK_U32, sides, 2);
}

static thk_value danger_of(Arena *arena, const Battle *battle) {
    if (battle->tick)
        return MAP_IN(
            arena, thk_pair("at", thk_packed(THK_U32, battle->patch_at, 2)),
            thk_pair("size", square_of(arena, PATCH_SIDE)),
            thk_pair("values", thk_packed(THK_F32, battle->patch, COUNT_OF(battle->patch))));
    size_t cells = (size_t)battle->danger_side * battle->danger_side;
    return MAP_IN(arena, thk_pair("cell", thk_uint(DANGER_CELL)),
                  thk_pair("size", square_of(arena, battle->danger_side)),
                  thk_pair("values", thk_packed(THK_F32, battle->danger, cells)));
}

static thk_value walls_of(Arena *arena, const Battle *battle) {
    thk_value *boundaries = TAKE_ARRAY(arena, thk_value, battle->wall_count);
    for (uint32_t i = 0; i < battle->wall_count; i++)
        boundaries[i] = thk_packed(THK_F64, battle->walls[i], (size_t)3 * WALL_CORNERS);
    return MAP_IN(arena,
                  thk_pair("id", ids_from(arena, battle->soldiers + 1, battle->wall_count, 0)),
                  thk_pair("tags", thk_string("wall")),
                  thk_pair("boundary", thk_array(boundaries, battle->wall_count)));
}

static void *begin(const Simulation *simulation, uint32_t world, bool snapshots) {
    (void)world, (void)snapshots;
    Game *game = thk_wire_allocate(sizeof *game);
    *game = (Game){battle_create(simulation->agents)};
    return game;
}

static thk_tick_input input(void *state) {
    Game *game = state;
    Battle *battle = game->battle;
    Arena *arena = &game->arena;
    scratch_reset(arena);
    battle_move(battle);
    thk_value *updates = TAKE_ARRAY(arena, thk_value, 3), *next = updates;
    thk_entry ids = thk_pair("id", ids_from(arena, 1, battle->soldiers, 0));
    *next++ =
        MAP_IN(arena, ids,
               thk_pair("pos", thk_packed(THK_F64, battle->pos, (size_t)3 * battle->soldiers)));
    if (battle->tick == 0) {
        *next++ = MAP_IN(arena, ids, thk_pair("tree", thk_string("soldier")),
                         thk_pair("foe", ids_from(arena, 1, battle->soldiers, 1)));
        *next++ = walls_of(arena, battle);
    }
    return (thk_tick_input){.dt = 1.0 / SCRIPT_TICKS_PER_SECOND,
                            .update = thk_array(updates, (size_t)(next - updates)),
                            .globals = MAP_IN(arena, thk_pair("danger", danger_of(arena, battle)))};
}

static void output(void *state, const thk_tick_output *commands) {
    Battle *battle = ((Game *)state)->battle;
    for (size_t i = 0; i < commands->start.count; i++) {
        thk_value at = commands->start.arguments[i];
        battle_note_spot(battle, commands->start.agent[i],
                         (Spot){thk_item(at, 0).as.real, thk_item(at, 1).as.real, 0});
    }
    battle->tick++;
}

static Totals end(void *state) {
    Game *game = state;
    Totals totals = game->battle->totals;
    battle_destroy(game->battle);
    scratch_free(&game->arena);
    free(game);
    return totals;
}

bool bench_cover(const Settings *settings) {
    static const GameCallbacks callbacks = {begin, input, output, end, battle_floor};
    Simulation simulation = {"cover",
                             cover_brain,
                             &callbacks,
                             .worlds = 1,
                             .agents = SOLDIERS / (settings->brief ? BRIEF_DIVISOR : 1),
                             TICKS};
    double agent_ticks = (double)simulation.agents * TICKS;
    Samples plain = {0}, thinking = {0};
    for (uint64_t i = 0; i < settings->runs; i++) {
        EngineRun run;
        samples_add(&plain, battle_floor(&simulation) / agent_ticks);
        if (!run_engine_with_workers(&simulation, &(thk_workers){0}, &run)) return false;
        samples_add(&thinking, run.think_processor_ns / agent_ticks);
    }
    report((Figure){"agents that find cover",
                    100 * (double)simulation.expected.starts / agent_ticks, "%"});
    report((Figure){"plain C, processor time", samples_median(&plain), PER_AGENT_TICK});
    report((Figure){"thinking, processor time", samples_median(&thinking), PER_AGENT_TICK,
                    samples_median(&plain), .target = 2});
    return true;
}
