/* A village by a lake. village.brain has the decisions, actions.c what the villagers' actions do,
 * village.c the rules, and view.c the picture. */
#ifndef THICKET_EXAMPLES_VILLAGE_H
#define THICKET_EXAMPLES_VILLAGE_H

#include "game.h"

enum { VILLAGE_WIDTH = 30, VILLAGE_HEIGHT = 15, MAX_ENTITIES = 64 };
enum { TICKS_PER_DAY = 900, TICKS_OF_WORK = 680 };

typedef enum { BOW, ROD, ITEMS } Item;

/* The villagers come first. */
typedef enum {
    NOTHING,
    FARMER,
    HUNTER,
    FISHER,
    TRAPPER,
    CARPENTER,
    STOREHOUSE,
    WORKBENCH,
    WELL,
    TEMPLE,
    FARMLAND,
    LAKE,
    OAK,
    MEADOW,
    SNARE,
    OX,
    DEER,
    TRADER,
    BANDIT,
    WEAPON,
    KINDS
} Kind;

/* In cells. */
typedef struct {
    double x, y;
} Point;

typedef struct {
    Kind kind;
    int hp;
    Point at;
    uint64_t id;
    uint64_t due; /* the tick on which a visitor goes, or a field or snare needs work */
    uint64_t ox, weapon, enemy; /* may be 0 */
    bool is_wild, is_yoked;
    int stock[ITEMS], made[ITEMS];
    int uses[ITEMS]; /* that are left in its tools */
    int wood, flax, meat, trout, coins, price;
} Entity;

typedef struct {
    GameContext *context;
    Entity entities[MAX_ENTITIES];
    uint64_t last_id;
    int food, fields_tilled;
} Village;

extern const char *const item_names[ITEMS], *const kind_names[KINDS];
extern const int wood_for[ITEMS];
extern const Action village_actions[];

static inline bool is_villager(const Entity *entity) {
    return entity->kind >= FARMER && entity->kind <= CARPENTER;
}

static inline bool is_evening(const Village *village) {
    return village->context->tick % TICKS_PER_DAY >= TICKS_OF_WORK;
}

/* Of a field or a snare. */
static inline bool needs_work(const Village *village, const Entity *entity) {
    return village->context->tick >= entity->due;
}

static inline bool has_makings(const Entity *villager, Item item) {
    return villager->wood >= wood_for[item] && villager->flax > 0;
}

bool is_in_lake(Point point);

void village_draw(const void *state, Canvas *canvas);

#endif
