/* The farmer's plan, with its roles bound among 1,000 entities. */
#include <math.h>
#include <thicket/plan.h>

#include "common/report.h"
#include "interfaces.h"
#include "support/system.h"
#include "villages.h"

enum { VILLAGES = 1000 / VILLAGE_ENTITIES, OX_RANGE = 40, TARGET_US = 25 };

typedef struct {
    size_t ox, plot;
    double cost; /* in straight lines */
} Expected;

/* Finds the right plan by checking every entity: the strongest ox in range, and the better of the
 * two nearest plots. */
static Expected expect(const Villages *villages, Point farmer) {
    const Entity *entities = villages->entities, *ox = NULL, *plots[2] = {NULL, NULL};
    for (const Entity *entity = entities; entity < entities + villages->count; entity++) {
        double away = distance(farmer, entity->at);
        if (entity->kind == OX && away <= OX_RANGE && (!ox || entity->hp > ox->hp)) ox = entity;
        if (entity->kind != FARMLAND || (plots[1] && away >= distance(farmer, plots[1]->at)))
            continue;
        bool is_nearest = !plots[0] || away < distance(farmer, plots[0]->at);
        if (is_nearest) plots[1] = plots[0];
        plots[!is_nearest] = entity;
    }
    if (!ox || !plots[1]) return (Expected){.cost = INFINITY};
    const Entity *plot = plots[distance(ox->at, plots[1]->at) < distance(ox->at, plots[0]->at)];
    return (Expected){(size_t)(ox - entities), (size_t)(plot - entities),
                      3 + 0.1 * (distance(farmer, ox->at) + distance(ox->at, plot->at))};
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
static bool is_right(const Villages *villages, size_t id, thk_value result) {
    static const char *const actions[] = {"yoke_ox", "lead_ox", "till"};
    Point farmer = villages->entities[id].at;
    Expected expected = expect(villages, farmer);
    thk_value steps = thk_get(result, "steps");
    if (steps.count != COUNT_OF(actions)) return false;
    for (size_t i = 0; i < steps.count; i++) {
        if (!thk_is_text(thk_get(thk_item(steps, i), "action"), actions[i])) return false;
    }
    thk_value bindings = thk_get(thk_item(steps, 2), "args");
    double excess = thk_get(result, "cost").as.real - expected.cost;
    Point ox = villages->entities[expected.ox].at;
    bool is_straight = is_dry(farmer, ox) && is_dry(ox, villages->entities[expected.plot].at);
    return thk_get(bindings, "beast").as.uint == expected.ox && excess > -1e-9 &&
           (!is_straight || (excess < 1e-9 && thk_get(bindings, "plot").as.uint == expected.plot));
}

/* Returns the microseconds, or -1 after a complaint. */
static double time_plan(Villages *villages, thk_planner *planner, size_t id) {
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string("plot.tilled");
    request.world = villages->world;
    request.agent = id;
    thk_value result;
    int64_t ns;
    if (!plan_timed(planner, &request, &result, &ns)) return -1;
    if (is_right(villages, id, result)) return (double)ns / 1e3;
    complain("WRONG: the plan of farmer %zu", id);
    return -1;
}

bool bench_farmer(size_t runs) {
    Villages villages;
    thk_planner *planner = thk_planner_create();
    VECTOR(double) us = {0};
    bool is_ok = villages_create(&villages, VILLAGES);
    for (size_t n = 0; is_ok && n < runs * villages.count; n++) {
        if (villages.entities[n % villages.count].kind != FARMER) continue;
        double taken = time_plan(&villages, planner, n % villages.count);
        PUSH_IN(&villages.arena, us, taken);
        is_ok = taken >= 0;
    }
    if (is_ok) {
        report_heading("farmer, %zu plans among %zu entities", us.count, villages.count);
        report((Figure){"goal, roles and search, median", quantile(us.items, us.count, 0.5), "us",
                        .target = TARGET_US});
    }
    thk_planner_destroy(planner);
    villages_free(&villages);
    return is_ok;
}
