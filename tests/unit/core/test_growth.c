/* Work that must not grow with the things that did not change, or with the square of a size. The
 * linker sends the engine's calls of a few functions through the counters below. */
#include "fixture.h"

#include "geometry/nearest.h"
#include "state/claims.h"
#include "value/collection.h"

enum { MANY = 4000, FIRST_THING = 100001 };

static struct {
    size_t indexed, listed, scanned, claim_tests, queues_cleaned, compared, copied, moved_keys;
    size_t blocks_to_check;
} work;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define WRAP(Result, name, ...)                                                                    \
    Result __real_##name(__VA_ARGS__);                                                             \
    Result __wrap_##name(__VA_ARGS__);                                                             \
    Result __wrap_##name(__VA_ARGS__)

WRAP(void, boxes_build, BoxTree *tree, Heap *heap, const Entities *entities, const Object *members,
     bool boundaries_only) {
    work.indexed += members->count;
    __real_boxes_build(tree, heap, entities, members, boundaries_only);
}

WRAP(void, grid_build, Grid *grid, Heap *heap, Arena *scratch, const Entities *entities,
     const Object *members) {
    work.indexed += members->count;
    __real_grid_build(grid, heap, scratch, entities, members);
}

WRAP(Object *, object_create, Heap *heap, const Type *type, size_t count) {
    work.listed += count;
    return __real_object_create(heap, type, count);
}

WRAP(Object *, object_copy, Heap *heap, const Type *type, const Object *object) {
    work.copied += object->count;
    return __real_object_copy(heap, type, object);
}

WRAP(void, query_results_scan, IdRecords *results, Arena *arena, const Entities *entities,
     const Object *list, const Probe *probe) {
    work.scanned += object_count(list);
    __real_query_results_scan(results, arena, entities, list, probe);
}

WRAP(bool, claim_fits_without, const WorldView *world, const Claim *claim, const Claims *own) {
    work.claim_tests++;
    return __real_claim_fits_without(world, claim, own);
}

WRAP(void, claims_note_removal, thk_world *world, uint32_t slot) {
    __real_claims_note_removal(world, slot);
    const ClaimIndex *index = &world->claim_index;
    work.blocks_to_check +=
        index->must_check_all ? world->blocks.count : index->blocks_to_check.count;
}

WRAP(void, queue_drop_removed, const Entities *entities, Heap *heap, const Type *type,
     Cell *queue) {
    work.queues_cleaned++;
    __real_queue_drop_removed(entities, heap, type, queue);
}

WRAP(bool, values_equal, const Entities *entities, const Type *type, const Cell *a, const Cell *b) {
    work.compared++;
    return __real_values_equal(entities, type, a, b);
}

WRAP(bool, map_put, const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key,
     const Cell *value) {
    if (!map_find(entities, type, map->object, key)) work.moved_keys += object_count(map->object);
    return __real_map_put(entities, heap, type, map, key, value);
}

