#include "villages.h"

#include <math.h>

#include "base/hash.h"
#include "support/system.h"
#include "value/convert.h"

extern const char village_brain[];

/* A village is a square. Its lake is a diamond by the middle of the north side. */
enum { SIDE = 100, VILLAGES_PER_ROW = 10, LAKE_X = 50, LAKE_Y = 85, LAKE_RADIUS = 10 };

static const struct {
    const char *name; /* of a villager's tree, and of anything else's tag */
    size_t count;
} kinds[KINDS] = {{"farmer", 10},    {"hunter", 5},    {"fisher", 5}, {"ox", 30},
                  {"farmland", 80},  {"oak", 40},      {"meadow", 8}, {"deer", 17},
                  {"storehouse", 1}, {"workbench", 2}, {"bandit", 1}, {"lake", 1}};

double distance(Point a, Point b) { return hypot(a.x - b.x, a.y - b.y); }

double lake_depth(Point point) {
    return LAKE_RADIUS - fabs(fmod(point.x, SIDE) - LAKE_X) - fabs(fmod(point.y, SIDE) - LAKE_Y);
}

static thk_value pair_of(Arena *arena, thk_value first, thk_value second) {
    thk_value *both = NEW_ARRAY(arena, thk_value, 2);
    both[0] = first;
    both[1] = second;
    return thk_array(both, 2);
}

static thk_value vec_of(Arena *arena, double x, double y) {
    return pair_of(arena, thk_float(x), thk_float(y));
}

static thk_value by_item(Arena *arena, thk_value bow, thk_value rod) {
    WireMap map = {0};
    wire_put(arena, &map, "bow", bow);
    wire_put(arena, &map, "rod", rod);
    return wire_map(map);
}

static WireMap describe(const Villages *villages, Arena *arena, size_t id) {
    const Entity *entity = &villages->entities[id];
    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(id));
    wire_put(arena, &row, "pos", vec_of(arena, entity->at.x, entity->at.y));
    if (entity->kind == OX) wire_put(arena, &row, "yoked", thk_int(entity->is_yoked));
    if (entity->kind == FARMLAND) wire_put(arena, &row, "tilled", thk_bool(entity->is_tilled));
    if (entity->kind == STOREHOUSE)
        wire_put(arena, &row, "stock",
                 by_item(arena, thk_int(entity->stock[0]), thk_int(entity->stock[1])));
    if (entity->kind != HUNTER && entity->kind != FISHER) return row;
    wire_put(arena, &row, "kit",
             by_item(arena, thk_bool(entity->uses[0]), thk_bool(entity->uses[1])));
    wire_put(arena, &row, "made",
             by_item(arena, thk_int(entity->made[0]), thk_int(entity->made[1])));
    wire_put(arena, &row, "has_makings",
             by_item(arena, thk_bool(has_makings(entity, 0)), thk_bool(has_makings(entity, 1))));
    wire_put(arena, &row, "wood", thk_int(entity->wood));
    wire_put(arena, &row, "flax", thk_int(entity->flax));
    wire_put(arena, &row, "meat", thk_int(entity->meat));
    wire_put(arena, &row, "trout", thk_int(entity->trout));
    return row;
}

thk_value villages_row(const Villages *villages, Arena *arena, size_t id) {
    return wire_map(describe(villages, arena, id));
}

static thk_value first_row(Villages *villages, size_t id) {
    Arena *arena = &villages->arena;
    const Entity *entity = &villages->entities[id];
    WireMap row = describe(villages, arena, id);
    WireArray tags = {0}, shore = {0};
    PUSH_IN(arena, tags, thk_string(kinds[entity->kind].name));
    if (entity->kind <= FISHER) wire_put(arena, &row, "tree", tags.items[0]);
    else wire_put(arena, &row, "tags", wire_array(tags));
    wire_put(arena, &row, "hp", thk_int(entity->hp));
    if (entity->kind != LAKE) return wire_map(row);
    static const Point corners[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        PUSH_IN(arena, shore,
                vec_of(arena, entity->at.x + LAKE_RADIUS * corners[i].x,
                       entity->at.y + LAKE_RADIUS * corners[i].y));
    wire_put(arena, &row, "boundary", wire_array(shore));
    return wire_map(row);
}

static double share_of(uint64_t bits) { return (double)(bits >> 11) * 0x1p-53; }

static Entity make_entity(Kind kind, size_t id) {
    size_t village = id / VILLAGE_ENTITIES, row = village / VILLAGES_PER_ROW;
    Point at = {LAKE_X, LAKE_Y};
    for (uint64_t bits = id; kind != LAKE && lake_depth(at) > -1; bits = hash_add(bits, 2))
        at = (Point){SIDE * share_of(hash_add(bits, 0)), SIDE * share_of(hash_add(bits, 1))};
    return (Entity){
        kind,
        {at.x + (double)(village % VILLAGES_PER_ROW * SIDE), at.y + (double)(row * SIDE)},
        .hp = 1 + (int)id,
        .stock = {2, 2},
        .uses = {(int)(id % 3), (int)(id % 3)}};
}

bool villages_apply(Villages *villages, const thk_tick_input *input) {
    thk_error error;
    return thk_world_apply(villages->world, villages->workspace, input, &error) == THK_OK ||
           complain("%s", error.message);
}

bool villages_create(Villages *villages, size_t village_count) {
    *villages = (Villages){.files = brain_files_of_text("village.brain", village_brain),
                           .workspace = thk_workspace_create()};
    if (!brain_files_compile(&villages->files)) return false;
    thk_world_def def = thk_world_def_default();
    villages->world = thk_world_create(villages->files.brain, &def);
    villages->entities = NEW_ARRAY(&villages->arena, Entity, village_count * VILLAGE_ENTITIES);
    WireArray rows = {0};
    for (size_t n = 0; n < village_count * KINDS; n++) {
        for (size_t i = 0; i < kinds[n % KINDS].count; i++, villages->count++) {
            villages->entities[villages->count] = make_entity((Kind)(n % KINDS), villages->count);
            thk_value row = first_row(villages, villages->count);
            PUSH_IN(&villages->arena, rows, row);
        }
    }
    thk_entry recipes = thk_pair("wood_for", by_item(&villages->arena, thk_int(wood_for_item(0)),
                                                     thk_int(wood_for_item(1))));
    return villages_apply(
        villages, &(thk_tick_input){.update = wire_array(rows), .globals = thk_map(&recipes, 1)});
}

void villages_free(Villages *villages) {
    thk_world_destroy(villages->world);
    thk_workspace_destroy(villages->workspace);
    brain_files_free(&villages->files);
    scratch_free(&villages->arena);
}
