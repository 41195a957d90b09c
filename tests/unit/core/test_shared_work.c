/* The work that agents share, and the work that is done in batches, against the plain way. */
#include "fixture.h"

#include "state/tick.h"

enum { THINGS = 150, AGENTS = 60, FIRST_AGENT = 1000 };

static void add_outcome(Text *text, const thk_tick_output *output) {
    text_add_value(text, thk_array(output->start.arguments, output->start.argument_count));
    text_add_value(text, output->claims);
    for (size_t i = 0; i < output->start.count; i++)
        text_add(text, " %llu", (unsigned long long)output->start.agent[i]);
    for (size_t i = 0; i < output->error_count; i++)
        text_add(text, " %llu: %s", (unsigned long long)output->errors[i].agent,
                 output->errors[i].message.as.text);
}

static void assert_same_outcome(const Fixture *a, const Fixture *b) {
    Text first = {0}, second = {0};
    add_outcome(&first, &a->output);
    add_outcome(&second, &b->output);
    assert_string_equal(text_of(&first), text_of(&second));
    text_free(&first);
    text_free(&second);
}

/* Changes every thing and agent with the chance 1 in `odds`, and removes a few. */
static Text random_request(uint64_t *random, unsigned odds) {
    Text text = {0};
    text_add(&text, "{'remove':[%u,%u],'update':[{'id':0}", 1 + random_below(random, THINGS),
             FIRST_AGENT + random_below(random, 4 * AGENTS));
    for (unsigned i = 0; i < THINGS + AGENTS; i++) {
        if (random_below(random, odds)) continue;
        text_add(&text, ",{'id':%u,%s,'side':%u,'hp':%u,'friend':%u,'pos':[%u,%u]}",
                 i < THINGS ? 1 + i : FIRST_AGENT + i - THINGS,
                 i < THINGS ? "'tags':'thing'" : "'tree':'t'", random_below(random, 3),
                 random_below(random, 9), 1 + random_below(random, THINGS + 20),
                 random_below(random, 20), random_below(random, 20));
    }
    text_add(&text, "],'globals':{'chosen':[1");
    for (unsigned i = 0; i < THINGS; i++)
        text_add(&text, ",%u", 1 + random_below(random, THINGS + 5));
    text_add(&text, "]}}");
    return text;
}

static Fixture open_with(const char *lists, const char *tree) {
    Text source = {0};
    text_add(&source,
             "tag thing  field side: int  field hp: int  field friend: entity\n"
             "global chosen: list<entity>  var n: int  var mine: entity  var more: entity\n"
             "event say(number: int)  event name(who: entity)  event names(all: list<entity>)\n"
             "%s\n%s",
             lists, tree);
    Fixture fixture = fixture_open(NULL, text_of(&source));
    text_free(&source);
    return fixture;
}

/* A slice is a new list for each agent, so nothing about it is shared. */
static const char shared_lists[] = "let things = thing  let picks = chosen",
                  own_lists[] = "let things = slice(thing, 0)  let picks = slice(chosen, 0)";

static void play_both(Fixture *a, Fixture *b, bool restores_second) {
    uint64_t random = 7;
    size_t commands = 0;
    for (unsigned tick = 0; tick < 40; tick++) {
        Text request = random_request(&random, tick ? 15 : 1);
        if (restores_second) fixture_save_and_restore(b);
        else if (tick == 20) fixture_save_and_restore(a);
        fixture_tick(a, "%s", text_of(&request));
        fixture_tick(b, "%s", text_of(&request));
        assert_same_outcome(a, b);
        commands += a->output.start.count + a->output.claims.count;
        text_free(&request);
    }
    assert_true(commands > 100);
    fixture_close(a);
    fixture_close(b);
}

static const char *const trees[] = {
    "tree t { names([e in things where e.side == side and e.hp > friend.hp]) }",
    "tree t { say(sum([e.hp for e in picks where e.side != side]))\n"
    "         say(max([e.hp for e in things where e.friend.side == side and e.hp > hp])) }",
    "tree t { for_each(range(0, 3), n) { say(count([e in things where e.hp == n + side])) } }",
    "tree t { say(count([e in things where count([f in picks where f.friend == e]) > side])) }",
    "tree t { say(sum([100 / (e.hp - 6 - side * 2) > 1 ? 1 : 0 for e in things])) }",
    "tree t { name(nearest([e in things where e.side == side and e.hp == 8 and e.pos.x > 12]))\n"
    "         name(nearest(picks))  names(near(picks, 3)) }",
    "tree t { say(friend in things ? 1 : 0)  say(index_of(picks, friend)) }",
    "tree t { claim_first(things, into: mine) { name(mine)  wait(0.1 * hp) } }",
    "tree t { claim_first(picks, into: mine, amount: 1 + side, of: hp) {\n"
    "  claim_first(things, into: more) { names([mine, more])  wait(0.2) } } }",
    "tree t { reactive_selector {\n"
    "  when(side == 0) { claim_first(picks, into: mine) { name(mine)  wait(9) } }\n"
    "  claim_first(picks, into: mine) { claim_first(picks, into: more) { name(more)  wait(0.3) } } "
    "} }"};

