/* A squad fights through a zone. This file has the actions and the rules, and zone.brain has the
 * decisions. */
#include <inttypes.h>

#include "grid.h"

extern const char zone_brain[];

/* + is the squad's camp, 1 and 2 the wolves' dens, 3 the ogre's lair, < and > the road's ends. */
static const char *const rows[] = {
    /* clang-format off */
    "<                            >",
    "   ,      ,          ,     ,  ",
    "      ##      2    ##         ",
    " ,    ##           ##         ",
    "                   ####   ####",
    "           ##      #         #",
    "  +    ,   ##      #  #      #",
    "                             #",
    "      ##                 3   #",
    " ,    ##       ,             #",
    "               ##  #  #      #",
    "          1    ##  #         #",
    "    ##             ###########",
    "    ##       ,            ,   ",
    " ,        ,        ,          ",
    /* clang-format on */
};
static const Grid land = {30, sizeof rows / sizeof *rows, rows};

enum {
    SQUAD_ID = 1,
    ARCHERS = 3,
    PACK = 3,
    MAX_UNITS = 16,
    FULL_HP = 100,
    SUMMON_HEALING = 30,
    SLAM_DAMAGE = 22,
    /* In cells. */
    SLAM_RADIUS = 3,
    COVER_RANGE = 4,
    /* In ticks. */
    STRIKE_TIME = 12,
    BASH_TIME = 6,
    SLAM_TIME = 24,
    STUN_TIME = 30,
    FLASH_TIME = 3,
    COURIER_PERIOD = 20 * TICKS_PER_SECOND,
    ROUND_PAUSE = 3 * TICKS_PER_SECOND,
};

typedef struct {
    const char *name, *glyph;
    Style style;
    bool is_hero;
    int ticks_per_step, damage, armour; /* armour divides the damage that it takes */
    int menace;                         /* multiplies the threat that it causes */
    double reach;
} Kind;

static const Kind knight = {"knight", "K", BLUE, true, 4, 14, 3, 4, 1.5},
                  archer = {"archer", "A", BLUE, true, 4, 12, 1, 1, 3},
                  wolf = {"wolf", "w", RED, false, 4, 8, 1, 1, 1.5},
                  ogre = {"ogre", "O", YELLOW, false, 6, 12, 14, 1, 1.5};
/* Stands for a player: the game moves it, and it has no tree. */
static const Kind courier = {"courier", "c", BOLD, true, 3, 0, 1, 1, 0};

typedef struct {
    uint64_t id; /* 0 for a free slot */
    const Kind *kind;
    Walker body;
    Cell home;
    int hp;
    uint64_t flash_until; /* tick */
} Unit;

typedef struct {
    GameContext *context;
    Unit units[MAX_UNITS];
    uint64_t last_id, next_round; /* a tick; 0 during a round */
    int phase, wins, losses;
} Zone;

static void report(Zone *game, const Unit *unit, const char *what) {
    game_log(game->context, "%s %" PRIu64 " %s", unit->kind->name, unit->id, what);
}

/* NULL if it has left the game. */
static Unit *find_unit(Zone *game, uint64_t id) {
    for (Unit *unit = game->units; id && unit < game->units + MAX_UNITS; unit++) {
        if (unit->id == id) return unit;
    }
    return NULL;
}

static void add_unit(Zone *game, const Kind *kind, Cell home) {
    for (Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->id) continue;
        *unit = (Unit){++game->last_id,
                       kind,
                       {home, .ticks_per_step = kind->ticks_per_step},
                       home,
                       .hp = FULL_HP};
        return;
    }
}

static void remove_unit(Zone *game, Unit *unit) {
    orders_forget(&game->context->orders, unit->id);
    *unit = (Unit){0};
}

/* Bows differ, which spreads the archers out. */
static double reach_of(const Unit *unit) {
    return unit->kind->reach + (unit->kind == &archer ? (double)(unit->id % ARCHERS) : 0);
}

static bool is_evading(const Zone *game, const Unit *unit) {
    return strcmp(orders_current_action(&game->context->orders, unit->id), "evade") == 0;
}

/* ---- The actions ---- */

static Progress walk(Zone *game, Unit *unit, Cell goal) {
    return grid_walk(&land, &unit->body, game->context->tick, goal, 0);
}

static Progress move_to(void *game, const Order *order) {
    return walk(game, find_unit(game, order->agent), cell_of(order->arguments[0]));
}

static void hurt(Zone *game, const Unit *attacker, Unit *victim, int damage) {
    Snapshot *snapshot = &game->context->snapshot;
    const int armour = victim->kind->armour;
    victim->hp -= (damage + game_random(game->context, damage + armour)) / armour;
    victim->flash_until = game->context->tick + FLASH_TIME;
    if (victim->hp <= 0) {
        report(game, victim, "falls");
        remove_unit(game, victim);
    } else if (victim->kind != &courier) {
        snapshot_signal(snapshot, "hit", victim->id,
                        SNAPSHOT_MAP(snapshot, thk_pair("by", thk_uint(attacker->id)),
                                     thk_pair("amount", thk_int(damage * attacker->kind->menace))));
    }
}

