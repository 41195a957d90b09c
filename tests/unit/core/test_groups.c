/* The lists and indexes of groups under random changes, against a plain scan. */
#include "fixture.h"

#include "geometry/grid.h"
#include "state/spatial_index.h"

#include <malloc.h>

enum { MOST_IDS = 900, LAYOUTS = 6, PROBES = 24, THING = 1 };

static const char source[] = "tag other, thing  var kept: list<entity>\n"
                             "tree a { set(kept, thing) }  tree b { succeed }";

typedef struct {
    Fixture fixture;
    uint64_t random;
    unsigned layout, tick;
    bool has_polygons;
    Arena arena;
} Game;

static void place(Game *game, double *at) {
    double u = random_fraction(&game->random), v = random_fraction(&game->random);
    double cluster = random_below(&game->random, 4);
    const double layouts[LAYOUTS][3] = {
        {u * 60, v * 60, 0},
        {floor(u * 6), floor(v * 6), 0},            /* many at the same position */
        {cluster * 1e6 + u * 9, v * 9, 0},          /* a hashed grid */
        {u * 40 + game->tick * 3, v * 40, cluster}, /* a crowd that leaves the grid's bounds */
        {game->tick + u / 9, 0, 0},                 /* a line that grows at one end */
        {u * 30, v * game->tick / 4, v * 30}};
    memcpy(at, layouts[game->layout], sizeof layouts[0]);
}

static void add_change(Game *game, unsigned id, Text *rows, Text *removals) {
    double at[3];
    place(game, at);
    unsigned kind = game->tick ? random_below(&game->random, 9) : 8;
    if (kind == 0) {
        text_add(removals, "%s%u", removals->size ? "," : "", id);
        if (random_below(&game->random, 2)) return;
    }
    text_add(rows, "%s{'id':%u", rows->size ? "," : "", id);
    if (kind == 1) text_add(rows, ",'tags':'other'");
    else if (kind == 2) text_add(rows, ",'tree':%s", id % 2 ? "null" : "'b'");
    else if (kind == 3 && game->has_polygons)
        text_add(rows, ",'boundary':[[%f,%f],[%f,%f],[%f,%f]]", at[0], at[1], at[0] + 3, at[1],
                 at[0], at[1] + 2);
    else if (kind == 4) text_add(rows, ",'boundary':[]");
    else text_add(rows, ",'pos':[%.17e,%.17e,%.17e]", at[0], at[1], at[2]);
    if (kind == 0 || kind > 6) text_add(rows, ",'tags':'thing','tree':'%s'", id % 50 ? "b" : "a");
    text_add(rows, "}");
}

/* Sends positions as a column, in which an id may come twice. */
static void move_by_column(Game *game, size_t count) {
    static uint32_t ids[MOST_IDS];
    static double points[MOST_IDS][3];
    for (size_t i = 0; i < count; i++) {
        ids[i] = i % 3 == 2 ? ids[i - 1] : random_below(&game->random, MOST_IDS);
        place(game, points[i]);
    }
    thk_entry columns[] = {thk_pair("id", thk_packed(THK_U32, ids, count)),
                           thk_pair("pos", thk_packed(THK_F64, points, count * 3))};
    thk_value update = thk_map(columns, LENGTH(columns));
    fixture_tick_input(&game->fixture, (thk_tick_input){.update = thk_array(&update, 1)});
}

static void change_world(Game *game) {
    size_t count = !game->tick                             ? MOST_IDS
                   : random_below(&game->random, 150) == 0 ? 200
                                                           : random_below(&game->random, 7);
    if (game->tick % 4 == 3) {
        move_by_column(game, count);
    } else {
        Text rows = {0}, removals = {0};
        for (size_t i = 0; i < count; i++)
            add_change(game, random_below(&game->random, MOST_IDS), &rows, &removals);
        fixture_tick(&game->fixture, "{'remove':[%s],'update':[%s]}", text_of(&removals),
                     text_of(&rows));
        text_free(&rows);
        text_free(&removals);
    }
    assert_int_equal(game->fixture.output.rejected_count, 0);
    game->tick++;
}

static Object *scan_members(Game *game, uint32_t group) {
    const thk_world *world = game->fixture.world;
    Object *members = list_temporary(&game->arena, &entity_type, MOST_IDS);
    members->count = 0;
    for (uint64_t id = 0; id < MOST_IDS; id++) {
        uint32_t slot = entity_find(&world->entities, id);
        if (group == THING ? tags_has(&world->view, slot, group) : is_agent(world, slot))
            members->cells[members->count++].entity = entity_handle(&world->entities, slot);
    }
    return members;
}

