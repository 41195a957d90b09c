/* A squad fights through a zone. This file has the actions and the rules, and the folder `brain`
 * has the decisions and the creatures. */
#include <inttypes.h>
#include <math.h>

#include "grid.h"
#include "tables.h"

extern const char zone_brain[];

/* + is the squad's camp, 1 and 2 the packs' dens, 3 the ogre's lair, < and > the road's ends. */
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
    MAX_UNITS = 16,
    FULL_HP = 100,
    KNIGHT_MENACE = 4, /* multiplies the threat that he causes */
    /* In cells. */
    SAFE_DISTANCE = 4,
    COVER_RANGE = 4,
    /* In ticks. */
    STRIKE_TIME = 12,
    RETREAT_TIME = 12,
    FLASH_TIME = 3,
    COURIER_PERIOD = 20 * TICKS_PER_SECOND,
    ROUND_PAUSE = 3 * TICKS_PER_SECOND,
};

static const Kind knight = {"knight", "", "K", 5, 14, 3, 1.5, true},
                  archer = {"archer", "", "A", 5, 12, 1, 3, true};
/* Stands for a player: the game moves it, and it has no tree. */
static const Kind courier = {"courier", "", "c", 6.5, 0, 1, 0, true};

typedef struct {
    uint64_t id; /* 0 for a free slot */
    const Kind *kind;
    Walker body;
    Cell home;
    int hp;
    uint64_t flash_until; /* tick */
    uint64_t master;      /* 0 unless it was summoned */
    double marked_radius; /* of the ground that it is about to hit */
} Unit;

typedef struct {
    GameContext *context;
    Tables tables;
    const Kind *ogre;
    size_t next_kind; /* the row at which the next pack begins */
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

/* NULL if the zone is full. */
static Unit *add_unit(Zone *game, const Kind *kind, Cell home) {
    for (Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->id) continue;
        const Walker body = {home, .ticks_per_step = (int)lround(TICKS_PER_SECOND / kind->speed)};
        *unit = (Unit){++game->last_id, kind, body, home, .hp = FULL_HP};
        return unit;
    }
    return NULL;
}

static void remove_unit(Zone *game, Unit *unit) {
    for (Unit *minion = game->units; minion < game->units + MAX_UNITS; minion++) {
        if (minion->master == unit->id) minion->master = 0;
    }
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

/* Steps to the open cell beside it that is farthest from the foe. */
static Progress back_away(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent), *foe = find_unit(game, order->arguments[0].entity);
    if (!foe) return FAILED;
    const Cell here = unit->body.cell, threat = foe->body.cell;
    if (order->age >= RETREAT_TIME || cell_distance(here, threat) >= SAFE_DISTANCE)
        return SUCCEEDED;
    Cell best = here;
    for (Cell cell = {0, here.y - 1}; cell.y <= here.y + 1; cell.y++) {
        for (cell.x = here.x - 1; cell.x <= here.x + 1; cell.x++) {
            if (grid_is_open(&land, cell) &&
                cell_distance(cell, threat) > cell_distance(best, threat))
                best = cell;
        }
    }
    if (cell_distance(best, here) == 0) return FAILED;
    return walk(game, unit, best) == FAILED ? FAILED : RUNNING;
}

static void hurt(Zone *game, const Unit *attacker, Unit *victim, int damage) {
    Snapshot *snapshot = &game->context->snapshot;
    const int armour = (int)victim->kind->armour;
    const int menace = attacker->kind == &knight ? KNIGHT_MENACE : 1;
    victim->hp -= (damage + game_random(game->context, damage + armour)) / armour;
    victim->flash_until = game->context->tick + FLASH_TIME;
    if (victim->hp <= 0) {
        report(game, victim, "falls");
        remove_unit(game, victim);
    } else if (victim->kind != &courier) {
        snapshot_signal(snapshot, "hit", victim->id,
                        SNAPSHOT_MAP(snapshot, thk_pair("by", thk_uint(attacker->id)),
                                     thk_pair("amount", thk_int(damage * menace))));
    }
}

/* The target may have taken a step since the blow began. */
static bool is_hit(const Zone *game, const Unit *unit, const Unit *target, double range) {
    return target && !is_evading(game, target) &&
           cell_distance(unit->body.cell, target->body.cell) <= range + 1;
}

static Progress strike(void *game, const Order *order) {
    if (order->age < STRIKE_TIME) return RUNNING;
    Unit *unit = find_unit(game, order->agent), *foe = find_unit(game, order->arguments[0].entity);
    if (!is_hit(game, unit, foe, reach_of(unit))) return FAILED;
    hurt(game, unit, foe, (int)unit->kind->damage);
    return SUCCEEDED;
}

