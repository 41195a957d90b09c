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

/* Thicket cancels an action whose entity has left, so each that an order names is there. */
static Thing *thing_of(Village *village, uint64_t id) {
    Thing *thing = village->things;
    while (thing->id != id) thing++;
    return thing;
}

static Thing *doer(Village *village, const Order *order) { return thing_of(village, order->agent); }

static Thing *role(Village *village, const Order *order, int nth) {
    return thing_of(village, order->arguments[nth].entity);
}

static Item item_of(const Order *order) {
    return strcmp(order->arguments[0].text, item_names[BOW]) == 0 ? BOW : ROD;
}

static void report(Village *village, const Order *order, const char *deed, const char *what) {
    stage_news(village->stage, "%s %" PRIu64 " %s %s", kind_names[doer(village, order)->kind],
               order->agent, deed, what);
}

static Progress refuse(Village *village, const char *reason) {
    return orders_refuse(&village->stage->orders, reason);
}

/* It stays for one more tick, in which Thicket sees the step's prediction come true. */
static void fell(const Village *village, Thing *thing) {
    thing->hp = 0;
    thing->due = village->stage->tick + 1;
}

/* ---- Moving ---- */

static double span(Point a, Point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* In a straight line: the way round the lake is Thicket's to find. */
static Progress advance(Point *at, Point goal, double speed) {
    double left = span(*at, goal);
    if (left <= speed) {
        *at = goal;
        return SUCCEEDED;
    }
    at->x += (goal.x - at->x) * speed / left;
    at->y += (goal.y - at->y) * speed / left;
    return RUNNING;
}

static Progress walk(void *village, const Order *order) {
    return advance(&doer(village, order)->at, (Point){order->arguments[0].x, order->arguments[0].y},
                   walking);
}

static double room_from_bandits(const Village *village, Point point) {
    double least = INFINITY;
    for (const Thing *thing = village->things; thing < village->things + MAX_THINGS; thing++) {
        if (thing->kind == BANDIT) least = fmin(least, span(point, thing->at));
    }
    return least;
}

static bool is_dry_land(Point point) {
    return point.x >= 0 && point.x <= VILLAGE_WIDTH - 1 && point.y >= 0 &&
           point.y <= VILLAGE_HEIGHT - 1 && !is_in_lake(point);
}

static Progress flee(void *village, const Order *order) {
    Point *at = &doer(village, order)->at, from = *at;
    if (order->age == 1) report(village, order, "flees from", "bandits");
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            Point next = from;
            advance(&next, (Point){from.x + dx, from.y + dy}, running);
            if (is_dry_land(next) &&
                room_from_bandits(village, next) > room_from_bandits(village, *at))
                *at = next;
        }
    }
    return room_from_bandits(village, *at) >= SAFE_DISTANCE ? SUCCEEDED : RUNNING;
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
    Thing *ox = role(village, order, 0);
    if (ox->is_wild || ox->enemy == order->agent) return refuse(village, "it kicks");
    ox->is_yoked = true;
    return SUCCEEDED;
}

static Progress lead_ox(void *village, const Order *order) {
    Thing *ox = role(village, order, 0), *farmer = doer(village, order);
    Progress progress = advance(&farmer->at, role(village, order, 1)->at, leading);
    if (span(ox->at, farmer->at) > 1) advance(&ox->at, farmer->at, walking);
    return progress;
}

static Progress till(void *state, const Order *order) {
    Village *village = state;
    if (order->age < LABOUR_TIME) return RUNNING;
    Thing *ox = role(village, order, 0);
    role(village, order, 1)->due = village->stage->tick + GROWING_TIME;
    ox->is_yoked = false;
    if (stage_random(village->stage, 3) == 0) ox->enemy = order->agent;
    village->fields_tilled++;
    report(village, order, "tills", "a field");
    return SUCCEEDED;
}

/* ---- Tools ---- */

static Progress chop(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    doer(village, order)->wood++;
    return SUCCEEDED;
}

static Progress pull_flax(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    doer(village, order)->flax++;
    return SUCCEEDED;
}

static Progress craft(void *village, const Order *order) {
    if (order->age < LABOUR_TIME) return RUNNING;
    Thing *villager = doer(village, order);
    Item item = item_of(order);
    if (!has_makings(villager, item)) return refuse(village, "it takes more wood or flax");
    villager->wood -= wood_for[item];
    villager->flax--;
    villager->made[item]++;
    report(village, order, "crafts a", item_names[item]);
    return SUCCEEDED;
}

static Progress hand_in(void *village, const Order *order) {
    doer(village, order)->made[item_of(order)]--;
    role(village, order, 1)->stock[item_of(order)]++;
    report(village, order, "hands in a", item_names[item_of(order)]);
    return SUCCEEDED;
}

/* From the store or a trader. Another villager may have had the last one in this very tick. */
static Progress obtain(void *village, const Order *order) {
    if (order->age < CHORE_TIME) return RUNNING;
    Thing *villager = doer(village, order), *source = role(village, order, 1);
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
    doer(village, order)->uses[BOW]--;
    doer(village, order)->meat++;
    fell(village, role(village, order, 0));
    report(village, order, "brings down", "a deer");
    return SUCCEEDED;
}

static Progress fish(void *village, const Order *order) {
    if (order->age < LABOUR_TIME) return RUNNING;
    doer(village, order)->uses[ROD]--;
    doer(village, order)->trout++;
    return SUCCEEDED;
}

static Progress set_snare(void *state, const Order *order) {
    Village *village = state;
    if (order->age < CHORE_TIME) return RUNNING;
    role(village, order, 0)->due = village->stage->tick + SNARE_TIME;
    village->food++;
    return SUCCEEDED;
}

static Progress unload(void *state, const Order *order) {
    Village *village = state;
    Thing *villager = doer(village, order);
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
    doer(village, order)->wood--;
    report(village, order, "carves", "eight chessmen");
    return SUCCEEDED;
}

static Progress show_off(void *village, const Order *order) {
    report(village, order, "shows off a", order->arguments[0].text);
    return SUCCEEDED;
}

/* Its effects are on vars, which Thicket keeps. */
static Progress take_a_moment(void *village, const Order *order) {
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
    {"draw_water", take_a_moment},
    {"drink", take_a_moment},
    {"wash", take_a_moment},
    {"enter_temple", take_a_moment},
    {0},
};
