/* The open-world workload, as docs/performance.md defines it: a large zone in which almost every
 * mob is far from any player. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>

#include "load/reply_checksum.h"
#include "load/workload.h"
#include "support/system.h"

extern const char open_world_brain[];

enum { PLAYERS = 1000, FIRST_PLAYER = 100000000 };
enum { CELL_WIDTH = 10, CORNER_WIDTH = 1400, STEPS_PER_UNIT = 4, LONGEST_ACTION_TICKS = 1000 };

typedef struct {
    const char *name;
    uint32_t ticks;
    bool wounds; /* the mob gets a new `hp` in the next tick */
} MobAction;

static const MobAction mob_actions[] = {{"attack", 6, true},
                                        {"flee", 20, true},
                                        {"graze", 10, false},
                                        {"sleep", LONGEST_ACTION_TICKS, false}};

/* The checksums of a game of OPEN_WORLD_TICKS ticks. */
static const struct {
    uint32_t mobs, checksum;
} known_games[] = {{20000, 587436924}, {200000, 2216524786}, {1000000, 2236911222}};

typedef struct {
    float x, y, z;
} Point;

typedef struct {
    Workload base;
    thk_source source;
    uint64_t ticks;    /* night falls in the last of these; 0 is never */
    uint32_t checksum; /* of a whole game, if it is one of the known games */

    /* The first tick, which is the same in every world. */
    uint32_t *mob_ids, player_ids[PLAYERS];
    Point *mob_points, outside_points[PLAYERS];
    thk_value player_tag, player_tags[PLAYERS];
} OpenWorld;

typedef struct {
    const OpenWorld *rules;
    uint32_t tick; /* the one being played, and so the number finished */
    uint32_t checksum;
    /* The tickets that succeed in tick t, as uint64_t, at t modulo the length of this array. */
    thk_buffer due[LONGEST_ACTION_TICKS + 1];
    thk_buffer wounded; /* their ids, as uint32_t */

    /* What the input points to. */
    thk_buffer hit_points;
    Point player_points[PLAYERS];
    thk_entry entries[2][3], night;
    thk_value updates[2];
} Game;

/* ---- The game's side of a tick ---- */

static thk_value point_column(const Point *points, size_t count) {
    return thk_packed(THK_F32, points, 3 * count);
}

static thk_tick_input create_entities(Game *game) {
    const OpenWorld *rules = game->rules;
    thk_entry *mobs = game->entries[0], *players = game->entries[1];
    mobs[0] = thk_pair("id", thk_packed(THK_U32, rules->mob_ids, rules->base.agents));
    mobs[1] = thk_pair("tree", thk_string("mob"));
    mobs[2] = thk_pair("pos", point_column(rules->mob_points, rules->base.agents));
    players[0] = thk_pair("id", thk_packed(THK_U32, rules->player_ids, PLAYERS));
    players[1] = thk_pair("tags", thk_array(rules->player_tags, PLAYERS));
    players[2] = thk_pair("pos", point_column(rules->outside_points, PLAYERS));
    game->updates[0] = thk_map(mobs, 3);
    game->updates[1] = thk_map(players, 3);
    return (thk_tick_input){.update = thk_array(game->updates, 2)};
}

/* One coordinate of a player, which goes from one side of the corner to the other and back. */
static float walk(uint32_t salt, uint32_t steps) {
    enum { PERIOD = 2 * CORNER_WIDTH * STEPS_PER_UNIT };
    return fabsf((float)((mix(salt) % PERIOD + steps) % PERIOD) / STEPS_PER_UNIT - CORNER_WIDTH);
}

static thk_value move_players(Game *game, uint32_t t) {
    for (uint32_t i = 0; i < PLAYERS; i++)
        game->player_points[i] = (Point){walk(1 + i, t), walk(5001 + i, t), 0};
    thk_entry *entries = game->entries[0];
    entries[0] = thk_pair("id", thk_packed(THK_U32, game->rules->player_ids, PLAYERS));
    entries[1] = thk_pair("pos", point_column(game->player_points, PLAYERS));
    return thk_map(entries, 2);
}

static thk_value wound_mobs(Game *game, uint32_t t) {
    const uint32_t *ids = (const uint32_t *)game->wounded.data;
    size_t count = game->wounded.size / sizeof *ids;
    uint8_t *hit_points = thk_buffer_refill(&game->hit_points, count);
    for (size_t i = 0; i < count; i++) hit_points[i] = (uint8_t)(mix(ids[i] + t) % 100);
    thk_entry *entries = game->entries[1];
    entries[0] = thk_pair("id", thk_packed(THK_U32, ids, count));
    entries[1] = thk_pair("hp", thk_packed(THK_U8, hit_points, count));
    return thk_map(entries, 2);
}

static thk_buffer *due_in(Game *game, uint32_t ticks) {
    return &game->due[(game->tick + ticks) % COUNT_OF(game->due)];
}

static thk_tick_input next_input(void *context) {
    Game *game = context;
    if (game->tick == 0) return create_entities(game);
    const uint32_t t = game->tick - 1;
    const thk_buffer *due = due_in(game, 0);
    game->updates[0] = move_players(game, t);
    game->updates[1] = wound_mobs(game, t);
    game->night = thk_pair("night", thk_bool(game->tick + 1 == game->rules->ticks));
    return (thk_tick_input){
        .succeeded = thk_packed(THK_U64, due->data, due->size / sizeof(uint64_t)),
        .update = thk_array(game->updates, game->wounded.size ? 2 : 1),
        .globals = thk_map(&game->night, 1),
    };
}

