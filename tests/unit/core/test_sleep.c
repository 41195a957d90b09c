/* Sleep changes no reply, and agents do sleep when nothing concerns them. */
#include "quiet_game.h"

#include "state/side_table.h"
#include "state/tick.h"
#include "state/wake.h"

static size_t sleepers(const Fixture *fixture) { return thk_world_sleeping_agents(fixture->world); }

/* Returns the share of the agents that were asleep, on average. */
static double play_quietly(uint64_t seed, Choice choice, unsigned agents, unsigned things,
                           int ticks) {
    Text source = quiet_game_brain(seed);
    QuietGame game = quiet_game_open(seed, source.bytes, agents, things);
    game.worlds[0].workspace->sleep_choice = CHOOSE_NEVER;
    game.worlds[1].workspace->sleep_choice = choice;
    size_t asleep = 0;
    for (int tick = 0; tick < ticks; tick++) {
        quiet_game_tick(&game);
        asleep += sleepers(&game.worlds[1]);
        if (tick != ticks / 2) continue;
        for (size_t i = 0; seed % 4 == 0 && i < LENGTH(game.worlds); i++)
            assert_int_equal(fixture_reload(&game.worlds[i], source.bytes, NULL), THK_OK);
    }
    assert_int_equal(sleepers(&game.worlds[0]), 0);
    quiet_game_close(&game);
    text_free(&source);
    return (double)asleep / ticks / agents;
}

static void random_brains_decide_the_same_asleep_and_awake(void **state) {
    (void)state;
    enum { BRAINS = 200 };
    double share = 0;
    for (uint64_t seed = 1; seed <= BRAINS; seed++)
        share += play_quietly(seed, CHOOSE_ALWAYS, 40, seed % 3 ? 20 : 110, 150);
    assert_true(share / BRAINS > 0.5);
}

static void blocks_that_start_and_stop_recording_decide_the_same(void **state) {
    (void)state;
    enum { BRAINS = 20 };
    double share = 0;
    for (uint64_t seed = 1001; seed <= 1000 + BRAINS; seed++)
        share += play_quietly(seed, CHOOSE_BY_COST, 500, 40, 150);
    assert_true(share / BRAINS > 0.2);
}

/* ---- Who wakes ---- */

enum { MOBS = 100, PLAYER = 500 };

/* Mob n stands at x = 10 n, and everyone sleeps. The player is at the origin. */
static Fixture sleeping_mobs(const char *body) {
    Text source = {0};
    text_add(
        &source,
        "tag player  field hp: int  field foe: entity  field gold: map<entity, int>\n"
        "field motto: string  field pack: list<entity>\n"
        "global night: bool  global rain: bool  signal hit  var pick: entity  var score: float\n"
        "var is_fed: bool  action eat { effect is_fed = true }  action walk  action run\n"
        "tree mob { %s }",
        body);
    Fixture fixture = fixture_open(NULL, source.bytes);
    text_free(&source);
    fixture_tick(&fixture, "{'update':[{'id':%d,'tags':['player']}]}", PLAYER);
    for (int id = 1; id <= MOBS; id++)
        fixture_tick(&fixture, "{'dt':0,'update':[{'id':%d,'tree':'mob','pos':[%d,0],'foe':%d}]}",
                     id, 10 * id, id == 7 ? PLAYER : id);
    for (int tick = 0; tick < 300 && sleepers(&fixture) < MOBS; tick++)
        fixture_tick(&fixture, "{'dt':0.001}");
    assert_int_equal(sleepers(&fixture), MOBS);
    return fixture;
}

