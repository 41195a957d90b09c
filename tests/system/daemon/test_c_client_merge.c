/* A merged backlog must leave a world as its ticks would have, one by one. */
#include <stdlib.h>
#include <test_support.h>
#include <thicket/wire/codec.h>

enum { IDS = 6, ROUNDS = 300, LONGEST_BACKLOG = 12 };

static const char brain[] =
    "enum Item { wood, stone }  tag red, blue\n"
    "field hp: int  field armed: bool  field tool: Item  field facing: vec  field foe: entity\n"
    "field bag: map<Item, int>  field seen: list<entity>  global night: bool\n"
    "global prices: map<Item, int>  shared jobs: queue<int>  var harm: int\n"
    "signal hit(amount: int)  action work\n"
    "tree hauler { claim(foe, amount: 1, of: hp) { work } }\n"
    "tree a { alongside { on(hit) { add(harm, amount) }  work } }\n"
    "tree b { alongside { on(hit) { add(harm, amount) }  work } }\n";

#define ROW(id, ...) MAP(thk_pair("id", thk_uint(id)), __VA_ARGS__)
#define TREE(name) thk_pair("tree", thk_string(name))
#define UPDATE(...) (&(thk_tick_input){.dt = 0.25, .update = ARRAY(__VA_ARGS__)})

static int start_with_worlds(void **state) {
    test_daemon *daemon = *state = test_daemon_start(NULL);
    test_create_world(daemon->client, "merged", brain);
    test_create_world(daemon->client, "plain", brain);
    return 0;
}

/* Until the client is polled, every tick but the first is a backlog. */
static void send_tick(thk_client *client, const thk_tick_input *input) {
    assert_int_equal(thk_client_send_tick(client, "merged", input, NULL, &(thk_error){0}), THK_OK);
}

typedef struct {
    size_t ticks, merged, failures, starts, cancels, rejected, largest_request;
} Tally;

static Tally collect(thk_client *client) {
    Tally tally = {0};
    for (thk_reply reply; thk_client_wait(client, -1, &reply); tally.ticks++) {
        tally.merged += reply.merged;
        tally.failures += reply.error.status != THK_OK;
        tally.starts += reply.tick.start.count;
        tally.cancels += reply.tick.cancel.count;
        tally.rejected += reply.tick.rejected_count;
        if (reply.request_bytes > tally.largest_request)
            tally.largest_request = reply.request_bytes;
    }
    return tally;
}

/* ---- Random games ---- */

typedef struct {
    unsigned seed;
    bool alive[IDS + 1];
    void *blocks[1024]; /* what the current tick's input points into */
    size_t block_count;
} Game;

static unsigned draw(Game *game, unsigned below) { return (unsigned)rand_r(&game->seed) % below; }

static void *keep(Game *game, const void *bytes, size_t size) {
    return game->blocks[game->block_count++] = memcpy(thk_wire_allocate(size + 1), bytes, size);
}

/* Makes a literal outlast its block. */
static thk_value kept(Game *game, thk_value value) {
    size_t size = value.kind == THK_MAP     ? sizeof(thk_entry)
                  : value.kind == THK_ARRAY ? sizeof(thk_value)
                                            : thk_element_size(value.element);
    value.as.packed = keep(game, value.as.packed, size * value.count);
    return value;
}

static thk_value living_id(Game *game) {
    unsigned id = 1 + draw(game, IDS);
    return game->alive[id] ? thk_uint(id) : thk_nil();
}

static thk_value stock(Game *game) {
    if (draw(game, 6) == 0) return thk_nil();
    thk_value amount = draw(game, 4) ? thk_uint(draw(game, 3)) : thk_nil();
    return kept(game, MAP(thk_pair(draw(game, 2) ? "wood" : "stone", amount)));
}

static thk_value posts(Game *game) {
    return draw(game, 4) ? kept(game, ARRAY(thk_uint(draw(game, 2)))) : thk_nil();
}

static thk_entry random_entry(Game *game) {
    thk_value point = kept(game, ARRAY(thk_uint(draw(game, 9)), thk_uint(draw(game, 9))));
    switch (draw(game, 10)) {
    case 0: return thk_pair("hp", thk_uint(draw(game, 100)));
    case 1: return thk_pair("armed", thk_bool(draw(game, 2)));
    case 2: return thk_pair("facing", point);
    case 3: return thk_pair("pos", point);
    case 4: return thk_pair("foe", living_id(game));
    case 5: return thk_pair("seen", kept(game, ARRAY(living_id(game), living_id(game))));
    case 6: return thk_pair("tags", thk_string(draw(game, 2) ? "red" : "blue"));
    case 7: return thk_pair("jobs", posts(game));
    default: return thk_pair("bag", stock(game));
    }
}

