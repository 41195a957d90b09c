/* Villagers who farm, hunt, fish, craft and flee, in a game that checks every step that it gets. */
#include <time.h>

#include "common/report.h"
#include "interfaces.h"
#include "support/system.h"
#include "value/convert.h"
#include "villages.h"

/* In ticks. */
enum { TICKS = 2000, WORK_TIME = 12, GROWING_TIME = 400, RAID_PERIOD = 200 };
enum { TOOL_USES = 2, FLEE_DISTANCE = 9, TARGET_MS = 5 };

static const double speed = 0.5, reach = 1.001, least_depth = 1e-6;

typedef enum {
    WALK,
    FLEE,
    YOKE_OX,
    LEAD_OX,
    TILL,
    CHOP,
    PULL_FLAX,
    CRAFT,
    HAND_IN,
    WITHDRAW,
    HUNT,
    FISH,
    UNLOAD,
    ACTIONS
} Action;

static const char *const action_names[ACTIONS] = {
    "walk",  "flee",    "yoke_ox",  "lead_ox", "till", "chop",  "pull_flax",
    "craft", "hand_in", "withdraw", "hunt",    "fish", "unload"};

typedef struct {
    uint64_t ticket; /* 0 if the villager is doing nothing */
    Action action;
    size_t item;
    Entity *first, *last; /* of its roles */
    Point to;
    int age;
    bool may_wade; /* leading and fleeing go straight, so a walk may start or end in a lake */
} Order;

typedef struct {
    Villages villages;
    Order *orders;     /* by id */
    bool *has_changed; /* by id, in this tick */
    bool *has_worked;  /* by id: it has tilled, hunted or fished */
    size_t done[ACTIONS];
    double ms[TICKS], cpu_ms[TICKS];
    Arena arena; /* for one tick */
    WireArray succeeded, failed;
} Game;

static void note_change(Game *game, const Entity *entity) {
    if (entity) game->has_changed[entity - game->villages.entities] = true;
}

/* Whether the game's rules allow the order to begin. */
static bool is_allowed(const Entity *self, const Order *order) {
    if (order->action == WALK || order->action == FLEE) return true;
    if (!order->first) return false;
    if (order->action == FISH) return self->uses[1] && lake_depth(self->at) > -2 * reach;
    if (distance(self->at, (order->action == LEAD_OX ? order->first : order->last)->at) > reach)
        return false;
    switch (order->action) {
    case LEAD_OX: return order->first->is_yoked;
    case TILL:
        return order->first->is_yoked && !order->last->is_tilled &&
               distance(order->first->at, order->last->at) < 2;
    case CRAFT: return has_makings(self, order->item);
    case HAND_IN: return self->made[order->item];
    case WITHDRAW: return order->last->stock[order->item];
    case HUNT: return self->uses[0];
    default: return true;
    }
}

/* Returns whether it succeeds: another villager may have had the store's last tool. */
static bool finish(Entity *self, const Order *order) {
    size_t item = order->item;
    switch (order->action) {
    case YOKE_OX: order->first->is_yoked = true; break;
    case TILL:
        order->first->is_yoked = false;
        order->last->is_tilled = true;
        break;
    case CHOP: self->wood++; break;
    case PULL_FLAX: self->flax++; break;
    case CRAFT:
        self->wood -= wood_for_item(item);
        self->flax--;
        self->made[item]++;
        break;
    case HAND_IN:
        self->made[item]--;
        order->last->stock[item]++;
        break;
    case WITHDRAW:
        if (!order->last->stock[item]) return false;
        order->last->stock[item]--;
        self->uses[item] = TOOL_USES;
        break;
    case HUNT:
        self->uses[0]--;
        self->meat++;
        break;
    case FISH:
        self->uses[1]--;
        self->trout++;
        break;
    case UNLOAD: self->meat = self->trout = 0; break;
    default: break;
    }
    return true;
}

/* Returns whether it has arrived. */
static bool advance(Point *at, Point to) {
    double left = distance(*at, to);
    *at = left <= speed ? to
                        : (Point){at->x + (to.x - at->x) * speed / left,
                                  at->y + (to.y - at->y) * speed / left};
    return left <= speed;
}

static bool carry_out(Game *game, size_t id) {
    Entity *self = &game->villages.entities[id];
    Order *order = &game->orders[id];
    bool moves = order->action == WALK || order->action == FLEE || order->action == LEAD_OX,
         has_ended = moves ? advance(&self->at, order->to) : ++order->age == WORK_TIME;
    if (order->action == LEAD_OX) order->first->at = self->at;
    if (order->action == WALK && !order->may_wade && lake_depth(self->at) > 0.01)
        return complain("WRONG: villager %zu walks into a lake", id);
    if (!moves && !has_ended) return true;
    note_change(game, self);
    note_change(game, order->first);
    if (!has_ended) return true;
    note_change(game, order->last);
    WireArray *results = finish(self, order) ? &game->succeeded : &game->failed;
    PUSH_IN(&game->arena, *results, thk_uint(order->ticket));
    game->done[order->action]++;
    game->has_worked[id] |= order->action == TILL || order->action == HUNT || order->action == FISH;
    order->ticket = 0;
    return true;
}