/* Returns how many agents the input wakes, and lets them fall asleep again. */
static size_t woken_by(Fixture *fixture, const char *part, const char *json) {
    Text text = {0};
    text_add(&text, "{'dt':0.001,'%s':%s}", part, json);
    thk_tick_input input = fixture_read_input(fixture, text.bytes);
    text_free(&text);
    size_t before = sleepers(fixture);
    assert_int_equal(thk_world_apply(fixture->world, fixture->workspace, &input, NULL), THK_OK);
    wake_for_noted_changes(fixture->world);
    size_t woken = before - sleepers(fixture);
    assert_int_equal(thk_world_think(fixture->world, fixture->workspace, &fixture->output), THK_OK);
    for (int tick = 0; tick < 20; tick++) fixture_tick(fixture, "{'dt':0.001}");
    assert_int_equal(sleepers(fixture), before);
    return woken;
}

static void a_value_that_is_sent_again_wakes_nobody(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("reactive_selector { when(night) { run }  walk }");
    static const char *const rows[] = {"[{'id':3,'hp':5}]",         "[{'id':[3,4],'hp':[6,0]}]",
                                       "[{'id':[3,3],'hp':7}]",     "[{'id':3,'pos':[1,2]}]",
                                       "[{'id':3,'gold':{'9':2}}]", "[{'id':3,'tags':['player']}]",
                                       "[{'id':3,'score':1.5}]",    "[{'id':3,'think':0.002}]"};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        assert_int_equal(woken_by(&fixture, "update", rows[i]), 1);
        assert_int_equal(woken_by(&fixture, "update", rows[i]), 0);
    }
    assert_int_equal(woken_by(&fixture, "globals", "{'night':false,'rain':true}"), 0);
    assert_int_equal(woken_by(&fixture, "globals", "{'night':true}"), MOBS);
    fixture_close(&fixture);
}

static void a_let_that_reads_the_same_list_again_lets_agents_sleep(void **state) {
    (void)state;
    Fixture fixture =
        sleeping_mobs("reactive_sequence { let all = [hp, 1]  check(all[0] < 9)  walk }");
    assert_int_equal(woken_by(&fixture, "update", "[{'id':3,'hp':5}]"), 1);
    fixture_close(&fixture);
}

static void a_move_wakes_only_the_agents_that_could_see_it(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("reactive_selector { when(count([e in near(player, 12) where "
                                    "e.hp > 0]) > 0) { run }  walk }");
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[505,0]}]"), 3);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[506,0]}]"), 2);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'hp':1}]"), 2);
    assert_int_equal(woken_by(&fixture, "remove", "[500]"), 2);
    fixture_close(&fixture);
}

static void a_count_depends_only_on_who_crosses_the_edge(void **state) {
    (void)state;
    Fixture fixture =
        sleeping_mobs("reactive_selector { when(count(near(player, 12)) > 0) { run }  walk }");
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[505,0]}]"), 3);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[506,0],'hp':1}]"), 0);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[508,0]}]"), 1);
    fixture_close(&fixture);
}

static void a_compared_distance_depends_only_on_who_crosses_that_radius(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "reactive_selector { when(distance(nearest(player)) < 12) { run }  walk }",
        "reactive_selector { when(12 <= distance(nearest(player))) { run }  walk }"};
    for (size_t i = 0; i < LENGTH(bodies); i++) {
        Fixture fixture = sleeping_mobs(bodies[i]);
        fixture.workspace->sleep_choice = CHOOSE_ALWAYS;
        assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[505,0]}]"), 3);
        assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[506,0],'hp':1}]"), 0);
        /* Without a player the distance has no value, and the largest distances are errors. */
        assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'tags':[]}]"), MOBS);
        assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'tags':['player']}]"), MOBS);
        assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'pos':[1e100,0]}]"), MOBS);
        fixture_close(&fixture);
    }
}

static void an_entity_wakes_only_the_agents_that_name_it(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("reactive_selector { when(foe.hp > 0) { run }  walk }");
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'hp':1}]"), 1);
    assert_int_equal(woken_by(&fixture, "claims", "[{'entity':500}]"), 1);
    assert_int_equal(woken_by(&fixture, "claims", "[{'entity':500}]"), 0);
    assert_int_equal(woken_by(&fixture, "remove", "[500]"), 1);
    fixture_close(&fixture);
}

