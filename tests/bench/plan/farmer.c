/* The farmer's plan, with its roles bound among 1,000 entities. */
#include <math.h>
#include <stdio.h>
#include <thicket/plan.h>

#include "../bench.h"
#include "land.h"
#include "routes.h"
#include "support/system.h"

enum { VILLAGES = 1000 / VILLAGE_THINGS, OX_RANGE = 40, TARGET_US = 25 };

typedef struct {
    size_t ox, plot;
    double cost; /* in straight lines */
} Expected;

/* By looking at everything: the strongest ox in range, and the better of the two nearest plots. */
static Expected expect(const Land *land, Point farmer) {
    const Thing *things = land->things, *ox = NULL, *plots[2] = {NULL, NULL};
    for (const Thing *thing = things; thing < things + land->count; thing++) {
        double away = span(farmer, thing->at);
        if (thing->kind == OX && away <= OX_RANGE && (!ox || thing->hp > ox->hp)) ox = thing;
        if (thing->kind != FARMLAND || (plots[1] && away >= span(farmer, plots[1]->at))) continue;
        bool is_nearest = !plots[0] || away < span(farmer, plots[0]->at);
        if (is_nearest) plots[1] = plots[0];
        plots[!is_nearest] = thing;
    }
    if (!ox || !plots[1]) return (Expected){.cost = INFINITY};
    const Thing *plot = plots[span(ox->at, plots[1]->at) < span(ox->at, plots[0]->at)];
    return (Expected){(size_t)(ox - things), (size_t)(plot - things),
                      3 + 0.1 * (span(farmer, ox->at) + span(ox->at, plot->at))};
}

static bool is_dry(Point from, Point to) {
    for (int i = 0; i <= 1000; i++) {
        if (lake_depth((Point){from.x + (to.x - from.x) * i / 1000,
                               from.y + (to.y - from.y) * i / 1000}) > -0.1)
            return false;
    }
    return true;
}

/* Where a lake is in the way, the plan must only cost no less than straight lines would. */
static bool is_right(const Land *land, size_t id, thk_value result) {
    static const char *const actions[] = {"yoke_ox", "lead_ox", "till"};
    Point farmer = land->things[id].at;
    Expected expected = expect(land, farmer);
    thk_value steps = thk_get(result, "steps");
    if (steps.count != COUNT_OF(actions)) return false;
    for (size_t i = 0; i < steps.count; i++) {
        if (!thk_is_text(thk_get(thk_item(steps, i), "action"), actions[i])) return false;
    }
    thk_value cast = thk_get(thk_item(steps, 2), "args");
    double excess = thk_get(result, "cost").as.real - expected.cost;
    Point ox = land->things[expected.ox].at;
    bool is_straight = is_dry(farmer, ox) && is_dry(ox, land->things[expected.plot].at);
    return thk_get(cast, "beast").as.uint == expected.ox && excess > -1e-9 &&
           (!is_straight || (excess < 1e-9 && thk_get(cast, "plot").as.uint == expected.plot));
}

/* Returns the microseconds, or -1 after a complaint. */
static double time_plan(Land *land, thk_planner *planner, size_t id) {
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string("plot.tilled");
    request.world = land->world;
    request.agent = id;
    thk_value result;
    int64_t ns;
    if (!plan_timed(planner, &request, &result, &ns)) return -1;
    if (is_right(land, id, result)) return (double)ns / 1e3;
    complain("WRONG: the plan of farmer %zu", id);
    return -1;
}

bool bench_farmer(size_t runs) {
    Land land;
    thk_planner *planner = thk_planner_create();
    VECTOR(double) us = {0};
    bool is_ok = land_settle(&land, VILLAGES);
    for (size_t n = 0; is_ok && n < runs * land.count; n++) {
        if (land.things[n % land.count].kind != FARMER) continue;
        double taken = time_plan(&land, planner, n % land.count);
        PUSH_IN(&land.arena, us, taken);
        is_ok = taken >= 0;
    }
    if (is_ok) {
        printf("farmer, %zu plans among %zu entities\n", us.count, land.count);
        report((Figure){"goal, roles and search, median", quantile(us.items, us.count, 0.5), "us",
                        .target = TARGET_US});
    }
    thk_planner_destroy(planner);
    land_free(&land);
    return is_ok;
}
