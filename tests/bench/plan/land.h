/* A land of villages for the village demo's brain: each has its own lake, store, herd and fields.
 */
#ifndef THICKET_BENCH_PLAN_LAND_H
#define THICKET_BENCH_PLAN_LAND_H

#include <thicket/core.h>

#include "support/brain_files.h"
#include "workloads.h"

enum { VILLAGE_THINGS = 200, VILLAGE_PEOPLE = 20 };

/* The villagers come first. */
typedef enum {
    FARMER,
    HUNTER,
    FISHER,
    OX,
    FARMLAND,
    OAK,
    MEADOW,
    DEER,
    STOREHOUSE,
    WORKBENCH,
    BANDIT,
    LAKE,
    KINDS
} Kind;

typedef struct {
    double x, y;
} Point;

typedef struct {
    Kind kind;
    Point at;
    int hp;
    bool is_yoked, is_tilled;
    int stock[2], made[2], uses[2]; /* of bows and rods; `uses` are those left in its own */
    int wood, flax, meat, trout;
} Thing;

typedef struct {
    Arena arena;
    Thing *things; /* by id */
    size_t count;
    BrainFiles files;
    thk_world *world;
    thk_workspace *workspace;
} Land;

/* Its world is told of everything, and has not thought yet. Complains on failure. */
bool land_settle(Land *land, size_t villages);
void land_free(Land *land);

/* The row of an update that has all that can change about the thing. */
thk_value land_row(const Land *land, Arena *arena, size_t id);
/* Complains on failure. */
bool land_apply(Land *land, const thk_tick_input *input);

static inline int wood_for_item(size_t item) { return item ? 1 : 3; }

static inline bool has_makings(const Thing *villager, size_t item) {
    return villager->wood >= wood_for_item(item) && villager->flax > 0;
}

double span(Point a, Point b);
/* How far inside its village's lake the point is; negative on dry land. */
double lake_depth(Point point);

/* Each prints its figure beside the target, and returns false after complaining of a wrong result.
 */
bool bench_farmer(size_t runs);
bool bench_villagers(size_t villagers);

#endif