static thk_value random_columns(Game *game, uint32_t id) {
    uint8_t flag = (uint8_t)draw(game, 2);
    float vec[] = {(float)draw(game, 9), 1, 2};
    thk_entry columns[] = {thk_pair("armed", thk_packed(THK_U8, &flag, 1)),
                           thk_pair("tool", thk_packed(THK_U8, &flag, 1)),
                           thk_pair("facing", thk_packed(THK_F32, vec, 3)),
                           thk_pair("hp", thk_packed(THK_F32, vec, 1)),
                           thk_pair("bag", ARRAY(stock(game)))};
    thk_entry column = columns[draw(game, THK_LENGTH(columns))];
    column.value = kept(game, column.value);
    return kept(game, MAP(thk_pair("id", kept(game, thk_packed(THK_U32, &id, 1))), column));
}

static void add_stimuli(Game *game, thk_tick_input *input) {
    thk_value target = living_id(game), name = thk_string("hit");
    if (target.kind == THK_NIL) return;
    thk_entry args = thk_pair("args", kept(game, MAP(thk_pair("amount", thk_uint(draw(game, 9))))));
    thk_value signal = draw(game, 8) ? MAP(thk_pair("signal", name), args, thk_pair("to", target))
                                     : MAP(thk_pair("signal", name), args, thk_pair("at", target),
                                           thk_pair("radius", thk_uint(4)));
    input->signals = kept(game, ARRAY(kept(game, signal)));
    thk_value claim = MAP(thk_pair("entity", target), thk_pair("held", thk_bool(draw(game, 2))));
    input->claims = kept(game, ARRAY(kept(game, claim)));
}

static thk_tick_input random_tick(Game *game, bool full) {
    while (game->block_count > 0) free(game->blocks[--game->block_count]);
    thk_tick_input input = {.dt = 0.25 * draw(game, 3), .full = full};
    if (draw(game, 5) == 0) {
        unsigned id = 1 + draw(game, IDS);
        game->alive[id] = false;
        input.remove = kept(game, ARRAY(thk_uint(id)));
    }
    bool named[IDS + 1];
    for (uint32_t id = 1; id <= IDS; id++) {
        named[id] = full && game->alive[id] ? draw(game, 20) > 0 : draw(game, 3) == 0;
        game->alive[id] = named[id] || (game->alive[id] && !full);
    }
    thk_value updates[2 * IDS];
    size_t count = 0;
    for (uint32_t id = 1; id <= IDS; id++) {
        if (!named[id]) continue;
        updates[count++] = kept(game, ROW(id, TREE(draw(game, 5) ? "a" : "b"), random_entry(game)));
        if (draw(game, 2)) updates[count++] = random_columns(game, id);
    }
    input.update = kept(game, thk_array(updates, count));
    input.globals = kept(game, MAP(thk_pair("night", thk_bool(draw(game, 2))),
                                   thk_pair("prices", stock(game)), thk_pair("jobs", posts(game))));
    add_stimuli(game, &input);
    return input;
}

static void pack_entities(thk_client *client, const char *world, thk_buffer *out) {
    static const char *const keys[] = {"tree", "now",    "tags",    "fields",
                                       "vars", "shared", "globals", "claimed"};
    for (uint64_t id = 1; id <= IDS; id++) {
        thk_reply reply;
        thk_value params =
            MAP(thk_pair("world", thk_string(world)), thk_pair("agent", thk_uint(id)));
        thk_pack(out, thk_uint(thk_client_call(client, "agent.inspect", params, &reply)));
        for (size_t i = 0; i < THK_LENGTH(keys); i++) thk_pack(out, thk_get(reply.result, keys[i]));
    }
}

static void random_backlogs_leave_the_same_world(void **state) {
    thk_client *client = ((test_daemon *)*state)->client, *other = test_connect(*state);
    Game game = {.seed = 1};
    size_t ticks = 0, merged = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned left = 3 + draw(&game, LONGEST_BACKLOG); left > 0; left--) {
            thk_tick_input input = random_tick(&game, (round % 3 == 0) != (draw(&game, 20) == 0));
            assert_int_equal(test_tick(other, "plain", input).rejected_count, 0);
            send_tick(client, &input);
        }
        Tally tally = collect(client);
        assert_int_equal(tally.failures + tally.rejected, 0);
        ticks += tally.ticks;
        merged += tally.merged;
        thk_buffer got = {0}, expected = {0};
        pack_entities(client, "merged", &got);
        pack_entities(other, "plain", &expected);
        if (got.size != expected.size || memcmp(got.data, expected.data, got.size) != 0)
            fail_msg("the worlds differ after round %u", round);
        thk_buffer_free(&got);
        thk_buffer_free(&expected);
    }
    assert_true(merged > ticks / 3);
    while (game.block_count > 0) free(game.blocks[--game.block_count]);
    thk_client_close(other);
}

/* ---- Cases ---- */

