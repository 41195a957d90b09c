/* A world has one writer, and a game that has lost track of its world is stopped. */
#include <poll.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>

#include "holder_fixture.h"

/* ---- One writer ---- */

static void check_replaced(Fixture *fixture, bool is_during_outage) {
    Game *game = &fixture->games[0];
    game_play(game, fixture->client, 2);
    thk_client *successor = fixture_connect_directly(fixture, true);
    thk_client_set_last_ticket(successor, "w", 1000);
    assert_true(test_tick(successor, "w", (thk_tick_input){.resync = true}).start.ticket[0] > 1000);
    fixture->relay.cut_in = is_during_outage;
    assert_int_equal(game_try_frame(game, fixture->client), THK_REPLACED);

    fixture->relay.ticks = 0;
    thk_reply reply;
    assert_int_equal(game_try_frame(game, fixture->client), THK_REPLACED);
    thk_client_tick(fixture->client, "w", &(thk_tick_input){.resync = true}, &reply);
    assert_int_equal(reply.error.status, THK_REPLACED);
    assert_int_equal(fixture->relay.ticks, 0);
    fixture_reconnect(fixture, fixture_client_def(fixture));
    test_tick(successor, "w", (thk_tick_input){.dt = 1});
    thk_client_close(successor);
}

static void a_replaced_game_is_refused_for_good(void **state) { check_replaced(*state, false); }

static void a_game_that_is_replaced_during_an_outage_is_refused(void **state) {
    check_replaced(*state, true);
}

static void a_waiting_client_stops_at_a_gap_and_gets_no_ticket_twice(void **state) {
    Fixture *fixture = *state;
    thk_client_def def = fixture_client_def(fixture);
    def.attach = false;
    fixture_reconnect(fixture, def);
    Game *game = fixture_lose_ticks(fixture, 1, 3);
    assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 4);
    for (int i = 0; i < 3; i++)
        assert_int_equal(game_try_frame(game, fixture->client), THK_SEQUENCE);
    assert_int_equal(fixture->relay.ticks, 1);
    thk_tick_output output = test_tick(fixture->client, "w", (thk_tick_input){.resync = true});
    assert_true(output.start.ticket[0] > game->highest_ticket);
    assert_int_equal(fixture->relay.attaches, 0);
}

static void a_refused_tick_wakes_the_descriptor(void **state) {
    Fixture *fixture = *state;
    Game *game = &fixture->games[0];
    thk_client_set_seq(fixture->client, "w", 9);
    assert_int_equal(game_try_frame(game, fixture->client), THK_SEQUENCE);
    struct pollfd readable = {thk_client_fd(fixture->client), POLLIN, 0};
    game_send(game, fixture->client);
    assert_int_equal(poll(&readable, 1, PATIENCE_MS), 1);
    assert_int_equal(next_reply(fixture->client).error.status, THK_SEQUENCE);
    assert_false(thk_client_poll(fixture->client, &(thk_reply){0}));
    assert_int_equal(poll(&readable, 1, 0), 0);
}

static void a_failed_tick_uses_no_number(void **state) {
    Fixture *fixture = *state;
    game_play(&fixture->games[0], fixture->client, 1);
    fixture->relay.refused_seq = 2;
    fixture->relay.refusals = 1;
    thk_reply reply;
    assert_int_equal(thk_client_tick(fixture->client, "w", &(thk_tick_input){0}, &reply),
                     THK_STORAGE);
    game_play(&fixture->games[0], fixture->client, 1);
    assert_int_equal(fixture->relay.attaches, 1);
}

static void a_tool_does_not_attach(void **state) {
    Fixture *fixture = *state;
    test_call(fixture->client, "world.tick",
              MAP(thk_pair("world", thk_string("w")), thk_pair("dt", thk_uint(1))));
    assert_int_equal(fixture->relay.attaches, 0);
}

/* ---- Worlds that are made anew ---- */

static thk_value save_world(thk_client *client, const char *world) {
    thk_value name = thk_string(world);
    return thk_get(test_call(client, "world.save", MAP(thk_pair("world", name))), "image");
}