/* sleeping_mobs fails unless all agents fall asleep. */
static void agents_sleep_in_every_kind_of_waiting(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "wait(100)",
        "every(100) { run }",
        "achieve(is_fed)",
        "claim(self) { walk }",
        "atomic { walk }",
        "defer { set(score, 1) }  walk",
        "parallel { exclusive(\"k\") { walk }  exclusive(\"k\") { run } }",
        "alongside { cooldown(100, key: \"k\") { succeed }  when(ready(\"k\")) { run }  walk }",
        "alongside { on(hit) { run }  set(pick, nearest(player))  walk }",
        "alongside { min_element(player, pick, score) { set(score, distance(pick)) }  walk }",
        "machine { state(calm) { walk  goto(wild, when: night) }  state(wild) { run } }",
        "utility { option(hp + 1) { walk }  option(hp) { run } }",
        "task_tree { task(enter: night) { run }  task(exit: night) { walk } }",
        "task_tree { task(turn: 100) { walk } }"};
    for (size_t i = 0; i < LENGTH(bodies); i++) {
        Fixture fixture = sleeping_mobs(bodies[i]);
        assert_int_equal(woken_by(&fixture, "signals", "[{'signal':'hit','to':5}]"), 1);
        fixture_close(&fixture);
    }
}

static void a_busy_world_stops_recording(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("reactive_selector { when(night and rain) { run }  walk }");
    size_t recorded = 0;
    for (int tick = 0; tick < 400; tick++) {
        fixture_tick(&fixture, "{'globals':{'night':%s}}", tick % 2 ? "true" : "false");
        recorded += fixture.world->sleep->blocks[0].details != NULL;
    }
    assert_in_range(recorded, 1, 20);
    fixture_close(&fixture);
}

static void only_a_sample_of_a_busy_tree_tries_to_record(void **state) {
    (void)state;
    enum { BLOCKS = 128, AGENTS = 64 * BLOCKS };
    Fixture fixture =
        fixture_open(NULL, "global night: bool  action walk\n"
                           "tree busy { check(night or not night) }  tree idle { walk }");
    Text ids[2] = {0};
    for (int id = 0; id < 2 * AGENTS; id++)
        text_add(&ids[id / AGENTS], "%s%d", id % AGENTS ? "," : "", id);
    fixture_tick(&fixture, "{'update':[{'id':[%s],'tree':'busy'},{'id':[%s],'tree':'idle'}]}",
                 ids[0].bytes, ids[1].bytes);
    uint32_t most = 0;
    for (int tick = 0; tick < 300; tick++) {
        fixture_tick(&fixture, "{'globals':{'night':%s}}", tick % 2 ? "true" : "false");
        uint32_t recorded = 0;
        for (size_t i = 0; fixture.world->sleep && i < BLOCKS; i++)
            recorded += fixture.world->sleep->blocks[i].details != NULL;
        most = recorded > most ? recorded : most;
    }
    assert_in_range(most, 1, 3);
    assert_in_range(sleepers(&fixture), AGENTS, AGENTS + 3 * 64);
    for (int tick = 0; tick < 300; tick++) fixture_tick(&fixture, "{}");
    assert_int_equal(sleepers(&fixture), 2 * AGENTS);
    for (size_t i = 0; i < LENGTH(ids); i++) text_free(&ids[i]);
    fixture_close(&fixture);
}

static void the_places_of_a_wanderer_do_not_pile_up(void **state) {
    (void)state;
    Fixture fixture =
        sleeping_mobs("reactive_selector { when(count(near(player, 12)) > 0) { run }  walk }");
    for (int tick = 0; tick < 5000; tick++)
        fixture_tick(&fixture, "{'update':[{'id':1,'pos':[%d,500]}]}", tick % 2 ? 0 : 50 * tick);
    assert_int_equal(sleepers(&fixture), MOBS);
    assert_in_range(fixture.world->sleep->places.entry_count, MOBS, 500);
    fixture_close(&fixture);
}

