/* Guards and raiders: raiders come for the gold in a keep. This file has the actions and the rules,
 * and guards.brain has the decisions. */
#include <inttypes.h>

#include "grid.h"

extern const char guards_brain[];

/* $ is the vault, O the well, + the barracks, 1 to 6 the patrol, a to d the raiders' ways in. */
static const char *const rows[] = {
    /* clang-format off */
    "a   ,,            ,        ,,b",
    "  ,    #######  #######       ",
    "      ##1            2##   ,  ",
    " ,    #   ##      ##   #      ",
    "      #   ##      ## O #    , ",
    "      #      ####      #      ",
    "             #  #             ",
    "  ,     6    #$       3    ,  ",
    "      #      #  #      #      ",
    "      #      ####      #  ,   ",
    " ,    # + ##      ##   #      ",
    "      #   ##      ##   #    , ",
    "   ,  ##5            4##      ",
    "       #######  #######   ,   ",
    "d ,,        ,        ,       c",
    /* clang-format on */
};
static const Grid keep = {30, sizeof rows / sizeof *rows, rows};

enum {
    GUARDS = 4,
    MAX_UNITS = GUARDS + 8,
    WAYPOINTS = 6,
    WAYS_IN = 4,
    FULL_HP = 100,
    FULL_VAULT = 12,
    SIGHT = 6, /* cells */
    /* In ticks. */
    STRIKE_TIME = 10,
    STEAL_TIME = 20,
    WAVE_PERIOD = 14 * TICKS_PER_SECOND,
    FLASH_TIME = 3,
};

typedef struct {
    uint64_t id; /* 0 for a free slot */
    bool is_guard, carrying;
    int hp, waypoint;
    Walker body;
    Cell post;
    uint64_t flash_until; /* tick */
} Unit;

typedef struct {
    GameContext *context;
    Unit units[MAX_UNITS]; /* the guards come first */
    uint64_t last_id;
    int gold, stolen, raiders_slain, guards_slain;
} Guards;

static const char *side(const Unit *unit) { return unit->is_guard ? "guard" : "raider"; }

static void report(Guards *game, const Unit *unit, const char *what) {
    game_log(game->context, "%s %" PRIu64 " %s", side(unit), unit->id, what);
}

/* NULL if it has left the game. */
static Unit *find_unit(Guards *game, uint64_t id) {
    for (Unit *unit = game->units; id && unit < game->units + MAX_UNITS; unit++) {
        if (unit->id == id) return unit;
    }
    return NULL;
}

static void remove_unit(Guards *game, Unit *unit, const char *why) {
    report(game, unit, why);
    orders_forget(&game->context->orders, unit->id);
    *unit = (Unit){0};
}

/* ---- The actions ---- */

static Progress walk(Guards *game, Unit *unit, Cell goal, double close_enough) {
    return grid_walk(&keep, &unit->body, game->context->tick, goal, close_enough);
}

static Progress move_to(void *game, const Order *order) {
    return walk(game, find_unit(game, order->agent), cell_of(order->arguments[0]), 1);
}

static Progress chase(void *game, const Order *order) {
    const Unit *quarry = find_unit(game, order->arguments[0].entity);
    return quarry ? walk(game, find_unit(game, order->agent), quarry->body.cell, 1.5) : FAILED;
}

static Progress strike(void *state, const Order *order) {
    Guards *game = state;
    if (order->age < STRIKE_TIME) return RUNNING;
    Unit *unit = find_unit(game, order->agent), *foe = find_unit(game, order->arguments[0].entity);
    if (!foe || cell_distance(unit->body.cell, foe->body.cell) > 3) return FAILED;
    foe->hp -= 10 + game_random(game->context, 15);
    foe->flash_until = game->context->tick + FLASH_TIME;
    if (foe->hp > 0) return SUCCEEDED;
    ++*(foe->is_guard ? &game->guards_slain : &game->raiders_slain);
    game->gold += foe->carrying;
    remove_unit(game, foe, foe->carrying ? "falls, and the gold is recovered" : "falls");
    return SUCCEEDED;
}

static Progress look_around(void *game, const Order *order) {
    (void)game;
    (void)order;
    return RUNNING;
}

static Progress drink(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent);
    unit->hp += 2;
    if (unit->hp < FULL_HP) return RUNNING;
    unit->hp = FULL_HP;
    report(game, unit, "is healed");
    return SUCCEEDED;
}

static Progress steal(void *state, const Order *order) {
    Guards *game = state;
    if (order->age < STEAL_TIME) return RUNNING;
    if (game->gold == 0) return FAILED;
    Unit *unit = find_unit(game, order->agent);
    game->gold--;
    unit->carrying = true;
    report(game, unit, "takes gold from the vault");
    return SUCCEEDED;
}

static Progress escape(void *state, const Order *order) {
    Guards *game = state;
    Unit *unit = find_unit(game, order->agent);
    game->stolen += unit->carrying;
    remove_unit(game, unit, unit->carrying ? "escapes with gold" : "escapes with nothing");
    return SUCCEEDED;
}

static Progress say(void *state, const Order *order) {
    Guards *game = state;
    game_log(game->context, "%s %" PRIu64 " shouts \"%s\"", side(find_unit(game, order->agent)),
             order->agent, order->arguments[0].text);
    return SUCCEEDED;
}

static const Action actions[] = {
    {"move_to", move_to},         {"chase", chase}, {"strike", strike},
    {"look_around", look_around}, {"drink", drink}, {"steal", steal},
    {"escape", escape},           {"say", say},     {0},
};