WRAP(void, map_remove, const Entities *entities, Heap *heap, const Type *type, Cell *map,
     Cell key) {
    if (map_find(entities, type, map->object, key)) work.moved_keys += object_count(map->object);
    __real_map_remove(entities, heap, type, map, key);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void reset_work(void) { memset(&work, 0, sizeof work); }

/* Sends MANY entities from the id `first` on, in rows of 100 that start at x = `left`. Each has its
 * mirror image among them as `other`. */
static void send_many(Fixture *fixture, unsigned first, unsigned left, const char *more) {
    Text rows = {0};
    for (unsigned i = 0; i < MANY; i++)
        text_add(&rows, "%s{'id':%u,'pos':[%u,%u],'other':%u,%s}", i ? "," : "", first + i,
                 left + i % 100, i / 100, first + MANY - 1 - i, more);
    fixture_tick(fixture, "{'update':[%s]}", text_of(&rows));
    assert_int_equal(fixture->output.rejected_count + fixture->output.error_count, 0);
    text_free(&rows);
}

static Fixture open_world(const char *source) {
    Text text = {0};
    text_add(&text,
             "tag thing  field other: entity  global go: bool  action wait_here\n"
             "event say(number: int)  event name(who: entity)\n%s",
             source);
    Fixture fixture = fixture_open(NULL, text_of(&text));
    text_free(&text);
    return fixture;
}

static void go(Fixture *fixture) {
    reset_work();
    fixture_tick(fixture, "{'globals':{'go':true}}");
    assert_int_equal(fixture->output.error_count, 0);
}

static uint64_t said(const Fixture *fixture, size_t nth) {
    assert_true(nth < fixture->output.start.argument_count);
    return fixture->output.start.arguments[nth].as.uint;
}

/* ---- Changes to a few members ---- */

static void a_few_changes_build_no_index_and_no_list(void **state) {
    (void)state;
    Fixture fixture = open_world(
        "signal hello  tree idle { wait_here }\n"
        "tree t { name(nearest(thing))  say(count(near(thing, 0.7)))  say(count(thing))\n"
        "         name(last(thing))  send(hello, within: 3) }");
    send_many(&fixture, FIRST_THING, 10, "'tags':'thing','tree':'idle'");
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t','pos':[30.5,20.5]}]}");
    reset_work();
    for (unsigned i = 0; i < 20; i++) {
        unsigned added = FIRST_THING + MANY + i;
        fixture_tick(&fixture,
                     "{'remove':[%u],'update':[{'id':%u,'pos':[%u,7]},"
                     "{'id':%u,'pos':[30.5,%f],'tags':'thing','tree':'idle'}]}",
                     FIRST_THING + i, FIRST_THING + 500, 20 + i, added, 20.9 - i / 100.0);
        const uint64_t expected[] = {added, i + 1, MANY, added};
        for (size_t k = 0, at = 0; k < fixture.output.start.count; k++) {
            if (fixture.output.start.agent[k] != 1) continue;
            assert_int_equal(said(&fixture, at), expected[at]);
            at++;
        }
        assert_int_equal(fixture.output.start.argument_count, LENGTH(expected));
    }
    assert_int_equal(work.indexed + work.listed + work.copied, 0);
    fixture_close(&fixture);
}

static void a_position_that_is_sent_again_is_not_a_move(void **state) {
    (void)state;
    static uint32_t ids[MANY];
    static double points[MANY][3];
    for (uint32_t i = 0; i < MANY; i++) {
        uint32_t row = i / 100;
        ids[i] = FIRST_THING + i;
        points[i][0] = i % 100;
        points[i][1] = row;
    }
    static const char *const shapes[] = {"'tags':'thing'",
                                         "'tags':'thing','boundary':[[5,5],[6,5],[5,6]]"};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        Fixture fixture = open_world("tree t { name(nearest(thing)) }");
        fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t'}]}");
        send_many(&fixture, FIRST_THING, 0, shapes[i]);
        reset_work();
        send_many(&fixture, FIRST_THING, 0, shapes[i]);
        thk_entry columns[] = {thk_pair("id", thk_packed(THK_U32, ids, MANY)),
                               thk_pair("pos", thk_packed(THK_F64, points, (size_t)MANY * 3))};
        thk_value update = thk_map(columns, LENGTH(columns));
        fixture_tick_input(&fixture, (thk_tick_input){.update = thk_array(&update, 1)});
        assert_int_equal(said(&fixture, 0), FIRST_THING);
        assert_int_equal(work.indexed, 0);
        fixture_close(&fixture);
    }
}

static void a_removal_visits_only_the_queues_that_hold_the_entity(void **state) {
    (void)state;
    Fixture fixture = open_world("shared jobs: queue<entity>\n"
                                 "tree t { selector { when(go) { say(count(self.jobs)) }  "
                                 "post(self.jobs, other, unique: true) } }");
    send_many(&fixture, 1, 0, "'tree':'t'");
    fixture_tick(&fixture, "{'remove':[1]}");
    reset_work();
    fixture_tick(&fixture, "{'remove':[2],'globals':{'go':true}}");
    assert_int_equal(work.queues_cleaned, 1);
    for (size_t i = 0; i < MANY - 2; i++) assert_int_equal(said(&fixture, i), i < MANY - 4);
    fixture_close(&fixture);
}

static void a_removal_visits_only_the_blocks_that_claim_the_entity(void **state) {
    (void)state;
    Fixture fixture = open_world("tree t { claim(other) { wait_here } }");
    /* The first removal of a claimed entity starts the index. */
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t','other':1}]}");
    fixture_tick(&fixture, "{'remove':[1]}");
    send_many(&fixture, 1, 0, "'tree':'t'");
    fixture_tick(&fixture, "{'update':[{'id':%d}]}", FIRST_THING);
    reset_work();
    fixture_tick(&fixture, "{'remove':[%d]}", FIRST_THING);
    assert_int_equal(work.blocks_to_check, 0);
    fixture_tick(&fixture, "{'remove':[1]}");
    assert_int_equal(work.blocks_to_check, 1);
    assert_int_equal(fixture.output.claims.count, 2);
    fixture_close(&fixture);
}

/* ---- Many agents, or many keys ---- */

static void the_game_fills_and_empties_a_map_without_moving_its_entries(void **state) {
    (void)state;
    Fixture fixture =
        open_world("global m: map<entity, int>  tree t { say(count(m))  say(sum(values(m))) }");
    send_many(&fixture, 1, 0, "'tags':'thing'");
    Text puts = {0}, removals = {0};
    for (unsigned i = 0; i < MANY; i++) {
        text_add(&puts, "%s'%u':2", i ? "," : "", MANY - i);
        text_add(&removals, "%s'%u':%s", i ? "," : "", 1 + i, i % 4 ? "null" : "3");
    }
    reset_work();
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t'}],'globals':{'m':{%s}}}", text_of(&puts));
    assert_int_equal(said(&fixture, 0), MANY);
    assert_int_equal(said(&fixture, 1), 2 * MANY);
    fixture_tick(&fixture, "{'globals':{'m':{%s}}}", text_of(&removals));
    assert_int_equal(said(&fixture, 0), MANY / 4);
    assert_int_equal(said(&fixture, 1), 3 * MANY / 4);
    assert_int_equal(work.moved_keys, 0);
    text_free(&puts);
    text_free(&removals);
    fixture_close(&fixture);
}