/* ---- Work ---- */

static void a_large_zone_is_measured_once_however_often_it_changes(void **state) {
    (void)state;
    enum { CORNERS = 200 };
    Fixture fixture =
        sleeping_mobs("reactive_selector { when(count(near(player, 2)) > 0) { run }  walk }");
    Text zone = {0};
    for (int i = 0; i < CORNERS; i++)
        text_add(&zone, "%s[%d,%d]", i ? "," : "", -500 + i, 500 + i * i);
    fixture_tick(&fixture, "{'update':[{'id':500,'boundary':[%s]}]}", zone.bytes);
    for (int tick = 0; tick < 20; tick++) fixture_tick(&fixture, "{}");
    text_free(&zone);
    assert_int_equal(sleepers(&fixture), MOBS);
    const Sleep *sleep = fixture.world->sleep;
    uint32_t slot = entity_find(&fixture.world->entities, PLAYER);
    size_t work = sleep->work_left;
    for (int i = 0; i < 1000; i++) wake_for_entity(fixture.world, slot);
    assert_int_equal(work - sleep->work_left, CORNERS);
    assert_int_equal(sleepers(&fixture), MOBS);
    fixture_close(&fixture);
}

static void new_tags_search_the_places_of_an_old_tag_once(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "tag a, b, c, d, e, f  action walk\n"
                                         "tree mob { when(count(near(a, 2)) >= 0) { walk } }");
    fixture.workspace->sleep_choice = CHOOSE_ALWAYS;
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'mob'},{'id':2,'tags':['a'],'pos':[9,0]}]}");
    for (int tick = 0; tick < 3; tick++) fixture_tick(&fixture, "{}");
    tags_assign(fixture.world, entity_find(&fixture.world->entities, 2), &(uint64_t){0x3F});
    assert_int_equal(fixture.world->sleep->change_count, 1);
    fixture_close(&fixture);
}

static void one_object_for_many_ids_wakes_only_those_that_had_another(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("walk");
    static const struct {
        const char *update;
        size_t woken;
    } steps[] = {{"[{'id':[1,3,5],'motto':'old'},{'id':[2,4],'motto':'new'}]", 5},
                 {"[{'id':[1,2,3,4,5,6],'motto':'new'}]", 4},
                 {"[{'id':[1,2,3,4,5,6],'motto':'new'}]", 0}};
    for (size_t i = 0; i < LENGTH(steps); i++)
        assert_int_equal(woken_by(&fixture, "update", steps[i].update), steps[i].woken);
    fixture_close(&fixture);
}

static void unread_signals_are_listed_apart_from_sparse_fields(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("walk");
    char json[] = "{'dt':0,'update':[{'id':3,'hp':1}],'signals':[{'signal':'hit','to':3}]}";
    thk_tick_input input = fixture_read_input(&fixture, json);
    assert_int_equal(thk_world_apply(fixture.world, fixture.workspace, &input, NULL), THK_OK);
    uint32_t slot = entity_find(&fixture.world->entities, 3);
    SparseColumn *const *lists = fixture.world->arrays.side->first[slot];
    assert_null(lists[SIDE_SIGNALS]->next[sparse_row(lists[SIDE_SIGNALS], slot)]);
    assert_int_equal(thk_world_think(fixture.world, fixture.workspace, &fixture.output), THK_OK);
    assert_null(lists[SIDE_SIGNALS]);
    assert_non_null(lists[SIDE_VALUES]);
    fixture_close(&fixture);
}

static void only_a_var_that_ends_the_think_changed_keeps_its_agent_awake(void **state) {
    (void)state;
    Fixture fixture =
        sleeping_mobs("alongside { sequence { set(score, 0)  add(score, 1) }  walk }");
    fixture_close(&fixture);
    fixture = sleeping_mobs("alongside { when(hp > 0) { add(score, 1) }  walk }");
    fixture.workspace->sleep_choice = CHOOSE_ALWAYS;
    fixture_tick(&fixture, "{'update':[{'id':[3,70],'hp':1}]}");
    for (int tick = 0; tick < 20; tick++) fixture_tick(&fixture, "{}");
    assert_int_equal(sleepers(&fixture), MOBS - 2);
    fixture_close(&fixture);
}

