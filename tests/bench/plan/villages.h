/* A map of villages for the village demo's brain. Each village has its own lake, store, oxen and
 * fields. */
#ifndef THICKET_BENCH_PLAN_VILLAGES_H
#define THICKET_BENCH_PLAN_VILLAGES_H

#include <thicket/core.h>

#include "queries.h"
#include "support/brain_files.h"

enum { VILLAGE_ENTITIES = 200, VILLAGE_PEOPLE = 20 };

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
    int stock[2], made[2],
        uses[2]; /* by item: bow or rod; `uses` is what remains of the villager's own tool */
    int wood, flax, meat, trout;
} Entity;

typedef struct {
    Arena arena;
    Entity *entities; /* by id */
    size_t count;
    BrainFiles files;
    thk_world *world;
    thk_workspace *workspace;
} Villages;

/* Creates the villages and sends all their entities to a new world, which has not thought yet.
 * Prints a message on failure. */
bool villages_create(Villages *villages, size_t village_count);
void villages_free(Villages *villages);

/* Returns a row for an update, with every field of the entity that can change. */
thk_value villages_row(const Villages *villages, Arena *arena, size_t id);
/* Complains on failure. */
bool villages_apply(Villages *villages, const thk_tick_input *input);

static inline int wood_for_item(size_t item) { return item ? 1 : 3; }

static inline bool has_makings(const Entity *villager, size_t item) {
    return villager->wood >= wood_for_item(item) && villager->flax > 0;
}

double distance(Point a, Point b);
/* How far inside its village's lake the point is; negative on dry land. */
double lake_depth(Point point);

/* Each prints its figure beside the target, and returns false after complaining of a wrong result.
 */
bool bench_farmer(size_t runs);
bool bench_villagers(size_t villagers);

#endif