static Order read_order(Game *game, const thk_action *action, const thk_value *arguments) {
    Order order = {0};
    while (order.action < ACTIONS && !thk_is_text(action->name, action_names[order.action]))
        order.action++;
    for (size_t i = 0; i < action->parameter_count; i++) {
        if (arguments[i].kind == THK_TEXT) {
            order.item = thk_is_text(arguments[i], "rod");
        } else if (arguments[i].kind == THK_UINT) {
            order.last = &game->villages.entities[arguments[i].as.uint];
            if (!order.first) order.first = order.last;
            order.to = order.last->at;
        } else {
            thk_to_float(thk_item(arguments[i], 0), &order.to.x);
            thk_to_float(thk_item(arguments[i], 1), &order.to.y);
        }
    }
    return order;
}

static bool take_orders(Game *game, const thk_tick_output *output) {
    if (output->error_count || output->rejected_count)
        return complain("WRONG: the tick has errors or rejected values");
    for (size_t i = 0; i < output->cancel.count; i++)
        game->orders[output->cancel.agent[i]].ticket = 0;
    const thk_value *arguments = output->start.arguments;
    for (size_t i = 0; i < output->start.count; i++) {
        const thk_action *action = &output->actions[output->start.action[i]];
        size_t id = output->start.agent[i];
        Order order = read_order(game, action, arguments);
        arguments += action->parameter_count;
        order.ticket = output->start.ticket[i];
        Point at = game->villages.entities[id].at;
        if (order.action == FLEE) order.to = (Point){at.x + FLEE_DISTANCE, at.y};
        order.may_wade = lake_depth(at) > least_depth || lake_depth(order.to) > least_depth;
        if (order.action == ACTIONS || game->orders[id].ticket ||
            !is_allowed(&game->villages.entities[id], &order))
            return complain("WRONG: villager %zu is told to %.*s", id, (int)action->name.count,
                            action->name.as.text);
        game->orders[id] = order;
    }
    return true;
}

/* Tilled fields become untilled again, and each village's bandit jumps to one villager after
 * another. */
static void let_time_pass(Game *game, size_t id, size_t tick) {
    Entity *entity = &game->villages.entities[id];
    size_t village = id / VILLAGE_ENTITIES;
    if (entity->is_tilled && (tick + id) % GROWING_TIME == 0) {
        entity->is_tilled = false;
        note_change(game, entity);
    }
    if (entity->kind != BANDIT || (tick + 7 * village) % RAID_PERIOD) return;
    entity->at =
        game->villages
            .entities[village * VILLAGE_ENTITIES + (tick / RAID_PERIOD + village) % VILLAGE_PEOPLE]
            .at;
    note_change(game, entity);
}

static bool play_tick(Game *game, size_t tick) {
    Villages *villages = &game->villages;
    scratch_reset(&game->arena);
    game->succeeded = game->failed = (WireArray){0};
    for (size_t id = 0; id < villages->count; id++) {
        let_time_pass(game, id, tick);
        if (game->orders[id].ticket && !carry_out(game, id)) return false;
    }
    WireArray rows = {0};
    for (size_t id = 0; id < villages->count; id++) {
        if (!game->has_changed[id]) continue;
        thk_value row = villages_row(villages, &game->arena, id);
        PUSH_IN(&game->arena, rows, row);
        game->has_changed[id] = false;
    }
    thk_tick_input input = {0.05, .succeeded = wire_array(game->succeeded),
                            .failed = wire_array(game->failed), .update = wire_array(rows)};
    thk_tick_output output;
    clock_t cpu_began = clock();
    int64_t began = now_ns();
    if (!villages_apply(villages, &input)) return false;
    thk_world_think(villages->world, villages->workspace, &output);
    game->ms[tick] = (double)(now_ns() - began) / 1e6;
    game->cpu_ms[tick] = (double)(clock() - cpu_began) * 1e3 / CLOCKS_PER_SEC;
    return take_orders(game, &output);
}

static bool has_done_everything(const Game *game) {
    for (size_t id = 0; id < game->villages.count; id++) {
        if (game->villages.entities[id].kind <= FISHER && !game->has_worked[id])
            return complain("WRONG: villager %zu has got no work done", id);
    }
    for (size_t i = 0; i < ACTIONS; i++) {
        if (!game->done[i]) return complain("WRONG: nobody was told to %s", action_names[i]);
    }
    return true;
}

bool bench_villagers(size_t villagers) {
    Game game = {0};
    Villages *villages = &game.villages;
    size_t village_count = (villagers + VILLAGE_PEOPLE - 1) / VILLAGE_PEOPLE;
    bool is_right = villages_create(villages, village_count);
    game.orders = NEW_ARRAY(&villages->arena, Order, villages->count);
    game.has_changed = NEW_ARRAY(&villages->arena, bool, villages->count);
    game.has_worked = NEW_ARRAY(&villages->arena, bool, villages->count);
    for (size_t tick = 0; is_right && tick < TICKS; tick++) is_right = play_tick(&game, tick);
    is_right = is_right && has_done_everything(&game);
    if (is_right) {
        report_heading(
            "villagers, %zu among %zu entities for %d ticks; they till %zu times, hunt %zu, "
            "fish %zu, craft %zu and flee %zu",
            village_count * VILLAGE_PEOPLE, villages->count, TICKS, game.done[TILL],
            game.done[HUNT], game.done[FISH], game.done[CRAFT], game.done[FLEE]);
        report((Figure){"applying and thinking, median", quantile(game.ms, TICKS, 0.5), "ms"});
        report((Figure){"applying and thinking, p99", quantile(game.ms, TICKS, 0.99), "ms",
                        .target = TARGET_MS});
        report(
            (Figure){"the same in processor time, p99", quantile(game.cpu_ms, TICKS, 0.99), "ms"});
    }
    scratch_free(&game.arena);
    villages_free(villages);
    return is_right;
}