/* ---- The commands ---- */

/* NULL for an action that the brain does not have. Such an action makes the checksum wrong. */
static const MobAction *find_action(thk_value name) {
    for (size_t i = 0; i < COUNT_OF(mob_actions); i++) {
        if (thk_is_text(name, mob_actions[i].name)) return &mob_actions[i];
    }
    return NULL;
}

static void take_output(void *context, const thk_tick_output *output) {
    Game *game = context;
    const thk_starts *starts = &output->start;
    thk_buffer_free(due_in(game, 0));
    game->wounded.size = 0;
    for (size_t i = 0; i < starts->count; i++) {
        const MobAction *action = find_action(output->actions[starts->action[i]].name);
        if (!action) continue;
        uint32_t mob = (uint32_t)starts->agent[i];
        thk_buffer_append(due_in(game, action->ticks), &starts->ticket[i], sizeof(uint64_t));
        if (action->wounds) thk_buffer_append(&game->wounded, &mob, sizeof mob);
    }
    if (game->tick > 0 && game->rules->checksum)
        game->checksum = reply_checksum_add(game->checksum, output);
    game->tick++;
}

static Verdict verify(Workload *workload, const void *played, uint32_t *checksum) {
    const OpenWorld *rules = (const OpenWorld *)workload;
    const Game *game = played;
    if (!rules->checksum || game->tick != rules->ticks) return COMMANDS_UNKNOWN;
    *checksum = game->checksum;
    if (game->checksum == rules->checksum) return COMMANDS_RIGHT;
    complain("the commands have checksum %" PRIu32 "; the right one is %" PRIu32, game->checksum,
             rules->checksum);
    return COMMANDS_WRONG;
}

/* ---- Creating ---- */

static void *open_game(const Workload *workload, uint64_t seed) {
    (void)seed;
    Game *game = thk_wire_allocate(sizeof *game);
    game->rules = (const OpenWorld *)workload;
    return game;
}

static void close_game(void *context) {
    Game *game = context;
    for (size_t i = 0; i < COUNT_OF(game->due); i++) thk_buffer_free(&game->due[i]);
    thk_buffer_free(&game->wounded);
    thk_buffer_free(&game->hit_points);
    free(game);
}

static int by_hash_of_next_number(const void *left, const void *right) {
    uint32_t a = mix(*(const uint32_t *)left + 1), b = mix(*(const uint32_t *)right + 1);
    return (a > b) - (a < b);
}

/* Gives each mob a cell of a square. The cells are shuffled, so ids say nothing about place. */
static void place_mobs(OpenWorld *rules, uint32_t mobs) {
    uint32_t *cells = thk_wire_allocate_array(mobs, sizeof *cells);
    for (uint32_t i = 0; i < mobs; i++) cells[i] = i;
    qsort(cells, mobs, sizeof *cells, by_hash_of_next_number);
    const uint32_t side = (uint32_t)sqrt(mobs - 1) + 1;
    rules->mob_ids = thk_wire_allocate_array(mobs, sizeof *rules->mob_ids);
    rules->mob_points = thk_wire_allocate_array(mobs, sizeof *rules->mob_points);
    for (uint32_t i = 0; i < mobs; i++) {
        uint32_t x = cells[i] % side * CELL_WIDTH + mix(cells[i]) % CELL_WIDTH;
        uint32_t y = cells[i] / side * CELL_WIDTH + mix(cells[i] + 1) % CELL_WIDTH;
        rules->mob_ids[i] = i + 1;
        rules->mob_points[i] = (Point){(float)x, (float)y, 0};
    }
    free(cells);
}

static void place_players(OpenWorld *rules) {
    rules->player_tag = thk_string("player");
    for (uint32_t i = 0; i < PLAYERS; i++) {
        rules->player_ids[i] = FIRST_PLAYER + i;
        rules->player_tags[i] = thk_array(&rules->player_tag, 1);
        rules->outside_points[i] = (Point){-99, -99, 0};
    }
}

static void destroy(Workload *workload) {
    OpenWorld *rules = (OpenWorld *)workload;
    free(rules->mob_ids);
    free(rules->mob_points);
    free(rules);
}

Workload *open_world_workload_create(uint32_t mobs, uint64_t ticks) {
    OpenWorld *rules = thk_wire_allocate(sizeof *rules);
    rules->source = (thk_source){"open_world.brain", open_world_brain, strlen(open_world_brain)};
    rules->ticks = ticks;
    for (size_t i = 0; ticks == OPEN_WORLD_TICKS && i < COUNT_OF(known_games); i++) {
        if (known_games[i].mobs == mobs) rules->checksum = known_games[i].checksum;
    }
    place_mobs(rules, mobs);
    place_players(rules);
    rules->base = (Workload){
        .sources = &rules->source,
        .source_count = 1,
        .agents = mobs,
        .is_one_game = true,
        .open_game = open_game,
        .close_game = close_game,
        .next_input = next_input,
        .take_output = take_output,
        .verify = verify,
        .destroy = destroy,
    };
    return &rules->base;
}