static void a_member_of_a_raid_wakes_only_that_raid(void **state) {
    (void)state;
    Fixture fixture = sleeping_mobs("reactive_selector { when(count([m in pack where m.hp > 0 or "
                                    "m.foe.hp > 0]) > 0) { run }  walk }");
    Text raid = {0};
    for (int id = 1; id <= 40; id++) text_add(&raid, "%s%d", id > 1 ? "," : "", id);
    for (int id = 1; id <= 40; id++)
        fixture_tick(&fixture, "{'update':[{'id':%d,'pack':[%s],'foe':%d},{'id':%d}]}", id,
                     raid.bytes, 600 + id, 600 + id);
    text_free(&raid);
    for (int tick = 0; tick < 300; tick++) fixture_tick(&fixture, "{}");
    assert_int_equal(sleepers(&fixture), MOBS);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':500,'hp':1}]"), 0);
    fixture.workspace->sleep_choice = CHOOSE_ALWAYS;
    assert_int_equal(woken_by(&fixture, "update", "[{'id':2,'hp':-1}]"), 40);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':640,'hp':-1}]"), 40);
    fixture_close(&fixture);
}

static void one_bit_skips_64_blocks_that_sleep(void **state) {
    (void)state;
    enum { AGENTS = 3 * 64 * 64 };
    Fixture fixture = fixture_open(NULL, "field hp: int  tree mob { idle }");
    Text ids = {0};
    for (int id = 0; id < AGENTS; id++) text_add(&ids, "%s%d", id ? "," : "", id);
    fixture_tick(&fixture, "{'update':[{'id':[%s],'tree':'mob'}]}", ids.bytes);
    text_free(&ids);
    for (int tick = 0; tick < 20; tick++) fixture_tick(&fixture, "{}");
    assert_int_equal(fixture.world->sleep->skipped_words[0], 7);
    assert_int_equal(woken_by(&fixture, "update", "[{'id':5000,'hp':1}]"), 1);
    assert_int_equal(fixture.world->sleep->skipped_words[0], 7);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_brains_decide_the_same_asleep_and_awake),
        cmocka_unit_test(blocks_that_start_and_stop_recording_decide_the_same),
        cmocka_unit_test(a_value_that_is_sent_again_wakes_nobody),
        cmocka_unit_test(a_let_that_reads_the_same_list_again_lets_agents_sleep),
        cmocka_unit_test(a_move_wakes_only_the_agents_that_could_see_it),
        cmocka_unit_test(a_count_depends_only_on_who_crosses_the_edge),
        cmocka_unit_test(a_compared_distance_depends_only_on_who_crosses_that_radius),
        cmocka_unit_test(an_entity_wakes_only_the_agents_that_name_it),
        cmocka_unit_test(agents_sleep_in_every_kind_of_waiting),
        cmocka_unit_test(a_busy_world_stops_recording),
        cmocka_unit_test(only_a_sample_of_a_busy_tree_tries_to_record),
        cmocka_unit_test(the_places_of_a_wanderer_do_not_pile_up),
        cmocka_unit_test(a_large_zone_is_measured_once_however_often_it_changes),
        cmocka_unit_test(new_tags_search_the_places_of_an_old_tag_once),
        cmocka_unit_test(one_object_for_many_ids_wakes_only_those_that_had_another),
        cmocka_unit_test(unread_signals_are_listed_apart_from_sparse_fields),
        cmocka_unit_test(only_a_var_that_ends_the_think_changed_keeps_its_agent_awake),
        cmocka_unit_test(a_member_of_a_raid_wakes_only_that_raid),
        cmocka_unit_test(one_bit_skips_64_blocks_that_sleep)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
