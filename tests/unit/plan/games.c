#include "games.h"

#include <inttypes.h>

enum { FIRST_THING = 100000, THINGS = 40, LAKES = 6, INSPECTED_AGENTS = 12 };

#define THINGS_SOURCE                                                                              \
    "tag oak, ox, lake  field size: int  field hp: int in 0..9  var x: int in 0..400  var y: int " \
    "in 0..400\n"                                                                                  \
    "action east { effect x += 1 }  action north { effect y += 1 }  action rest\n"

const GameRules game_rules[GAME_COUNT] = {
    {"villagers",
     THINGS_SOURCE
     "enum Item { bow, axe }  var wood: int in 0..9  var made: map<Item, int>  var warm: bool\n"
     "var tamed: bool  travel walk(to: vec) { around lake  cost 0.1 }\n"
     "role timber = each from [o in oak where o.hp > 2] among 3\n"
     "role beast = claimed from [o in ox where o.hp > 6] best beast.hp among 2 "
     "avoid_after_failure 1s\n"
     "action chop { at timber  effect wood += 1 }\n"
     "action burn { needs wood >= 2  effect wood -= 2, warm = true }\n"
     "action tame { at beast  needs beast.hp > 7  effect tamed = true }\n"
     "action craft(item: Item) { at beast  effect made[item] += 1  expands achieve(wood >= 2) }\n"
     "tree main { selector {\n"
     "  sequence { achieve(tamed)  rest  set(tamed, false) }\n"
     "  sequence { achieve(warm then made[axe] > 0)  clear(made)  set(warm, false)  set(wood, 0) "
     "}\n"
     "  rest } }",
     14, 70, 1},
    {"long searches",
     THINGS_SOURCE "travel walk(to: vec)  role rock = from [e in oak where e.hp > 0] among 2\n"
                   "var has_stone: bool  action lift { at rock  effect has_stone = true }\n"
                   "tree main { achieve(has_stone and x * y == size * size)  set(x, 0) }",
     12, 24, 45},
    {"rechecks and errors",
     THINGS_SOURCE "action jump { effect x += 2  cost 12 - size }\n"
                   "tree main { reactive_selector {\n"
                   "  achieve(x * y == size - 9 + 500 * (size % 2), budget: 400000)  rest } }",
     10, 30, 14},
    {"interrupted searches",
     THINGS_SOURCE "tree main { selector { timeout(0.15s) { achieve(size > 4 and x * y == (size > "
                   "5 ? 7919 : 400)) }  rest } }",
     6, 24, 8},
    {"crowd", THINGS_SOURCE "tree main { achieve(x * y == size * size)  set(x, 0)  set(y, 0) }",
     1600, 10, 4},
    {"looking ahead",
     THINGS_SOURCE "var done: bool  action pay { needs size > 4  effect x -= size }\n"
                   "action trade { effect done = true  expands { achieve(x >= size)  pay } }\n"
                   "action beg { effect done = true  cost 9 }\n"
                   "tree main { look_ahead { selector {\n"
                   "  sequence { rest  achieve(x * y == size * size)  check(x > y) }\n"
                   "  achieve(done and y * y == size)  achieve(done) } }\n"
                   "  clear(x)  clear(y)  clear(done) }",
     6, 16, 9}};

static void add_thing(Game *game, Text *rows, unsigned nth) {
    uint64_t *random = &game->random;
    unsigned hp = random_below(random, 10), x = random_below(random, 90);
    text_add(rows, ",{'id':%u,'tags':'%s','hp':%u,'pos':[%u,%u]}", FIRST_THING + nth,
             nth % 4 ? "oak" : "ox", hp, x, random_below(random, 40));
}

static void add_agent(Game *game, Text *rows, unsigned id) {
    unsigned size = 1 + random_below(&game->random, (unsigned)game->rules->largest_size);
    text_add(rows, ",{'id':%u,'tree':'main','size':%u,'pos':[%u,0]}", id, size,
             random_below(&game->random, 90));
}

static void add_everything(Game *game, Text *rows) {
    for (unsigned i = 0; i < THINGS; i++) add_thing(game, rows, i);
    for (int i = 0; i < LAKES; i++)
        text_add(rows, ",{'id':%d,'tags':'lake','boundary':[[%d,5],[%d,4],[%d,20],[%d,21]]}",
                 2 * FIRST_THING + i, 15 * i, 15 * i + 9, 15 * i + 8, 15 * i + 1);
    /* The order of the agents in memory is not the order of the ids, until the world is restored.
     */
    for (int id = game->rules->agents; id > 0; id--) add_agent(game, rows, (unsigned)id);
}

static const char *after_comma(const Text *list) { return text_of(list) + (list->size > 0); }

Game game_open(const GameRules *rules, uint64_t seed) {
    return (Game){rules, fixture_open(NULL, rules->source), seed};
}

void game_close(Game *game) {
    fixture_close(&game->fixture);
    text_free(&game->succeeded);
    text_free(&game->failed);
}

void game_tick(Game *game) {
    Text rows = {0};
    if (!game->tick++) add_everything(game, &rows);
    add_thing(game, &rows, random_below(&game->random, THINGS));
    add_agent(game, &rows, 1 + random_below(&game->random, (unsigned)game->rules->agents));
    fixture_tick(&game->fixture, "{'succeeded':[%s],'failed':[%s],'remove':[%u],'update':[%s]}",
                 after_comma(&game->succeeded), after_comma(&game->failed),
                 FIRST_THING + random_below(&game->random, THINGS), after_comma(&rows));
    text_free(&rows);
    text_clear(&game->succeeded);
    text_clear(&game->failed);
    const thk_starts *starts = &game->fixture.output.start;
    game->starts += starts->count;
    for (size_t i = 0; i < starts->count; i++) {
        unsigned luck = random_below(&game->random, 40);
        if (luck)
            text_add(luck < 3 ? &game->failed : &game->succeeded, ",%" PRIu64, starts->ticket[i]);
    }
}

void game_idle(Game *game) { fixture_tick(&game->fixture, "{}"); }

uint64_t game_hash(Game *game) {
    const thk_tick_output *output = &game->fixture.output;
    Text text = {0};
    for (size_t i = 0; i < output->start.count; i++)
        text_add(&text, "+%" PRIu64 " %" PRIu64 " %u", output->start.agent[i],
                 output->start.ticket[i], output->start.action[i]);
    for (size_t i = 0; i < output->start.argument_count; i++)
        text_add_value(&text, output->start.arguments[i]);
    for (size_t i = 0; i < output->cancel.count; i++)
        text_add(&text, "-%" PRIu64, output->cancel.ticket[i]);
    for (size_t i = 0; i < output->error_count; i++)
        text_add_value(&text, output->errors[i].message);
    for (int id = 1; id <= INSPECTED_AGENTS && id <= game->rules->agents; id++)
        text_add_value(&text, fixture_inspect(&game->fixture, (uint64_t)id));
    uint64_t hash = 0;
    for (size_t i = 0; i < text.size; i++) {
        hash += (uint8_t)text.bytes[i];
        hash = random_next(&hash);
    }
    text_free(&text);
    return hash;
}