static void shared_lists_give_what_own_lists_give(void **state) {
    (void)state;
    for (size_t i = 0; i < LENGTH(trees); i++) {
        Fixture shared = open_with(shared_lists, trees[i]), own = open_with(own_lists, trees[i]);
        play_both(&shared, &own, false);
    }
}

/* A world that has just been restored searches all queues and blocks for a removed entity. */
static void removals_give_what_a_search_of_everything_gives(void **state) {
    (void)state;
    static const char tree[] =
        "shared jobs: queue<entity>  shared inbox: queue<entity>\n"
        "tree t { parallel {\n"
        "  force_success { claim(friend, amount: 1, of: 3) { wait(hp) } }\n"
        "  repeat { force_success { post(jobs, friend)  post(friend.inbox, random_item(thing))\n"
        "    say(count(jobs) * 1000 + count(friend.inbox)) }  wait(0.1) }\n"
        "  repeat { force_success { take(friend.inbox, into: mine) { name(mine)  wait(0.2)  "
        "check(hp "
        "> 3) } }\n"
        "    force_success { check(hp == 0)  clear(friend.inbox) }  wait(0.3) } } }";
    Fixture kept = open_with("", tree), restored = open_with("", tree);
    play_both(&kept, &restored, true);
}

/* The first agent evaluates the expression, and the second reuses its result. */
static void a_shared_result_costs_the_same_fuel(void **state) {
    (void)state;
    for (size_t i = 0; i < 7; i++) {
        Fixture fixture = open_with(shared_lists, trees[i]);
        uint64_t random = i;
        Text request = random_request(&random, 1);
        fixture_tick(&fixture, "%s", text_of(&request));
        text_clear(&request);
        for (unsigned k = 0; k < AGENTS; k++)
            text_add(&request, "%s%u", k ? "," : "", FIRST_AGENT + k);
        fixture_tick(&fixture, "{'update':[{'id':[%s],'side':2,'hp':1,'friend':9}]}",
                     text_of(&request));
        fixture_tick(&fixture, "{'update':[{'id':%d,'pos':[3,3]},{'id':%d,'pos':[3,3]}]}",
                     FIRST_AGENT, FIRST_AGENT + AGENTS - 1);
        const Fuel *fuel = &fixture.workspace->tick.fuel;
        assert_true(fuel_left(fuel, 0) < FUEL_PER_THINK - THINGS);
        assert_int_equal(fuel_left(fuel, 0), fuel_left(fuel, AGENTS - 1));
        text_free(&request);
        fixture_close(&fixture);
    }
}

static void many_keys_at_once_give_what_one_key_at_a_time_gives(void **state) {
    (void)state;
    static const char source[] =
        "field m: map<entity, string>  event all(keys_: list<entity>, texts: list<string>)\n"
        "tree t { all(keys(m), values(m)) }";
    Fixture batched = fixture_open(NULL, source), single = fixture_open(NULL, source);
    uint64_t random = 3;
    for (unsigned tick = 0; tick < 30; tick++) {
        Text head = {0}, keys = {0}, rows = {0};
        text_add(&head, "'remove':[%u],'update':[{'id':0,'tree':'t'}",
                 1 + random_below(&random, 400));
        for (unsigned i = 0; i < 60; i++)
            text_add(&head, ",{'id':%u}", 1 + random_below(&random, 400));
        for (unsigned i = 0; i < 300; i++) {
            const char *values[] = {"null", tick % 8 == 7 ? "null" : "'a'", "'b'", "5"};
            const char *value = values[random_below(&random, LENGTH(values))];
            /* With a leading zero, a key can come twice in one JSON object. */
            unsigned key = (tick * 50 + i % 250 * 7) % 400;
            const char *zero = i < 250 ? "" : "0";
            text_add(&keys, "%s'%s%u':%s", i ? "," : "", zero, key, value);
            text_add(&rows, ",{'id':0,'m':{'%u':%s}}", key, value);
        }
        fixture_tick(&batched, "{%s,{'id':0,'m':{%s}}]}", text_of(&head), text_of(&keys));
        fixture_tick(&single, "{%s%s]}", text_of(&head), text_of(&rows));
        assert_same_outcome(&batched, &single);
        assert_true(batched.output.start.arguments->count > 3);
        text_free(&head);
        text_free(&keys);
        text_free(&rows);
    }
    fixture_close(&batched);
    fixture_close(&single);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_lists_give_what_own_lists_give),
        cmocka_unit_test(removals_give_what_a_search_of_everything_gives),
        cmocka_unit_test(a_shared_result_costs_the_same_fuel),
        cmocka_unit_test(many_keys_at_once_give_what_one_key_at_a_time_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
