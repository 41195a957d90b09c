/* What the villagers' actions do. An action's roles follow its parameters, in order of name. */
#include <inttypes.h>
#include <math.h>

#include "village.h"

enum {
    /* In ticks. */
    CHORE_TIME = 12,
    LABOUR_TIME = 40,
    GROWING_TIME = 700,
    SNARE_TIME = 500,
    SAFE_DISTANCE = 7, /* cells */
    TOOL_USES = 3,
};

/* In cells per tick. */
static const double walking = 0.25, leading = 0.1, running = 0.35;

/* Thicket cancels an action whose entity is removed, so every entity that an order names exists. */
static Entity *entity_of(Village *village, uint64_t id) {
    Entity *entity = village->entities;
    while (entity->id != id) entity++;
    return entity;
}

static Entity *agent_of(Village *village, const Order *order) {
    return entity_of(village, order->agent);
}

static Entity *role(Village *village, const Order *order, int nth) {
    return entity_of(village, order->arguments[nth].entity);
}

static Item item_of(const Order *order) {
    return strcmp(order->arguments[0].text, item_names[BOW]) == 0 ? BOW : ROD;
}

static void report(Village *village, const Order *order, const char *verb, const char *what) {
    game_log(village->context, "%s %" PRIu64 " %s %s", kind_names[agent_of(village, order)->kind],
             order->agent, verb, what);
}

static Progress refuse(Village *village, const char *reason) {
    return orders_fail_with(&village->context->orders, reason);
}

/* Sets the entity's hp to 0. The entity stays for one more tick, so that Thicket sees the effect
 * that the plan predicted. */
static void fell(const Village *village, Entity *entity) {
    entity->hp = 0;
    entity->due = village->context->tick + 1;
}

/* ---- Moving ---- */

static double distance(Point a, Point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* Moves in a straight line. Thicket finds the way around the lake. */
static Progress advance(Point *at, Point goal, double speed) {
    double left = distance(*at, goal);
    if (left <= speed) {
        *at = goal;
        return SUCCEEDED;
    }
    at->x += (goal.x - at->x) * speed / left;
    at->y += (goal.y - at->y) * speed / left;
    return RUNNING;
}

static Progress walk(void *village, const Order *order) {
    return advance(&agent_of(village, order)->at,
                   (Point){order->arguments[0].x, order->arguments[0].y}, walking);
}

static double distance_to_bandits(const Village *village, Point point) {
    double least = INFINITY;
    for (const Entity *entity = village->entities; entity < village->entities + MAX_ENTITIES;
         entity++) {
        if (entity->kind == BANDIT) least = fmin(least, distance(point, entity->at));
    }
    return least;
}

static bool is_dry_land(Point point) {
    return point.x >= 0 && point.x <= VILLAGE_WIDTH - 1 && point.y >= 0 &&
           point.y <= VILLAGE_HEIGHT - 1 && !is_in_lake(point);
}

static Progress flee(void *village, const Order *order) {
    Point *at = &agent_of(village, order)->at, from = *at;
    if (order->age == 1) report(village, order, "flees from", "bandits");
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            Point next = from;
            advance(&next, (Point){from.x + dx, from.y + dy}, running);
            if (is_dry_land(next) &&
                distance_to_bandits(village, next) > distance_to_bandits(village, *at))
                *at = next;
        }
    }
    return distance_to_bandits(village, *at) >= SAFE_DISTANCE ? SUCCEEDED : RUNNING;
}

static Progress fight(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    fell(village, role(village, order, 0));
    report(village, order, "drives off", "a bandit");
    return SUCCEEDED;
}

/* ---- Farming ---- */

static Progress soothe(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    role(village, order, 0)->enemy = 0;
    return SUCCEEDED;
}

static Progress yoke_ox(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    Entity *ox = role(village, order, 0);
    if (ox->is_wild || ox->enemy == order->agent) return refuse(village, "it kicks");
    ox->is_yoked = true;
    return SUCCEEDED;
}

static Progress lead_ox(void *village, const Order *order) {
    Entity *ox = role(village, order, 0), *farmer = agent_of(village, order);
    Progress progress = advance(&farmer->at, role(village, order, 1)->at, leading);
    if (distance(ox->at, farmer->at) > 1) advance(&ox->at, farmer->at, walking);
    return progress;
}