/* Whom the order's blow lands on; NULL if it misses. */
static Unit *victim_of(Zone *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent), *foe = find_unit(game, order->arguments[0].entity);
    if (!foe || is_evading(game, foe)) return NULL;
    return cell_distance(unit->body.cell, foe->body.cell) <= reach_of(unit) + 1 ? foe : NULL;
}

static Progress strike(void *game, const Order *order) {
    if (order->age < STRIKE_TIME) return RUNNING;
    Unit *unit = find_unit(game, order->agent), *victim = victim_of(game, order);
    if (!victim) return FAILED;
    hurt(game, unit, victim, unit->kind->damage);
    return SUCCEEDED;
}

static Progress bash(void *state, const Order *order) {
    Zone *game = state;
    if (order->age < BASH_TIME) return RUNNING;
    const Unit *victim = victim_of(game, order);
    if (!victim) return FAILED;
    Snapshot *snapshot = &game->context->snapshot;
    thk_value seconds = thk_float((double)STUN_TIME / TICKS_PER_SECOND);
    snapshot_signal(snapshot, "stun", victim->id,
                    SNAPSHOT_MAP(snapshot, thk_pair("seconds", seconds)));
    return SUCCEEDED;
}

static Progress slam(void *state, const Order *order) {
    Zone *game = state;
    if (order->age < SLAM_TIME) return RUNNING;
    const Unit *unit = find_unit(game, order->agent);
    report(game, unit, "slams the ground");
    for (Unit *hero = game->units; hero < game->units + MAX_UNITS; hero++) {
        if (hero->id && hero->kind->is_hero &&
            cell_distance(unit->body.cell, hero->body.cell) <= SLAM_RADIUS &&
            grid_in_sight(&land, unit->body.cell, hero->body.cell))
            hurt(game, unit, hero, SLAM_DAMAGE);
    }
    return SUCCEEDED;
}

static Progress reel(void *game, const Order *order) {
    if (order->age == 0) report(game, find_unit(game, order->agent), "is stunned");
    return order->age < order->arguments[0].number * TICKS_PER_SECOND ? RUNNING : SUCCEEDED;
}

static Progress evade(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent);
    if (order->age == 0) report(game, unit, "gives up and goes home");
    unit->hp = FULL_HP;
    return walk(game, unit, unit->home);
}

static Progress rest(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent);
    if (unit->hp < FULL_HP) unit->hp++;
    return unit->hp < FULL_HP ? RUNNING : SUCCEEDED;
}

/* Answers with the nearest cell that the foe cannot see. */
static Progress find_cover(void *state, const Order *order) {
    Zone *game = state;
    Orders *orders = &game->context->orders;
    const Unit *unit = find_unit(game, order->agent),
               *foe = find_unit(game, order->arguments[0].entity);
    if (!foe) return orders_fail_with(orders, "Nothing to hide from.");
    Cell best = {0, 0};
    double nearest = COVER_RANGE;
    for (Cell cell = {0, 0}; cell.y < land.height; cell.y++) {
        for (cell.x = 0; cell.x < land.width; cell.x++) {
            double distance = cell_distance(unit->body.cell, cell);
            if (distance >= nearest || !grid_is_open(&land, cell) ||
                grid_in_sight(&land, foe->body.cell, cell))
                continue;
            best = cell;
            nearest = distance;
        }
    }
    if (nearest == COVER_RANGE) return orders_fail_with(orders, "Nowhere to hide!");
    report(game, unit, "runs for cover");
    return orders_succeed_with(orders, cell_value(&game->context->snapshot, best));
}

static Progress summon(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent);
    report(game, unit, "calls a wolf, and takes heart");
    unit->hp = unit->hp + SUMMON_HEALING < FULL_HP ? unit->hp + SUMMON_HEALING : FULL_HP;
    add_unit(game, &wolf, unit->body.cell);
    return SUCCEEDED;
}

static Progress enter_phase(void *state, const Order *order) {
    Zone *game = state;
    game->phase = (int)order->arguments[0].number;
    game_log(game->context, "ogre %" PRIu64 " enters phase %d", order->agent, game->phase);
    return SUCCEEDED;
}

static Progress say(void *state, const Order *order) {
    Zone *game = state;
    game_log(game->context, "%s %" PRIu64 " shouts \"%s\"",
             find_unit(game, order->agent)->kind->name, order->agent, order->arguments[0].text);
    return SUCCEEDED;
}

/* The game treats a chase as a walk whose goal is amended. */
static const Action actions[] = {
    {"move_to", move_to},
    {"chase", move_to},
    {"strike", strike},
    {"bash", bash},
    {"slam", slam},
    {"reel", reel},
    {"evade", evade},
    {"rest", rest},
    {"find_cover", find_cover},
    {"summon", summon},
    {"enter_phase", enter_phase},
    {"say", say},
    {0},
};