static void a_long_backlog_of_columns_is_as_small_as_one_tick(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    uint64_t ids[1000];
    int32_t hp[THK_LENGTH(ids)];
    for (int32_t frame = 0; frame < 500; frame++) {
        for (size_t i = 0; i < THK_LENGTH(ids); i++) ids[i] = i, hp[i] = frame;
        send_tick(client, UPDATE(MAP(thk_pair("id", thk_packed(THK_U64, ids, THK_LENGTH(ids))),
                                     thk_pair("hp", thk_packed(THK_I32, hp, THK_LENGTH(hp))))));
    }
    Tally tally = collect(client);
    assert_true(tally.ticks == 500 && tally.merged == 498 && tally.failures == 0);
    assert_true(tally.largest_request < sizeof ids + sizeof hp + 200);
}

static void results_and_a_tree_that_is_changed_back_still_count(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    thk_tick_output first =
        test_tick(client, "merged", *UPDATE(ROW(1, TREE("a")), ROW(2, TREE("a"))));
    thk_tick_input answer = {.succeeded = ARRAY(thk_uint(first.start.ticket[0]))};
    send_tick(client, &(thk_tick_input){0});
    send_tick(client, &answer);
    send_tick(client, UPDATE(ROW(2, TREE("b"))));
    send_tick(client, UPDATE(ROW(2, TREE("a"))));
    Tally tally = collect(client);
    assert_true(tally.merged == 2 && tally.cancels == 1);
    assert_int_equal(tally.starts + test_tick(client, "merged", (thk_tick_input){0}).start.count,
                     2);
}

static void a_malformed_tick_fails_alone_and_a_resync_goes_alone(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    const thk_tick_input *odd[] = {&(thk_tick_input){.dt = -1},
                                   &(thk_tick_input){.remove = thk_uint(1)}, UPDATE(MAP(TREE("a"))),
                                   UPDATE(MAP(thk_pair("id", ARRAY(thk_uint(1))),
                                              thk_pair("hp", ARRAY(thk_nil(), thk_nil())))),
                                   &(thk_tick_input){.resync = true}};
    for (size_t i = 0; i < THK_LENGTH(odd); i++) {
        for (int frame = 0; frame < 6; frame++)
            send_tick(client, frame == 3 ? odd[i] : UPDATE(ROW(1, TREE("a"))));
        Tally tally = collect(client);
        assert_true(tally.ticks == 6 && tally.merged == 2 && tally.failures == !odd[i]->resync);
    }
}

static void a_claim_on_a_field_meets_the_value_of_its_own_tick(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    thk_tick_input claiming = {
        .update = ARRAY(ROW(1, thk_pair("hp", thk_uint(9)))),
        .claims = ARRAY(MAP(thk_pair("entity", thk_uint(1)), thk_pair("amount", thk_uint(4)),
                            thk_pair("of", thk_string("hp"))))};
    send_tick(client, &(thk_tick_input){0});
    send_tick(client, &claiming);
    send_tick(client, UPDATE(ROW(1, thk_pair("hp", thk_uint(2)))));
    Tally tally = collect(client);
    assert_true(tally.merged == 0 && tally.failures == 0 && tally.rejected == 0);
}

static void other_requests_keep_their_place_in_a_backlog(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    thk_entry world = thk_pair("world", thk_string("merged"));
    thk_error error;
    for (unsigned hp = 1; hp <= 6; hp++) {
        send_tick(client, UPDATE(ROW(1, thk_pair("hp", thk_uint(hp)))));
        if (hp == 3)
            thk_client_send(client, "agent.inspect", MAP(world, thk_pair("agent", thk_uint(1))),
                            client, &error);
    }
    thk_client_send(client, "world.drop", MAP(world), NULL, &error);
    thk_client_send(client, "brain.drop", MAP(thk_pair("name", world.value)), NULL, &error);
    uint64_t seen = 0;
    for (thk_reply reply; thk_client_wait(client, -1, &reply);) {
        assert_int_equal(reply.error.status, THK_OK);
        if (reply.tag) seen = thk_get(thk_get(reply.result, "fields"), "hp").as.uint;
    }
    assert_int_equal(seen, 3);
}

#define WITH_WORLDS(test)                                                                          \
    cmocka_unit_test_setup_teardown(test, start_with_worlds, test_daemon_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_WORLDS(random_backlogs_leave_the_same_world),
        WITH_WORLDS(a_long_backlog_of_columns_is_as_small_as_one_tick),
        WITH_WORLDS(results_and_a_tree_that_is_changed_back_still_count),
        WITH_WORLDS(a_malformed_tick_fails_alone_and_a_resync_goes_alone),
        WITH_WORLDS(a_claim_on_a_field_meets_the_value_of_its_own_tick),
        WITH_WORLDS(other_requests_keep_their_place_in_a_backlog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
