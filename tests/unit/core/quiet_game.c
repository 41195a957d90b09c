/* The game that quiet_game.h describes. */
#include "quiet_game.h"

#include "random_tree.h"
#include "same_worlds.h"

#include <string.h>

static const char declarations[] =
    "tag rare  field friends: list<entity>  field grudge: map<entity, int>\n"
    "global night: bool  global boss: entity  global roster: list<entity>\n"
    "global danger: heatmap\n"
    "global prices: map<entity, int>  var spotted: list<entity>\n";

static const char *const conditions[] = {
    "night",
    "boss.hp > 4",
    "boss == none",
    "foe is rare",
    "foe.foe.a",
    "foe == none",
    "pick.b",
    "count(rare) % 2 == 0",
    "count(foe.tags) > 1",
    "claimed(foe)",
    "claimed(self)",
    "unclaimed(foe.hp) > 3",
    "distance(foe) < 6",
    "nearest(rare).a",
    "distance(nearest(thing)) < 2",
    "nearest(thing, from: foe).b",
    "nearest([e in thing where e.a != night]).b",
    "nearest([e in rare where e.hp > hp]).a",
    "nearest([e in thing where e.foe.a]).b",
    "count(near(thing, 3)) % 2 == 0",
    "count(near(rare, hp)) > 0",
    "count(near(rare, 5, from: foe)) > 0",
    "count([e in near(thing, 3) where e.a]) > 0",
    "near(thing, 4)[0].a",
    "count([e in thing where e.a == night]) % 2 == 0",
    "sum([e.foe.hp for e in thing]) % 2 == 0",
    "count([e in roster where e.a]) % 2 == 0",
    "count([e in friends where e.a]) > 0",
    "count(near(friends, 6)) > 0",
    "count(grudge) % 2 == 0",
    "count(threat) > 0",
    "prices[foe] > 2",
    "count(spotted) % 2 == 0",
    "count(jobs) > 0",
    "foe.total % 2 == 0",
    "any(e in thing where e.hp > hp + 7)",
    "all(e in near(thing, 4) where e.a)",
    "best(e in near(thing, 5) by e.hp).a",
    "best(e in thing where e.b by -distance(e, foe)).a",
    "best(e in rare by -distance(e)).b",
    "sorted(e in roster by e.hp)[1].a",
    "can_see(self, foe, around: thing)",
    "any(p in ring(pos, 3, 13) where not can_see(p, vec(8, 8), around: thing))",
    "sample(danger, best(p in grid(pos, 2, 2) by sin(p.x * hp))) > 4",
    "floor(now) % 2 == 0"};

static const char *const leaves[] = {
    "set(spotted, near(rare, 6))", "set(threat[foe], hp)",     "clear(threat[foe])", "clear(n)",
    "cooldown(0) { fail }",        "every(0) { fail }",        "set(pick, boss)",    "idle",
    "set(n, m)  set(m, hp)",       "send(hit(1), within: 0.5)"};

#define ANY_OF(random, choices) (choices)[random_below(random, LENGTH(choices))]