static void apply_ability(Zone *game, const Ability *ability, const Unit *caster, Unit *target) {
    Snapshot *snapshot = &game->context->snapshot;
    target->hp = (int)fmin(target->hp + ability->healing, FULL_HP);
    if (ability->stuns_for > 0 && target->kind != &courier)
        snapshot_signal(snapshot, "stun", target->id,
                        SNAPSHOT_MAP(snapshot, thk_pair("seconds", thk_float(ability->stuns_for))));
    if (ability->damage > 0) hurt(game, caster, target, (int)ability->damage);
}

static bool is_within(const Unit *unit, Cell cell, double radius) {
    return cell_distance(unit->body.cell, cell) <= radius &&
           grid_in_sight(&land, unit->body.cell, cell);
}

static Progress cast(void *state, const Order *order) {
    Zone *game = state;
    const Ability *ability = tables_ability(&game->tables, order->arguments[0].text);
    if (order->age < lround(ability->cast_time * TICKS_PER_SECOND)) return RUNNING;
    Unit *unit = find_unit(game, order->agent),
         *target = find_unit(game, order->arguments[1].entity);
    if (ability->radius == 0 && !is_hit(game, unit, target, ability->range)) return FAILED;
    game_log(game->context, "%s %" PRIu64 " casts %s", unit->kind->name, unit->id, ability->name);
    if (ability->radius == 0) {
        apply_ability(game, ability, unit, target);
        return SUCCEEDED;
    }
    for (Unit *foe = game->units; foe < game->units + MAX_UNITS; foe++) {
        if (foe->id && foe->kind->is_hero != unit->kind->is_hero &&
            is_within(unit, foe->body.cell, ability->radius))
            apply_ability(game, ability, unit, foe);
    }
    return SUCCEEDED;
}

static Progress mark_ground(void *game, const Order *order) {
    find_unit(game, order->agent)->marked_radius = order->arguments[0].number;
    return SUCCEEDED;
}

static Progress clear_ground(void *game, const Order *order) {
    find_unit(game, order->agent)->marked_radius = 0;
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

static Progress summon(void *state, const Order *order) {
    Zone *game = state;
    const Kind *kind = tables_kind(&game->tables, order->arguments[0].text);
    Unit *minion = add_unit(game, kind, find_unit(game, order->agent)->body.cell);
    if (!minion) return FAILED;
    minion->master = order->agent;
    report(game, minion, "answers the call");
    return SUCCEEDED;
}

static Progress vanish(void *game, const Order *order) {
    Unit *unit = find_unit(game, order->agent);
    report(game, unit, "runs off");
    remove_unit(game, unit);
    return RUNNING; /* a removed agent's ticket takes no result */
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
    {"back_away", back_away},
    {"cast", cast},
    {"mark_ground", mark_ground},
    {"clear_ground", clear_ground},
    {"vanish", vanish},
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

/* Where the nth member of a group stands. */
static Cell place_at(char mark, size_t nth) {
    static const Cell places[] = {{-1, 0}, {0, 1}, {0, -1}, {1, 0}};
    const Cell middle = grid_find(&land, mark),
               place = places[nth % (sizeof places / sizeof *places)];
    return (Cell){middle.x + place.x, middle.y + place.y};
}

/* The dens take the packs in the order of the spreadsheet, round after round. */
static void add_next_pack(Zone *game, char den) {
    const Tables *tables = &game->tables;
    const char *pack = NULL;
    for (size_t tried = 0, members = 0; tried < tables->kind_count; tried++) {
        const Kind *kind = &tables->kinds[game->next_kind];
        if (pack && strcmp(kind->pack, pack) != 0) return;
        game->next_kind = (game->next_kind + 1) % tables->kind_count;
        if (!kind->pack[0]) continue;
        pack = kind->pack;
        const Unit *unit = add_unit(game, kind, place_at(den, members++));
        if (unit) report(game, unit, "moves into a den");
    }
}

static void begin_round(Zone *game) {
    for (Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) remove_unit(game, unit);
    const uint64_t first = game->last_id + 1;
    add_unit(game, &knight, grid_find(&land, '+'));
    for (size_t i = 0; i < ARCHERS; i++) add_unit(game, &archer, place_at('+', i));
    game_log(game->context, "a squad sets out: heroes %" PRIu64 " to %" PRIu64, first,
             game->last_id);
    add_next_pack(game, '1');
    add_next_pack(game, '2');
    add_unit(game, game->ogre, grid_find(&land, '3'));
    game->next_round = 0;
    game->phase = 0;
}

static thk_status prepare(void *state, thk_client *client, const char *world, thk_error *error) {
    Zone *game = state;
    return tables_read(&game->tables, client, world, error);
}

static void begin(void *state, GameContext *context) {
    Zone *game = state;
    game->context = context;
    game->ogre = tables_kind(&game->tables, "ogre");
    game->last_id = SQUAD_ID;
    begin_round(game);
}

/* The member of the squad, or the monster, that has been in the game longest; NULL if none is left.
 */
static const Unit *oldest(const Zone *game, bool is_hero) {
    const Unit *found = NULL;
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id || unit->kind == &courier || unit->kind->is_hero != is_hero) continue;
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

    const bool won = !oldest(game, false), lost = !oldest(game, true);
    if (game->next_round) {
        if (tick == game->next_round) begin_round(game);
    } else if (won || lost) {
        ++*(won ? &game->wins : &game->losses);
        game_log(game->context, won ? "the zone is cleared" : "the squad is wiped out");
        game->next_round = tick + ROUND_PAUSE;
    }
}

/* ---- What Thicket is told ---- */

static const char *tree_of(const Zone *game, const Kind *kind) {
    if (kind->is_hero) return kind == &knight ? "heroes.knight" : "heroes.archer";
    return kind == game->ogre ? "ogre.boss" : "monsters.creature";
}

static void describe(const void *state, Snapshot *snapshot) {
    const Zone *game = state;
    const Unit *next = oldest(game, false);
    snapshot_global(snapshot, "rally",
                    cell_value(snapshot, next ? next->home : grid_find(&land, '+')));
    snapshot_entity(snapshot, SQUAD_ID);
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id) continue;
        snapshot_entity(snapshot, unit->id);
        snapshot_tag(snapshot, unit->kind->is_hero ? "hero" : "monster");
        snapshot_set(snapshot, "pos", cell_value(snapshot, unit->body.cell));
        if (unit->kind == &courier) continue;
        snapshot_set(snapshot, "tree", thk_string(tree_of(game, unit->kind)));
        snapshot_set(snapshot, "hp", thk_int(unit->hp));
        if (unit->kind->is_hero) {
            snapshot_set(snapshot, "reach", thk_float(reach_of(unit)));
            snapshot_set(snapshot, "squad", thk_uint(SQUAD_ID));
            continue;
        }
        snapshot_set(snapshot, "kind", thk_string(unit->kind->name));
        snapshot_set(snapshot, "home", cell_value(snapshot, unit->home));
        snapshot_set(snapshot, "evading", thk_bool(is_evading(game, unit)));
        if (unit->master) snapshot_set(snapshot, "master", thk_uint(unit->master));
    }
}

