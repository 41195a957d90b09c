#include "land.h"

#include <math.h>

#include "base/hash.h"
#include "support/system.h"
#include "world/convert.h"

extern const char village_brain[];

/* A village is a square. Its lake is a diamond by the middle of the north side. */
enum { SIDE = 100, VILLAGES_PER_ROW = 10, LAKE_X = 50, LAKE_Y = 85, LAKE_RADIUS = 10 };

static const struct {
    const char *name; /* of a villager's tree, and of anything else's tag */
    size_t count;
} kinds[KINDS] = {{"farmer", 10},    {"hunter", 5},    {"fisher", 5}, {"ox", 30},
                  {"farmland", 80},  {"oak", 40},      {"meadow", 8}, {"deer", 17},
                  {"storehouse", 1}, {"workbench", 2}, {"bandit", 1}, {"lake", 1}};

double span(Point a, Point b) { return hypot(a.x - b.x, a.y - b.y); }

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

static WireMap describe(const Land *land, Arena *arena, size_t id) {
    const Thing *thing = &land->things[id];
    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(id));
    wire_put(arena, &row, "pos", vec_of(arena, thing->at.x, thing->at.y));
    if (thing->kind == OX) wire_put(arena, &row, "yoked", thk_int(thing->is_yoked));
    if (thing->kind == FARMLAND) wire_put(arena, &row, "tilled", thk_bool(thing->is_tilled));
    if (thing->kind == STOREHOUSE)
        wire_put(arena, &row, "stock",
                 by_item(arena, thk_int(thing->stock[0]), thk_int(thing->stock[1])));
    if (thing->kind != HUNTER && thing->kind != FISHER) return row;
    wire_put(arena, &row, "kit",
             by_item(arena, thk_bool(thing->uses[0]), thk_bool(thing->uses[1])));
    wire_put(arena, &row, "made", by_item(arena, thk_int(thing->made[0]), thk_int(thing->made[1])));
    wire_put(arena, &row, "has_makings",
             by_item(arena, thk_bool(has_makings(thing, 0)), thk_bool(has_makings(thing, 1))));
    wire_put(arena, &row, "wood", thk_int(thing->wood));
    wire_put(arena, &row, "flax", thk_int(thing->flax));
    wire_put(arena, &row, "meat", thk_int(thing->meat));
    wire_put(arena, &row, "trout", thk_int(thing->trout));
    return row;
}

thk_value land_row(const Land *land, Arena *arena, size_t id) {
    return wire_map(describe(land, arena, id));
}

static thk_value first_row(Land *land, size_t id) {
    Arena *arena = &land->arena;
    const Thing *thing = &land->things[id];
    WireMap row = describe(land, arena, id);
    WireArray tags = {0}, shore = {0};
    PUSH_IN(arena, tags, thk_string(kinds[thing->kind].name));
    if (thing->kind <= FISHER) wire_put(arena, &row, "tree", tags.items[0]);
    else wire_put(arena, &row, "tags", wire_array(tags));
    wire_put(arena, &row, "hp", thk_int(thing->hp));
    if (thing->kind != LAKE) return wire_map(row);
    static const Point corners[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        PUSH_IN(arena, shore,
                vec_of(arena, thing->at.x + LAKE_RADIUS * corners[i].x,
                       thing->at.y + LAKE_RADIUS * corners[i].y));
    wire_put(arena, &row, "boundary", wire_array(shore));
    return wire_map(row);
}

static double share_of(uint64_t bits) { return (double)(bits >> 11) * 0x1p-53; }

static Thing make_thing(Kind kind, size_t id) {
    size_t village = id / VILLAGE_THINGS, row = village / VILLAGES_PER_ROW;
    Point at = {LAKE_X, LAKE_Y};
    for (uint64_t bits = id; kind != LAKE && lake_depth(at) > -1; bits = hash_add(bits, 2))
        at = (Point){SIDE * share_of(hash_add(bits, 0)), SIDE * share_of(hash_add(bits, 1))};
    return (Thing){
        kind,
        {at.x + (double)(village % VILLAGES_PER_ROW * SIDE), at.y + (double)(row * SIDE)},
        .hp = 1 + (int)id,
        .stock = {2, 2},
        .uses = {(int)(id % 3), (int)(id % 3)}};
}

bool land_apply(Land *land, const thk_tick_input *input) {
    thk_error error;
    return thk_world_apply(land->world, land->workspace, input, &error) == THK_OK ||
           complain("%s", error.message);
}

bool land_settle(Land *land, size_t villages) {
    *land = (Land){.files = brain_files_of_text("village.brain", village_brain),
                   .workspace = thk_workspace_create()};
    if (!brain_files_compile(&land->files)) return false;
    thk_world_def def = thk_world_def_default();
    land->world = thk_world_create(land->files.brain, &def);
    land->things = NEW_ARRAY(&land->arena, Thing, villages * VILLAGE_THINGS);
    WireArray rows = {0};
    for (size_t n = 0; n < villages * KINDS; n++) {
        for (size_t i = 0; i < kinds[n % KINDS].count; i++, land->count++) {
            land->things[land->count] = make_thing((Kind)(n % KINDS), land->count);
            thk_value row = first_row(land, land->count);
            PUSH_IN(&land->arena, rows, row);
        }
    }
    thk_entry recipes = thk_pair(
        "wood_for", by_item(&land->arena, thk_int(wood_for_item(0)), thk_int(wood_for_item(1))));
    return land_apply(
        land, &(thk_tick_input){.update = wire_array(rows), .globals = thk_map(&recipes, 1)});
}

void land_free(Land *land) {
    thk_world_destroy(land->world);
    thk_workspace_destroy(land->workspace);
    brain_files_free(&land->files);
    scratch_free(&land->arena);
}