static void assert_same_list(const Object *found, const Object *expected) {
    assert_int_equal(object_count(found), expected->count);
    if (expected->count)
        assert_memory_equal(found->cells, expected->cells, expected->count * sizeof(Cell));
}

static Object *scan_nearest(Game *game, const Object *members, const Probe *probe, size_t most) {
    const Entities *entities = &game->fixture.world->entities;
    IdRecords results = {0};
    query_results_scan(&results, &game->arena, entities, members, probe);
    return query_results_nearest(&results, &game->arena, entities, most);
}

static Shape random_shape(Game *game, bool is_polygon) {
    Object *corners = list_temporary(&game->arena, &vec_type, 3);
    double at[3];
    place(game, at);
    for (size_t i = 0; i < 9; i++) corners->cells[i].f = at[i % 3] + (i == 3 || i == 7);
    return (Shape){corners->cells, is_polygon ? corners : NULL};
}

static void check_searches(Game *game, uint32_t group) {
    GroupCache *cache = game->fixture.world->group_cache;
    const Object *members = scan_members(game, group);
    assert_int_equal(group_size(cache, group), members->count);
    Probe probes[PROBES];
    Object *lists[PROBES];
    Handle nearest[PROBES];
    for (size_t i = 0; i < PROBES; i++) probes[i] = (Probe){random_shape(game, i == 0), INFINITY};
    space_nearest_each(cache, &game->arena, group, probes, PROBES, nearest);
    for (size_t i = 0; i < PROBES; i++)
        assert_int_equal(nearest[i],
                         query_results_first(scan_nearest(game, members, &probes[i], 1)));
    assert_same_list(space_nearest(cache, &game->arena, group, &probes[1], 5),
                     scan_nearest(game, members, &probes[1], 5));
    for (size_t i = 0; i < PROBES; i++) probes[i].radius = i % 8 ? 2 : 1 + game->tick / 9 % 40;
    space_near(cache, &game->arena, group, probes, PROBES, NEAR_IN_ORDER, lists);
    for (size_t i = 0; i < PROBES; i++)
        assert_same_list(lists[i], scan_nearest(game, members, &probes[i], SIZE_MAX));
}

static Game open_game(unsigned round) {
    return (Game){fixture_open(NULL, source), round + 1, round % LAYOUTS,
                  .has_polygons = round >= LAYOUTS};
}

static void close_game(Game *game) {
    fixture_close(&game->fixture);
    scratch_free(&game->arena);
}

static void lists_and_searches_equal_a_scan(void **state) {
    (void)state;
    for (unsigned round = 0; round < 2 * LAYOUTS; round++) {
        Game game = open_game(round);
        while (game.tick < 500) {
            change_world(&game);
            uint32_t group = THING + random_below(&game.random, 2);
            if (random_below(&game.random, 3)) check_searches(&game, group);
            if (random_below(&game.random, 4) == 0)
                assert_same_list(group_members(game.fixture.world->group_cache, group, &game.arena),
                                 scan_members(&game, group));
            scratch_reset(&game.arena);
        }
        close_game(&game);
    }
}

static void groups_follow_a_reload(void **state) {
    (void)state;
    static const char *const edits[] = {
        "tag other, thing  var kept: list<entity>  tree b { succeed }", /* a tree is dropped */
        "tag extra, thing  tree b { succeed }",                         /* the tags are others */
        source};
    Game game = open_game(0);
    for (unsigned round = 0; round < 3 * LENGTH(edits); round++) {
        for (unsigned tick = 0; round % LENGTH(edits) == 0 && tick < 10; tick++) {
            change_world(&game);
            check_searches(&game, THING + tick % 2);
        }
        assert_int_equal(fixture_reload_with(&game.fixture, edits[round % LENGTH(edits)],
                                             &(thk_reload_def){.discards_all = true}, NULL),
                         THK_OK);
        move_by_column(&game, 3);
        for (uint32_t group = THING; group <= THING + 1; group++) {
            check_searches(&game, group);
            assert_same_list(group_members(game.fixture.world->group_cache, group, &game.arena),
                             scan_members(&game, group));
        }
    }
    close_game(&game);
}

/* The fuel of three searches from the same place. */
static size_t fuel_of_searches(Game *game, Shape from) {
    GroupCache *cache = game->fixture.world->group_cache;
    Fuel fuel = {0};
    Errors errors = {0};
    Probe probe = {from, 4, 0, &(FuelAccount){&fuel, &errors, &game->arena}};
    Object *list = NULL;
    Handle nearest = 0;
    space_near(cache, &game->arena, THING, &probe, 1, 0, &list);
    probe.radius = INFINITY;
    space_nearest_each(cache, &game->arena, THING, &probe, 1, &nearest);
    space_nearest(cache, &game->arena, THING, &probe, 15);
    return FUEL_PER_THINK - fuel_left(&fuel, 0);
}