/* ---- The rules ---- */

static void assign_waypoint(Unit *guard, int waypoint) {
    guard->waypoint = waypoint % WAYPOINTS;
    guard->post = grid_find(&keep, (char)('1' + guard->waypoint));
}

/* Replaces fallen guards, tops up the vault, and sends in raiders from several sides. */
static void begin_wave(Guards *game) {
    int raiders = 3 + game_random(game->context, 3), arrived = 0;
    for (int i = 0; i < MAX_UNITS; i++) {
        Unit *unit = &game->units[i];
        if (unit->id || (i >= GUARDS && arrived == raiders)) continue;
        *unit = (Unit){.id = ++game->last_id, .is_guard = i < GUARDS, .hp = FULL_HP};
        unit->body.ticks_per_step = unit->is_guard ? 4 : 3;
        if (unit->is_guard) {
            unit->body.cell = grid_find(&keep, '+');
            assign_waypoint(unit, i * WAYPOINTS / GUARDS);
        } else {
            unit->body.cell = unit->post =
                grid_find(&keep, (char)('a' + game_random(game->context, WAYS_IN)));
            unit->body.next_step =
                game->context->tick + game_random(game->context, 3 * TICKS_PER_SECOND);
            arrived++;
        }
    }
    if (game->gold < FULL_VAULT) game->gold++;
    if (arrived) game_log(game->context, "raiders approach: %d", arrived);
}

static void begin(void *state, GameContext *context) {
    Guards *game = state;
    game->context = context;
    game->gold = FULL_VAULT;
    begin_wave(game);
}

static void step(void *state) {
    Guards *game = state;
    if ((game->context->tick + 1) % WAVE_PERIOD == 0) begin_wave(game);
    for (Unit *guard = game->units; guard < game->units + GUARDS; guard++) {
        if (guard->id && cell_distance(guard->body.cell, guard->post) <= 1)
            assign_waypoint(guard, guard->waypoint + 1);
    }
}

/* ---- What Thicket is told ---- */

static const Unit *nearest_foe(const Guards *game, const Unit *unit) {
    const Unit *nearest = NULL;
    double best = SIGHT;
    for (const Unit *other = game->units; other < game->units + MAX_UNITS; other++) {
        double distance = cell_distance(unit->body.cell, other->body.cell);
        if (!other->id || other->is_guard == unit->is_guard || distance >= best) continue;
        if (!grid_in_sight(&keep, unit->body.cell, other->body.cell)) continue;
        nearest = other;
        best = distance;
    }
    return nearest;
}

static void describe(const void *state, Snapshot *snapshot) {
    const Guards *game = state;
    snapshot_global(snapshot, "vault", cell_value(snapshot, grid_find(&keep, '$')));
    snapshot_global(snapshot, "well", cell_value(snapshot, grid_find(&keep, 'O')));
    snapshot_global(snapshot, "gold", thk_int(game->gold));
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id) continue;
        const Unit *foe = nearest_foe(game, unit);
        snapshot_entity(snapshot, unit->id);
        snapshot_set(snapshot, "tree", thk_string(side(unit)));
        snapshot_set(snapshot, "pos", cell_value(snapshot, unit->body.cell));
        snapshot_set(snapshot, "post", cell_value(snapshot, unit->post));
        snapshot_set(snapshot, "hp", thk_int(unit->hp));
        snapshot_set(snapshot, "carrying", thk_bool(unit->carrying));
        snapshot_set(snapshot, "foe", foe ? thk_uint(foe->id) : thk_nil());
        if (foe)
            snapshot_set(snapshot, "foe_distance",
                         thk_float(cell_distance(unit->body.cell, foe->body.cell)));
    }
}

/* ---- What the viewer sees ---- */

static void draw_unit(const Guards *game, const Unit *unit, Canvas *canvas, int roster_row) {
    Style style = unit->is_guard ? BLUE : unit->carrying ? YELLOW : RED;
    if (game->context->tick <= unit->flash_until) style = ALERT;
    const char *glyphs = unit->is_guard ? "G" : unit->carrying ? "r$" : "r";
    cell_draw(canvas, unit->body.cell, style, glyphs);
    agent_list_draw(canvas, roster_row, game->context, style, *glyphs, unit->id,
                    unit->hp < 40 ? RED : GREEN, unit->hp);
}

static void draw(const void *state, Canvas *canvas) {
    const Guards *game = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "Guards and raiders");
    x = canvas_write(canvas, x, 0, YELLOW, "   gold %d", game->gold);
    canvas_write(canvas, x, 0, PLAIN, "   stolen %d   raiders slain %d   guards slain %d",
                 game->stolen, game->raiders_slain, game->guards_slain);
    grid_draw(&keep, canvas, "G guard   r raider   r$ raider with gold   $$ vault   () well");
    cell_draw(canvas, grid_find(&keep, '$'), YELLOW, "$$");
    cell_draw(canvas, grid_find(&keep, 'O'), BLUE, "()");
    int row = MAP_TOP;
    canvas_write(canvas, AGENT_LIST_LEFT, row++, FAINT, "who  hp action");
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->id) draw_unit(game, unit, canvas, row++);
    }
}

const Game guards_game = {
    .name = "guards",
    .summary = "Guards defend a keep's gold against waves of raiders.",
    .brain = guards_brain,
    .actions = actions,
    .state_size = sizeof(Guards),
    .begin = begin,
    .step = step,
    .describe = describe,
    .draw = draw,
};
