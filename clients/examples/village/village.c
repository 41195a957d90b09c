/* The village's rules, and what Thicket is told of it. */
#include "village.h"

extern const char village_brain[];

const char *const item_names[ITEMS] = {"bow", "rod"};
const int wood_for[ITEMS] = {3, 1};

/* A villager's tree, and anything else's tag. */
const char *const kind_names[KINDS] = {"",          "farmer",     "hunter",    "fisher", "trapper",
                                       "carpenter", "storehouse", "workbench", "well",   "temple",
                                       "farmland",  "lake",       "oak",       "meadow", "snare",
                                       "ox",        "deer",       "trader",    "bandit", "weapon"};

enum { SHORE_POINTS = 9 };
static const Point shore[SHORE_POINTS] = {{19.5, 3.5},  {23.5, 2.5},  {26.5, 4.5},
                                          {26.5, 10.5}, {23.5, 12.5}, {19.5, 11.5},
                                          {19.5, 9.5},  {23.5, 7.5},  {19.5, 5.5}};

static const Entity first_entities[] = {
    {FARMER, .at = {11, 6}, .ox = 8},
    {FARMER, .at = {11, 8}},
    {HUNTER, .at = {14, 6}, .weapon = 7, .coins = 4},
    {FISHER, .at = {14, 8}, .coins = 4},
    {TRAPPER, .at = {12, 5}},
    {CARPENTER, .at = {16, 6}},
    {.kind = WEAPON},
    {OX, .at = {7, 12}, .hp = 60},
    {OX, .at = {3, 12}, .hp = 90},
    {OX, .at = {10, 13}, .hp = 70},
    {OX, .at = {1, 10}, .hp = 100, .is_wild = true},
    {STOREHOUSE, .at = {13, 7}, .stock = {[BOW] = 1}},
    {WORKBENCH, .at = {15, 4}},
    {WELL, .at = {12, 10}},
    {TEMPLE, .at = {15, 12}},
    {MEADOW, .at = {17, 9}},
    {.kind = LAKE},
    {FARMLAND, .at = {1, 1}},
    {FARMLAND, .at = {4, 1}},
    {FARMLAND, .at = {7, 1}},
    {FARMLAND, .at = {1, 4}},
    {FARMLAND, .at = {4, 4}},
    {FARMLAND, .at = {7, 4}},
    {OAK, .at = {12, 1}},
    {OAK, .at = {14, 0}},
    {OAK, .at = {15, 2}},
    {OAK, .at = {17, 1}},
    {OAK, .at = {19, 0}},
    {SNARE, .at = {10, 2}},
    {SNARE, .at = {22, 0}},
    {SNARE, .at = {28, 1}},
    {SNARE, .at = {27, 14}},
    {SNARE, .at = {18, 14}},
};

enum {
    HERD = 2,
    /* In ticks. */
    DEER_PERIOD = 150,
    TRADER_PERIOD = 700,
    TRADER_STAY = 450,
    RAID_PERIOD = 420,
    RAID_STAY = 140,
};