static void fuel_is_the_same_after_a_restore(void **state) {
    (void)state;
    size_t total = 0;
    for (unsigned round = 0; round < 2 * LAYOUTS; round++) {
        Game kept = open_game(round), restored = open_game(round);
        while (kept.tick < 60) {
            change_world(&kept);
            change_world(&restored);
            fixture_save_and_restore(&restored.fixture);
            bool is_polygon = kept.tick % 5 == 0;
            size_t fuel = fuel_of_searches(&kept, random_shape(&kept, is_polygon));
            assert_int_equal(fuel,
                             fuel_of_searches(&restored, random_shape(&restored, is_polygon)));
            total += fuel;
        }
        close_game(&kept);
        close_game(&restored);
    }
    assert_true(total > 10000);
}

/* Each allocation of a heap starts with two pointers, and the second leads to the next. */
static uint64_t hash_of_heap(const Heap *heap) {
    uint64_t hash = 0;
    for (void **header = (void **)heap->newest; header; header = header[1]) {
        for (size_t i = 0, size = malloc_usable_size(header); i < size; i++)
            hash = hash * 31 + ((const uint8_t *)header)[i];
    }
    return hash;
}

static void refresh(Game *game) {
    thk_world *world = game->fixture.world;
    GridOrders orders = groups_refresh(world->group_cache, &game->arena);
    for (size_t i = 0; i < orders.count; i++)
        grid_build(orders.items[i].grid, &world->heap, &game->arena, &world->entities,
                   orders.items[i].members);
}

/* Some ticks change nothing, because only then are the trees of boundaries refreshed. */
static void a_reader_finds_the_same_and_writes_nothing(void **state) {
    (void)state;
    for (unsigned round = 0; round < 2 * LAYOUTS; round++) {
        Game game = open_game(round);
        for (unsigned step = 0; step < 80; step++) {
            if (step % 9 < 6) change_world(&game);
            thk_world *world = game.fixture.world;
            GroupCache *shared = world->group_cache;
            if (step % 16 == 5) check_searches(&game, THING);
            refresh(&game);
            uint64_t before = hash_of_heap(&world->heap);
            Heap objects = heap_branch(&world->heap), buffers = {0};
            GroupCache *reader = world->group_cache =
                groups_open_reader(shared, &objects, &buffers);
            check_searches(&game, THING);
            Shape from = random_shape(&game, step % 37 == 36);
            size_t fuel = fuel_of_searches(&game, from);
            assert_same_list(group_members(reader, THING, &game.arena), scan_members(&game, THING));
            assert_int_equal(hash_of_heap(&world->heap), before);
            world->group_cache = shared;
            heap_close_branch(&objects);
            heap_merge(&world->heap, &objects);
            groups_close_reader(shared, reader);
            assert_int_equal(buffers.bytes, 0);
            if (step % 3 == 0) assert_int_equal(fuel, fuel_of_searches(&game, from));
        }
        close_game(&game);
    }
}

/* Returns the bytes of the lists and indexes that a reader builds for its searches. */
static size_t bytes_built_by_reader(Game *game) {
    thk_world *world = game->fixture.world;
    GroupCache *shared = world->group_cache;
    refresh(game);
    Heap buffers = {0};
    GroupCache *reader = groups_open_reader(shared, &world->heap, &buffers);
    size_t before = world->heap.bytes + buffers.bytes;
    world->group_cache = reader;
    fuel_of_searches(game, random_shape(game, false));
    world->group_cache = shared;
    size_t built = world->heap.bytes + buffers.bytes - before;
    groups_close_reader(shared, reader);
    return built;
}

static void a_refresh_prepares_what_readers_have_read_and_no_more(void **state) {
    (void)state;
    Game game = open_game(0);
    change_world(&game);
    assert_true(bytes_built_by_reader(&game) > 0);
    bytes_built_by_reader(&game);
    for (int tick = 0; tick < 20; tick++) {
        move_by_column(&game, 3);
        assert_int_equal(bytes_built_by_reader(&game), 0);
    }
    const Group *unread = &game.fixture.world->groups[THING + 1];
    assert_true(unread->size > 100 && !unread->is_listed && !unread->index);
    close_game(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_searches_equal_a_scan), cmocka_unit_test(groups_follow_a_reload),
        cmocka_unit_test(fuel_is_the_same_after_a_restore),
        cmocka_unit_test(a_reader_finds_the_same_and_writes_nothing),
        cmocka_unit_test(a_refresh_prepares_what_readers_have_read_and_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