static void agents_fill_shared_maps_without_moving_or_copying(void **state) {
    (void)state;
    Fixture fixture =
        open_world("shared m: map<entity, int>  shared lists: map<entity, list<int>>\n"
                   "tree t { when(go) { say(m[self] + count(lists[first(thing)]))\n"
                   "  set(m[other], 2)  add(m[other], 3)  add(lists[first(thing)], 1) } }");
    send_many(&fixture, 1, 0, "'tags':'thing','tree':'t'");
    go(&fixture);
    assert_int_equal(work.moved_keys, 0);
    assert_true(work.copied < MANY);
    go(&fixture);
    for (size_t i = 0; i < MANY; i++) assert_int_equal(said(&fixture, i), 5 + MANY);
    fixture_close(&fixture);
}

static void agents_that_claim_from_one_list_skip_what_is_taken(void **state) {
    (void)state;
    Fixture fixture = open_world("var mine: entity  var all: list<entity>\n"
                                 "tree t { when(go) { set(all, thing)  claim_first(all, into: "
                                 "mine) { name(mine)  wait_here } } }");
    send_many(&fixture, FIRST_THING, 0, "'tags':'thing'");
    send_many(&fixture, 1, 0, "'tree':'t'");
    send_many(&fixture, 1 + MANY, 0, "'tree':'t'");
    go(&fixture);
    assert_in_range(work.claim_tests, MANY, 10 * MANY);
    go(&fixture);
    assert_int_equal(fixture.output.start.argument_count, MANY);
    for (size_t i = 0; i < MANY; i++) assert_int_equal(said(&fixture, i), FIRST_THING + i);
    go(&fixture);
    assert_in_range(work.claim_tests, MANY, 10 * MANY);
    fixture_close(&fixture);
}

static void agents_share_the_search_for_an_enemy_far_away(void **state) {
    (void)state;
    Fixture fixture = open_world("field owner: int  tree t { when(go) { name(nearest([e in thing "
                                 "where e.owner != owner])) } }");
    send_many(&fixture, 1, 0, "'tags':'thing','tree':'t','owner':1");
    send_many(&fixture, FIRST_THING, 500, "'tags':'thing','tree':'t','owner':2");
    go(&fixture);
    for (size_t i = 0; i < MANY; i++) {
        assert_int_equal(said(&fixture, i), FIRST_THING + i / 100 * 100);
        assert_int_equal(said(&fixture, MANY + i), i / 100 * 100 + 100);
    }
    assert_true(work.scanned + work.indexed < (size_t)40 * MANY);
    fixture_close(&fixture);
}

static void agents_share_the_work_on_a_list_of_the_world(void **state) {
    (void)state;
    Fixture fixture =
        open_world("shared all: list<entity>  shared jobs: queue<entity>  field note: string\n"
                   "tree t { selector {\n"
                   "  when(go and self in jobs) {\n"
                   "    say(index_of(all, other) + count([e in thing where e.note == note]))\n"
                   "    name(nearest(all, other.pos + vec(0, 0, 1))) }\n"
                   "  sequence { add(all, self)  post(jobs, self) } } }");
    send_many(&fixture, 1, 0, "'tags':'thing','tree':'t'");
    go(&fixture);
    for (size_t i = 0; i < MANY; i++) {
        assert_int_equal(said(&fixture, 2 * i), MANY - 1 - i + MANY);
        assert_int_equal(said(&fixture, 2 * i + 1), MANY - i);
    }
    assert_in_range(work.compared + work.scanned, MANY, 40 * MANY);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_changes_build_no_index_and_no_list),
        cmocka_unit_test(a_position_that_is_sent_again_is_not_a_move),
        cmocka_unit_test(a_removal_visits_only_the_queues_that_hold_the_entity),
        cmocka_unit_test(a_removal_visits_only_the_blocks_that_claim_the_entity),
        cmocka_unit_test(the_game_fills_and_empties_a_map_without_moving_its_entries),
        cmocka_unit_test(agents_fill_shared_maps_without_moving_or_copying),
        cmocka_unit_test(agents_that_claim_from_one_list_skip_what_is_taken),
        cmocka_unit_test(agents_share_the_search_for_an_enemy_far_away),
        cmocka_unit_test(agents_share_the_work_on_a_list_of_the_world)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