bool is_in_lake(Point point) {
    bool is_inside = false;
    for (int i = 0; i < SHORE_POINTS; i++) {
        Point a = shore[i], b = shore[(i + 1) % SHORE_POINTS];
        if ((a.y > point.y) != (b.y > point.y) &&
            point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
            is_inside = !is_inside;
    }
    return is_inside;
}

/* ---- The rules ---- */

/* There is always room, since only a few visit at a time. */
static void add_entity(Village *village, Entity entity) {
    Entity *place = village->entities;
    while (place->kind != NOTHING) place++;
    *place = entity;
    place->id = ++village->last_id;
}

static void begin(void *state, GameContext *context) {
    Village *village = state;
    village->context = context;
    for (size_t i = 0; i < sizeof first_entities / sizeof *first_entities; i++)
        add_entity(village, first_entities[i]);
}

static void trader_comes(Village *village) {
    int price = 1 + game_random(village->context, 2);
    add_entity(village, (Entity){TRADER, .at = {18, 7}, .due = village->context->tick + TRADER_STAY,
                                 .stock = {1, 1}, .price = price});
    game_log(village->context, "a trader comes, with tools at $%d", price);
}

/* A band lies in wait between the pasture and the fields, and a lone one beyond the lake. */
static void bandits_come(Village *village) {
    GameContext *context = village->context;
    bool is_band = game_random(context, 3) > 0;
    Point at = is_band ? (Point){2 + game_random(context, 3), 7} : (Point){28, 7};
    for (int i = 0; i < (is_band ? 2 : 1); i++)
        add_entity(village, (Entity){BANDIT, .at = {at.x + i, at.y}, .hp = 1,
                                     .due = context->tick + RAID_STAY});
    game_log(context, is_band ? "bandits come to the fields" : "a bandit lurks beyond the lake");
}

static void step(void *state) {
    Village *village = state;
    const uint64_t tick = village->context->tick;
    int deer = 0;
    for (Entity *entity = village->entities; entity < village->entities + MAX_ENTITIES; entity++) {
        deer += entity->kind == DEER;
        bool is_visitor = entity->kind == TRADER || entity->kind == BANDIT || entity->kind == DEER;
        if (is_visitor && tick >= entity->due) *entity = (Entity){0};
    }
    if (tick % DEER_PERIOD == 0 && deer < HERD)
        add_entity(village, (Entity){DEER, .at = {28, 3 + game_random(village->context, 10)},
                                     .hp = 1, .due = UINT64_MAX});
    if (tick % TRADER_PERIOD == TRADER_PERIOD / 2) trader_comes(village);
    if (tick % RAID_PERIOD == RAID_PERIOD / 5) bandits_come(village);
}

/* ---- What Thicket is told ---- */

static thk_value by_item(Snapshot *snapshot, thk_value bow, thk_value rod) {
    return SNAPSHOT_MAP(snapshot, thk_pair(item_names[BOW], bow), thk_pair(item_names[ROD], rod));
}

static thk_value counts(Snapshot *snapshot, const int *of) {
    return by_item(snapshot, thk_int(of[BOW]), thk_int(of[ROD]));
}

static thk_value list_of(Snapshot *snapshot, uint64_t id_or_0) {
    return snapshot_array(snapshot, (thk_value[]){thk_uint(id_or_0)}, id_or_0 != 0);
}

static void describe_villager(const Entity *villager, Snapshot *snapshot) {
    snapshot_set(snapshot, "tree", thk_string(kind_names[villager->kind]));
    snapshot_set(snapshot, "my_ox", villager->ox ? thk_uint(villager->ox) : thk_nil());
    snapshot_set(snapshot, "belt", list_of(snapshot, villager->weapon));
    snapshot_set(snapshot, "kit",
                 by_item(snapshot, thk_bool(villager->uses[BOW]), thk_bool(villager->uses[ROD])));
    snapshot_set(snapshot, "made", counts(snapshot, villager->made));
    snapshot_set(snapshot, "has_makings",
                 by_item(snapshot, thk_bool(has_makings(villager, BOW)),
                         thk_bool(has_makings(villager, ROD))));
    snapshot_set(snapshot, "wood", thk_int(villager->wood));
    snapshot_set(snapshot, "flax", thk_int(villager->flax));
    snapshot_set(snapshot, "meat", thk_int(villager->meat));
    snapshot_set(snapshot, "trout", thk_int(villager->trout));
    snapshot_set(snapshot, "coins", thk_int(villager->coins));
}

static void describe_ox(const Entity *ox, Snapshot *snapshot) {
    snapshot_set(snapshot, "yoked", thk_int(ox->is_yoked));
    snapshot_set(snapshot, "enemies", list_of(snapshot, ox->enemy));
    if (!ox->is_wild) return;
    thk_value never = snapshot_array(snapshot, (thk_value[]){thk_int(0), thk_int(0)}, 2);
    snapshot_set(snapshot, "ranges", SNAPSHOT_MAP(snapshot, thk_pair("yoked", never)));
}

static void describe_lake(Snapshot *snapshot) {
    thk_value points[SHORE_POINTS];
    for (int i = 0; i < SHORE_POINTS; i++)
        points[i] = snapshot_vec(snapshot, shore[i].x, shore[i].y);
    snapshot_set(snapshot, "boundary", snapshot_array(snapshot, points, SHORE_POINTS));
}

static void describe_entity(const Village *village, const Entity *entity, Snapshot *snapshot) {
    snapshot_tag(snapshot, kind_names[entity->kind]);
    snapshot_set(snapshot, "hp", thk_int(entity->hp));
    snapshot_set(snapshot, "stock", counts(snapshot, entity->stock));
    switch (entity->kind) {
    case STOREHOUSE: snapshot_set(snapshot, "tree", thk_string("storekeeper")); break;
    case TRADER: snapshot_set(snapshot, "price", thk_int(entity->price)); break;
    case FARMLAND: snapshot_set(snapshot, "tilled", thk_bool(!needs_work(village, entity))); break;
    case SNARE: snapshot_set(snapshot, "is_sprung", thk_bool(needs_work(village, entity))); break;
    case OX: describe_ox(entity, snapshot); break;
    case LAKE: describe_lake(snapshot); break;
    default: break;
    }
}

static void describe(const void *state, Snapshot *snapshot) {
    const Village *village = state;
    snapshot_global(snapshot, "is_evening", thk_bool(is_evening(village)));
    snapshot_global(snapshot, "wood_for", counts(snapshot, wood_for));
    for (const Entity *entity = village->entities; entity < village->entities + MAX_ENTITIES;
         entity++) {
        if (entity->kind == NOTHING) continue;
        snapshot_entity(snapshot, entity->id);
        snapshot_set(snapshot, "pos", snapshot_vec(snapshot, entity->at.x, entity->at.y));
        if (is_villager(entity)) describe_villager(entity, snapshot);
        else describe_entity(village, entity, snapshot);
    }
}

const Game village_game = {
    .name = "village",
    .summary = "Villagers plan how to farm, fish, hunt, craft, trade and flee.",
    .brain = village_brain,
    .actions = village_actions,
    .state_size = sizeof(Village),
    .begin = begin,
    .step = step,
    .describe = describe,
    .draw = village_draw,
};