static bool skip_word(const char **at, const char *word) {
    bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

Text quiet_game_brain(uint64_t seed) {
    static const char *const replaced[] = {"(b)",         "(not a)",      "(a or b)",
                                           "(hp > 1)",    "(9 / hp > 2)", "(hp * 1.5 - n > 0)",
                                           "(n % 2 == 0)"};
    Text plain = random_brain(seed, seed % 2), text = {0};
    text_add(&text, "%s", declarations);
    for (const char *at = plain.bytes; *at;) {
        bool is_condition = false;
        for (size_t i = 0; i < LENGTH(replaced) && !is_condition; i++)
            is_condition = skip_word(&at, replaced[i]);
        if (is_condition) text_add(&text, "(%s)", ANY_OF(&seed, conditions));
        else if (skip_word(&at, "say(n)\n") || skip_word(&at, "add(n, 1)\n"))
            text_add(&text, "sequence { %s }\n", ANY_OF(&seed, leaves));
        else text_add(&text, "%c", *at++);
    }
    /* In these trees, each change of a condition or a status shows in the reply. */
    for (int tree = 0; tree < 4; tree++)
        text_add(&text,
                 "tree probe%d { reactive_selector { when(%s) { walk }  sequence { %s  fail }  "
                 "when(%s) { run }  go(1) } }\n",
                 tree, ANY_OF(&seed, conditions), ANY_OF(&seed, leaves), ANY_OF(&seed, conditions));
    text_free(&plain);
    return text;
}

QuietGame quiet_game_open(uint64_t seed, const char *source, unsigned agents, unsigned things) {
    return (QuietGame){
        seed, agents, things, 3, {fixture_open(NULL, source), fixture_open(NULL, source)}};
}

void quiet_game_close(QuietGame *game) {
    assert_same_image(&game->worlds[0], &game->worlds[1]);
    for (size_t i = 0; i < LENGTH(game->worlds); i++) fixture_close(&game->worlds[i]);
}

/* ---- The parts of a request, as JSON. Each item ends with a comma. ---- */

enum { SUCCEEDED, FAILED, REMOVE, UPDATE, SIGNALS, CLAIMS, GLOBALS, PART_COUNT };

static unsigned below(QuietGame *game, unsigned bound) {
    return random_below(&game->random, bound);
}

static unsigned any_entity(QuietGame *game) {
    return below(game, 4) ? 1 + game->agents + below(game, game->things)
                          : 1 + below(game, game->agents);
}

static void add_entities(QuietGame *game, Text *text, unsigned count) {
    text_add(text, "[");
    for (unsigned i = 0; i < count; i++) text_add(text, "%s%u", i ? "," : "", any_entity(game));
    text_add(text, "]");
}

static void add_point(QuietGame *game, Text *text) {
    unsigned x = below(game, 24), y = below(game, 24);
    text_add(text, "[%u,%u]", x, y);
}

static void add_tree(QuietGame *game, Text *row) {
    static const char *const trees[] = {"main",   "main",   "main",   "other",
                                        "probe0", "probe1", "probe2", "probe3"};
    text_add(row, ",'tree':'%s'", ANY_OF(&game->random, trees));
}

static void add_value(QuietGame *game, Text *row, unsigned kind) {
    static const char *const truths[] = {"false", "true"};
    static const char *const tags[] = {"['thing']", "['thing']", "['thing','rare']", "[]"};
    unsigned number = below(game, 10);
    switch (kind) {
    case 0: text_add(row, ",'a':%s", truths[number % 2]); break;
    case 1: text_add(row, ",'b':%s", truths[number % 2]); break;
    case 2: text_add(row, ",'hp':%u", number); break;
    case 3: text_add(row, ",'foe':%u", any_entity(game)); break;
    case 4: text_add(row, ",'pos':"), add_point(game, row); break;
    case 5: text_add(row, ",'friends':"), add_entities(game, row, number ? number % 3 : 20); break;
    case 6: text_add(row, ",'tags':%s", ANY_OF(&game->random, tags)); break;
    case 7: text_add(row, ",'n':%u", number % 2); break;
    case 8: text_add(row, ",'think':%g", number % 4 * 0.25); break;
    case 9: text_add(row, ",'jobs':[%u]", number); break;
    case 10: text_add(row, ",'ranges':{'wood':[0,%u]}", 1 + number % 3); break;
    case 11:
        text_add(row, ",'grudge':{'%u':%s}", 1 + game->agents + number,
                 below(game, 2) ? "1" : "null");
        break;
    default: add_tree(game, row); break;
    }
}

static void add_whole_entity(QuietGame *game, Text *rows, unsigned id) {
    bool is_thing = id > game->agents;
    text_add(rows, "{'id':%u", id);
    if (!is_thing) add_tree(game, rows);
    for (unsigned kind = 0; kind < (is_thing ? 7U : 6U); kind++) add_value(game, rows, kind);
    text_add(rows, "},");
}

static void add_global(QuietGame *game, Text *globals) {
    switch (below(game, 8)) {
    case 6:
        text_add(globals, "'danger':{'cell':8,'size':[3,3],'values':%u}", below(game, 10));
        break;
    case 7:
        text_add(globals, "'danger':{'at':[%u,0],'size':[1,2],'values':[9,0]}", below(game, 3));
        break;
    case 0: text_add(globals, "'boss':%u", any_entity(game)); break;
    case 1:
        text_add(globals, "'roster':"), add_entities(game, globals, below(game, 2) ? 3 : 70);
        break;
    case 2: text_add(globals, "'jobs':[1]"); break;
    case 3: text_add(globals, "'prices':{'%u':5}", any_entity(game)); break;
    default: text_add(globals, "'night':%s", below(game, 2) ? "true" : "false"); break;
    }
    text_add(globals, ",");
}

static void add_event(QuietGame *game, Text *parts) {
    unsigned id = below(game, 2) ? any_entity(game) : 1 + below(game, game->agents),
             other = any_entity(game), number = below(game, 10);
    switch (below(game, 14)) {
    case 0: text_add(&parts[REMOVE], "%u,", id); break;
    case 1: add_whole_entity(game, &parts[UPDATE], id); break;
    case 2: text_add(&parts[SIGNALS], "{'signal':'hit','to':%u},", id); break;
    case 3:
        text_add(&parts[CLAIMS], "{'entity':%u,'held':%s},", id, number % 2 ? "true" : "false");
        break;
    case 4:
        if (!parts[GLOBALS].size) add_global(game, &parts[GLOBALS]);
        break;
    case 5: text_add(&parts[UPDATE], "{'id':[%u,%u],'hp':[%u,3]},", id, other, number); break;
    case 6:
        text_add(&parts[UPDATE], "{'id':[%u,%u]", id, other);
        add_value(game, &parts[UPDATE], number % 4);
        text_add(&parts[UPDATE], "},");
        break;
    case 7:
        if (number < 2)
            text_add(&parts[UPDATE], "{'id':%u,'boundary':%s},", id,
                     number ? "[[3,3],[9,4],[5,11]]" : "null");
        break;
    default:
        text_add(&parts[UPDATE], "{'id':%u", id);
        add_value(game, &parts[UPDATE], number < 3 ? 4 : below(game, 13));
        text_add(&parts[UPDATE], "},");
    }
}

/* Results are for any tickets of late, so some of them have closed already. */
static void add_results(QuietGame *game, Text *parts) {
    for (unsigned left = below(game, 2 * game->events); left && game->last_ticket; left--) {
        uint64_t recent = below(game, 2) && game->last_ticket > 9 ? 9 : game->last_ticket;
        text_add(&parts[below(game, 4) ? SUCCEEDED : FAILED], "%u,",
                 (unsigned)game->last_ticket - below(game, (unsigned)recent));
    }
}

void quiet_game_tick(QuietGame *game) {
    static const char *const names[] = {"succeeded", "failed", "remove", "update",
                                        "signals",   "claims", "globals"};
    static const double steps[] = {0.1, 0.1, 0.1, 0.05, 0.03, 0, 0, 0.7};
    Text parts[PART_COUNT] = {0}, request = {0};
    for (unsigned id = 1; !game->has_begun && id <= game->agents + game->things; id++)
        add_whole_entity(game, &parts[UPDATE], id);
    game->has_begun = true;
    for (unsigned left = below(game, game->events + 1); left; left--) add_event(game, parts);
    add_results(game, parts);
    text_add(&request, "{'dt':%g", ANY_OF(&game->random, steps));
    if (below(game, 200) == 0) text_add(&request, ",'resync':true");
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (parts[i].size)
            text_add(&request, i == GLOBALS ? ",'%s':{%.*s}" : ",'%s':[%.*s]", names[i],
                     (int)parts[i].size - 1, parts[i].bytes);
        text_free(&parts[i]);
    }
    for (size_t i = 0; i < LENGTH(game->worlds); i++)
        fixture_tick(&game->worlds[i], "%s}", request.bytes);
    text_free(&request);
    assert_same_tick(&game->worlds[0], &game->worlds[1]);
    game->last_ticket = thk_world_get_stats(game->worlds[0].world).last_ticket;
    if (below(game, 16) == 0) assert_same_image(&game->worlds[0], &game->worlds[1]);
}