static void a_new_world_of_the_same_name_starts_afresh(void **state) {
    Fixture *fixture = *state;
    Game *game = &fixture->games[0];
    game_play(game, fixture->client, 3);
    thk_client_set_seq(fixture->client, "w", 9);
    assert_int_equal(game_try_frame(game, fixture->client), THK_SEQUENCE);
    assert_int_equal(thk_client_drop_world(fixture->client, "w", &(thk_reply){0}), THK_OK);
    assert_int_equal(thk_client_last_ticket(fixture->client, "w"), 0);
    test_create_world(fixture->client, "w", worker_brain);
    *game = (Game){.world = "w"};
    game_play(fixture_lose_ticks(fixture, 1, 2), fixture->client, 1);
    game_check_world(game, fixture->client);
}

static void a_world_that_another_client_restored_is_held_again_after_a_resync(void **state) {
    Fixture *fixture = *state;
    thk_client *tool = fixture_connect_directly(fixture, false);
    for (int notices_the_drop = 0; notices_the_drop < 2; notices_the_drop++) {
        Game *game = &fixture->games[notices_the_drop];
        game_play(game, fixture->client, 1);
        thk_buffer image = {0};
        thk_value saved = save_world(tool, game->world);
        thk_buffer_append(&image, saved.as.text, saved.count);
        game_play(game, fixture->client, 2);
        thk_reply reply;
        assert_int_equal(thk_client_drop_world(tool, game->world, &reply), THK_OK);
        if (notices_the_drop)
            assert_int_equal(game_try_frame(game, fixture->client), THK_NOT_FOUND);
        thk_client_restore_world(tool, game->world, NULL, image.data, image.size, &reply);
        thk_buffer_free(&image);
        assert_int_equal(reply.error.status, THK_OK);
        assert_int_equal(game_try_frame(game, fixture->client), THK_SEQUENCE);
        thk_tick_output output =
            test_tick(fixture->client, game->world, (thk_tick_input){.resync = true});
        assert_true(output.start.ticket[0] > game->highest_ticket);
    }
    thk_client_close(tool);
    fixture_mark_disk(fixture);
    for (int i = 0; i < 2; i++)
        test_tick(fixture->client, fixture->games[i].world, (thk_tick_input){.dt = 1});
    fixture_cut_power(fixture);
    for (int i = 0; i < 2; i++)
        test_tick(fixture->client, fixture->games[i].world, (thk_tick_input){.dt = 1});
}

static void an_image_in_parts_is_sent_again_after_a_lost_connection(void **state) {
    Fixture *fixture = *state;
    static uint32_t ids[5000];
    for (uint32_t i = 0; i < THK_LENGTH(ids); i++) ids[i] = i;
    thk_value column = thk_packed(THK_U32, ids, THK_LENGTH(ids));
    test_tick(fixture->client, "w", (thk_tick_input){.update = ARRAY(MAP(thk_pair("id", column)))});
    thk_value image = save_world(fixture->client, "w");
    assert_true(image.count > 3 * 2000);

    test_daemon *small = test_daemon_start(FLAGS("--max-message-bytes=2000"));
    MessageRelay relay = {.cut_in = 6}; /* the reply to the second part */
    relay.daemon_port = (int)strtol(strchr(small->process.address, ':') + 1, NULL, 10);
    relay_start(&relay);
    thk_client_def def = test_client_def(small);
    def.address = relay.address.text;
    thk_client *client = thk_client_open(&def, &(thk_error){0});
    thk_reply reply;
    assert_int_equal(
        thk_client_restore_world(client, "x", NULL, image.as.text, image.count, &reply), THK_OK);
    assert_true(reply.resent && thk_get(reply.result, "entities").as.uint == THK_LENGTH(ids));
    /* This image lies in the client's own memory, which the parts' replies overwrite. */
    image = save_world(client, "x");
    assert_int_equal(
        thk_client_restore_world(client, "y", NULL, image.as.text, image.count, &reply), THK_OK);
    thk_client_close(client);
    relay_stop(&relay);
    test_daemon_stop(small);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_replaced_game_is_refused_for_good),
        WITH_FIXTURE(a_game_that_is_replaced_during_an_outage_is_refused),
        WITH_FIXTURE(a_waiting_client_stops_at_a_gap_and_gets_no_ticket_twice),
        WITH_FIXTURE(a_refused_tick_wakes_the_descriptor),
        WITH_FIXTURE(a_failed_tick_uses_no_number),
        WITH_FIXTURE(a_tool_does_not_attach),
        WITH_FIXTURE(a_new_world_of_the_same_name_starts_afresh),
        WITH_FIXTURE(a_world_that_another_client_restored_is_held_again_after_a_resync),
        WITH_FIXTURE(an_image_in_parts_is_sent_again_after_a_lost_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