/* ---- The rules ---- */

static void add_group(Zone *game, const Kind *kind, int count, char mark) {
    static const Cell places[] = {{-1, 0}, {0, 1}, {0, -1}};
    const Cell middle = grid_find(&land, mark);
    for (int i = 0; i < count; i++)
        add_unit(game, kind, (Cell){middle.x + places[i].x, middle.y + places[i].y});
}

static void begin_round(Zone *game) {
    for (Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) remove_unit(game, unit);
    const uint64_t first = game->last_id + 1;
    add_unit(game, &knight, grid_find(&land, '+'));
    add_group(game, &archer, ARCHERS, '+');
    game_log(game->context, "a squad sets out: heroes %" PRIu64 " to %" PRIu64, first,
             game->last_id);
    add_group(game, &wolf, PACK, '1');
    add_group(game, &wolf, PACK, '2');
    add_unit(game, &ogre, grid_find(&land, '3'));
    game->next_round = 0;
    game->phase = 0;
}

static void begin(void *state, GameContext *context) {
    Zone *game = state;
    game->context = context;
    game->last_id = SQUAD_ID;
    begin_round(game);
}

/* The one that has been in the game longest; NULL if there is none. */
static const Unit *oldest(const Zone *game, const Kind *kind, const Kind *other_kind) {
    const Unit *found = NULL;
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->kind != kind && unit->kind != other_kind) continue;
        if (!found || unit->id < found->id) found = unit;
    }
    return found;
}

static void step(void *state) {
    Zone *game = state;
    const uint64_t tick = game->context->tick;
    if (tick % COURIER_PERIOD == 0) add_unit(game, &courier, grid_find(&land, '<'));
    for (Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->kind == &courier && walk(game, unit, grid_find(&land, '>')) != RUNNING)
            remove_unit(game, unit);
    }

    const bool won = !oldest(game, &wolf, &ogre), lost = !oldest(game, &knight, &archer);
    if (game->next_round) {
        if (tick == game->next_round) begin_round(game);
    } else if (won || lost) {
        ++*(won ? &game->wins : &game->losses);
        game_log(game->context, won ? "the zone is cleared" : "the squad is wiped out");
        game->next_round = tick + ROUND_PAUSE;
    }
}

/* ---- What Thicket is told ---- */

static void describe(const void *state, Snapshot *snapshot) {
    const Zone *game = state;
    const Unit *next = oldest(game, &wolf, &ogre);
    snapshot_global(snapshot, "rally",
                    cell_value(snapshot, next ? next->home : grid_find(&land, '+')));
    snapshot_entity(snapshot, SQUAD_ID);
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id) continue;
        snapshot_entity(snapshot, unit->id);
        snapshot_tag(snapshot, unit->kind->is_hero ? "hero" : "monster");
        snapshot_set(snapshot, "pos", cell_value(snapshot, unit->body.cell));
        if (unit->kind == &courier) continue;
        snapshot_set(snapshot, "tree", thk_string(unit->kind->name));
        snapshot_set(snapshot, "hp", thk_int(unit->hp));
        snapshot_set(snapshot, "reach", thk_float(reach_of(unit)));
        snapshot_set(snapshot, "home", cell_value(snapshot, unit->home));
        snapshot_set(snapshot, "evading", thk_bool(is_evading(game, unit)));
        if (unit->kind->is_hero) snapshot_set(snapshot, "squad", thk_uint(SQUAD_ID));
    }
}

/* ---- What the viewer sees ---- */

static void draw(const void *state, Canvas *canvas) {
    const Zone *game = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "The ogre's zone");
    x = canvas_write(canvas, x, 0, PLAIN, "   cleared %d   wiped out %d", game->wins, game->losses);
    if (game->phase) canvas_write(canvas, x, 0, YELLOW, "   ogre in phase %d", game->phase);
    grid_draw(&land, canvas, "K knight   A archer   c courier   w wolf   O ogre");
    int row = MAP_TOP;
    canvas_write(canvas, AGENT_LIST_LEFT, row++, FAINT, "who  hp action");
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id) continue;
        Style style = game->context->tick <= unit->flash_until ? ALERT : unit->kind->style;
        cell_draw(canvas, unit->body.cell, style, unit->kind->glyph);
        agent_list_draw(canvas, row++, game->context, style, *unit->kind->glyph, unit->id,
                        unit->hp < 40 ? RED : GREEN, unit->hp);
    }
}

const Game zone_game = {
    .name = "zone",
    .summary = "A squad fights through packs of wolves to an ogre with three phases.",
    .brain = zone_brain,
    .actions = actions,
    .state_size = sizeof(Zone),
    .begin = begin,
    .step = step,
    .describe = describe,
    .draw = draw,
};