static Progress till(void *state, const Order *order) {
    Village *village = state;
    if (order->age < LABOUR_TIME) return RUNNING;
    Entity *ox = role(village, order, 0);
    role(village, order, 1)->due = village->context->tick + GROWING_TIME;
    ox->is_yoked = false;
    if (game_random(village->context, 3) == 0) ox->enemy = order->agent;
    village->fields_tilled++;
    report(village, order, "tills", "a field");
    return SUCCEEDED;
}

/* ---- Tools ---- */

static Progress chop(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    agent_of(village, order)->wood++;
    return SUCCEEDED;
}

static Progress pull_flax(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    agent_of(village, order)->flax++;
    return SUCCEEDED;
}

static Progress craft(void *village, const Order *order) {
    if (order->age < LABOUR_TIME) return RUNNING;
    Entity *villager = agent_of(village, order);
    Item item = item_of(order);
    if (!has_makings(villager, item)) return refuse(village, "it takes more wood or flax");
    villager->wood -= wood_for[item];
    villager->flax--;
    villager->made[item]++;
    report(village, order, "crafts a", item_names[item]);
    return SUCCEEDED;
}

static Progress hand_in(void *village, const Order *order) {
    agent_of(village, order)->made[item_of(order)]--;
    role(village, order, 1)->stock[item_of(order)]++;
    report(village, order, "hands in a", item_names[item_of(order)]);
    return SUCCEEDED;
}

/* From the store or a trader. Another villager may have had the last one in this very tick. */
static Progress obtain(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    Entity *villager = agent_of(village, order), *source = role(village, order, 1);
    Item item = item_of(order);
    if (!source->stock[item]) return refuse(village, "there is none left");
    source->stock[item]--;
    villager->coins -= source->price;
    villager->uses[item] = TOOL_USES;
    report(village, order, source->kind == TRADER ? "buys a" : "withdraws a", item_names[item]);
    return SUCCEEDED;
}

/* ---- Food ---- */

static Progress hunt(void *village, const Order *order) {
    if (order->age < LABOUR_TIME) return RUNNING;
    agent_of(village, order)->uses[BOW]--;
    agent_of(village, order)->meat++;
    fell(village, role(village, order, 0));
    report(village, order, "brings down", "a deer");
    return SUCCEEDED;
}

static Progress fish(void *village, const Order *order) {
    if (order->age < LABOUR_TIME) return RUNNING;
    agent_of(village, order)->uses[ROD]--;
    agent_of(village, order)->trout++;
    return SUCCEEDED;
}

static Progress set_snare(void *state, const Order *order) {
    Village *village = state;
    if (order->age < CHORE_TIME) return RUNNING;
    role(village, order, 0)->due = village->context->tick + SNARE_TIME;
    village->food++;
    return SUCCEEDED;
}

static Progress unload(void *state, const Order *order) {
    Village *village = state;
    Entity *villager = agent_of(village, order);
    int load = 2 * villager->meat + villager->trout;
    report(village, order, "brings home", villager->meat ? "venison" : "trout");
    village->food += load;
    villager->coins += load;
    villager->meat = villager->trout = 0;
    return SUCCEEDED;
}

/* ---- Leisure ---- */

static Progress carve(void *village, const Order *order) {
    if (order->age < 2 * LABOUR_TIME) return RUNNING;
    agent_of(village, order)->wood--;
    report(village, order, "carves", "eight chessmen");
    return SUCCEEDED;
}

static Progress show_off(void *village, const Order *order) {
    report(village, order, "shows off a", order->arguments[0].text);
    return SUCCEEDED;
}

/* Its effects are on vars, which Thicket keeps. */
static Progress wait_briefly(void *village, const Order *order) {
    (void)village;
    return order->age < CHORE_TIME ? RUNNING : SUCCEEDED;
}

const Action village_actions[] = {
    {"walk", walk},
    {"flee", flee},
    {"fight", fight},
    {"soothe", soothe},
    {"yoke_ox", yoke_ox},
    {"lead_ox", lead_ox},
    {"till", till},
    {"chop", chop},
    {"pull_flax", pull_flax},
    {"craft", craft},
    {"hand_in", hand_in},
    {"withdraw", obtain},
    {"trade", obtain},
    {"hunt", hunt},
    {"fish", fish},
    {"set_snare", set_snare},
    {"unload", unload},
    {"carve", carve},
    {"show_off", show_off},
    {"draw_water", wait_briefly},
    {"drink", wait_briefly},
    {"wash", wait_briefly},
    {"enter_temple", wait_briefly},
    {0},
};