/* ---- What the viewer sees ---- */

static Style style_of(const Zone *game, const Unit *unit) {
    if (game->context->tick <= unit->flash_until) return ALERT;
    if (unit->kind->is_hero) return unit->kind == &courier ? BOLD : BLUE;
    return unit->kind == game->ogre ? YELLOW : RED;
}

static void draw_marked_ground(const Unit *unit, Canvas *canvas) {
    for (Cell cell = {0, 0}; cell.y < land.height; cell.y++) {
        for (cell.x = 0; cell.x < land.width; cell.x++) {
            if (grid_is_open(&land, cell) && is_within(unit, cell, unit->marked_radius))
                cell_draw(canvas, cell, YELLOW, "..");
        }
    }
}

static void draw(const void *state, Canvas *canvas) {
    const Zone *game = state;
    int x = canvas_write(canvas, 0, 0, BOLD, "The ogre's zone");
    x = canvas_write(canvas, x, 0, PLAIN, "   cleared %d   wiped out %d", game->wins, game->losses);
    if (game->phase) canvas_write(canvas, x, 0, YELLOW, "   ogre in phase %d", game->phase);
    grid_draw(&land, canvas, "K knight  A archer  c courier  O ogre  others: creatures");
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (unit->marked_radius > 0) draw_marked_ground(unit, canvas);
    }
    int row = MAP_TOP;
    canvas_write(canvas, AGENT_LIST_LEFT, row++, FAINT, "who  hp action");
    for (const Unit *unit = game->units; unit < game->units + MAX_UNITS; unit++) {
        if (!unit->id) continue;
        const Style style = style_of(game, unit);
        cell_draw(canvas, unit->body.cell, style, unit->kind->glyph);
        agent_list_draw(canvas, row++, game->context, style, *unit->kind->glyph, unit->id,
                        unit->hp < 40 ? RED : GREEN, unit->hp);
    }
}

const Game zone_game = {
    .name = "zone",
    .summary = "A squad fights through packs from a spreadsheet to a raid boss.",
    .brain = zone_brain,
    .actions = actions,
    .state_size = sizeof(Zone),
    .prepare = prepare,
    .begin = begin,
    .step = step,
    .describe = describe,
    .draw = draw,
};
