/* The C client as a holder: power cuts, resends, and closing. */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "holder_fixture.h"

/* ---- Resending ---- */

static void lost_ticks_are_resent_and_their_replies_are_not_given_again(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 3, 100);
    assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 0);
    game_play(game, fixture->client, 1);
    assert_int_equal(fixture->relay.ticks, 101);
    assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 3);
    game_check_world(game, fixture->client);
}

static void an_idle_game_resends_as_it_polls(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 5);
    fixture->relay.withholds_durable = false;
    while (thk_client_durable_seq(fixture->client, "w") < 6) {
        struct pollfd readable = {thk_client_fd(fixture->client), POLLIN, 0};
        assert_int_equal(poll(&readable, 1, PATIENCE_MS), 1);
        assert_false(thk_client_poll(fixture->client, &(thk_reply){0}));
    }
    thk_client *other = fixture_connect_directly(fixture, false);
    game_check_world(game, other);
    thk_client_close(other);
}

static void the_connection_may_break_at_any_message_of_a_recovery(void **state) {
    Fixture *fixture = *state;
    /* An attach, three resent ticks and a new one are ten messages. */
    for (int message = 1; message <= 10; message++) {
        Game *game = fixture_lose_ticks(fixture, 1, 3);
        fixture->relay.cut_in = message;
        game_play(game, fixture->client, 1);
        assert_int_equal(fixture->relay.cuts, message);
        game_check_world(game, fixture->client);
    }
}

static void a_refused_resend_is_tried_again(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 6);
    fixture->relay.refused_seq = 4;
    fixture->relay.refusals = 2;
    game_play(game, fixture->client, 1);
    assert_int_equal(fixture->relay.refusals, 0);
    assert_non_null(strstr(fixture->last_log_line, "the disk is full; trying again"));
    game_check_world(game, fixture->client);
}

static void a_refused_attach_fails_the_waiting_request_and_loses_nothing(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 6);
    fixture->relay.refusals = 1;
    assert_int_equal(thk_client_flush(fixture->client, "w", &(thk_reply){0}), THK_STORAGE);
    game_play(game, fixture->client, 1);
    game_check_world(game, fixture->client);
}

static void several_worlds_and_their_merged_backlogs_are_resent(void **state) {
    Fixture *fixture = *state;
    for (int i = 0; i < WORLDS; i++) game_play(&fixture->games[i], fixture->client, 1);
    fixture_mark_disk(fixture);
    for (int frame = 0; frame < 5 * WORLDS; frame++)
        game_send(&fixture->games[frame % WORLDS], fixture->client);
    games_settle(fixture->client);
    fixture_cut_power(fixture);
    for (int frame = 0; frame < 5 * WORLDS; frame++)
        game_send(&fixture->games[frame % WORLDS], fixture->client);
    games_settle(fixture->client);
    for (int i = 0; i < WORLDS; i++) {
        assert_int_equal(fixture->games[i].ticks, 5);
        game_check_world(&fixture->games[i], fixture->client);
    }
}

static void a_plain_call_of_a_tick_is_kept_too(void **state) {
    Fixture *fixture = *state;
    Game *game = &fixture->games[0];
    game_play(game, fixture->client, 1);
    fixture_mark_disk(fixture);
    test_call(fixture->client, "world.tick",
              MAP(thk_pair("world", thk_string("w")), thk_pair("seq", thk_uint(++game->ticks)),
                  thk_pair("dt", thk_uint(0))));
    fixture_cut_power(fixture);
    game_play(game, fixture->client, 1);
    game_check_world(game, fixture->client);
}

static void reloads_wait_for_the_resends(void **state) {
    static const char reshaped[] = "field hp: int  var done: int  action rest tree worker { rest }";
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 40);
    thk_client *other = fixture_connect_directly(fixture, false);
    thk_reply reply;
    assert_int_equal(thk_client_load_brain(other, "w", reshaped, &reply), THK_IN_USE);
    thk_client_close(other);
    assert_int_equal(thk_client_load_brain(fixture->client, "w", reshaped, &reply), THK_OK);
    game_check_world(game, fixture->client);
    assert_int_equal(test_tick(fixture->client, "w", (thk_tick_input){0}).cancel.count, WORKERS);
}

static void a_resync_whose_request_or_reply_is_lost_runs_once(void **state) {
    Fixture *fixture = *state;
    game_play(&fixture->games[0], fixture->client, 2);
    for (uint64_t message = 1; message <= 2; message++) {
        uint64_t ticket = thk_client_last_ticket(fixture->client, "w");
        fixture->relay.cut_in = (int)message;
        thk_tick_output output = test_tick(fixture->client, "w", (thk_tick_input){.resync = true});
        assert_int_equal(output.start.ticket[0], ticket + 1);
        assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 1 + 2 * message);
        /* The next attach checks the chain that began at the resync. */
        fixture->relay.cut_in = 2;
        test_tick(fixture->client, "w", (thk_tick_input){.dt = 1});
    }
    assert_int_equal(fixture->relay.cuts, 4);
}

/* ---- Diverging ---- */

/* The world is refused until a resync, which gives only new tickets, and is then held again. */
static void check_diverged(Fixture *fixture, Game *game, const char *cause) {
    game_send(game, fixture->client);
    game_send(game, fixture->client);
    for (int i = 0; i < 2; i++) {
        thk_reply reply = next_reply(fixture->client);
        assert_int_equal(reply.error.status, THK_DIVERGED);
        assert_non_null(strstr(reply.error.message, cause));
        assert_non_null(strstr(reply.error.message, "resync"));
    }
    assert_int_equal(thk_client_flush(fixture->client, "w", &(thk_reply){0}), THK_DIVERGED);
    game_play(&fixture->games[1], fixture->client, 1);
    thk_tick_output output = test_tick(fixture->client, "w", (thk_tick_input){.resync = true});
    assert_int_equal(output.start.count, WORKERS);
    assert_true(output.start.ticket[0] > game->highest_ticket);
    fixture_mark_disk(fixture);
    test_tick(fixture->client, "w", (thk_tick_input){.dt = 1});
    fixture_cut_power(fixture);
    test_tick(fixture->client, "w", (thk_tick_input){.dt = 1});
}

static void another_reply_to_a_resent_tick_is_diverged(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 6);
    fixture->relay.garbled_seq = 4;
    check_diverged(fixture, game, "another reply to tick 4");
}

static void another_chain_is_diverged(void **state) {
    Fixture *fixture = *state;
    fixture->relay.garbled_seq = 2;
    game_play(&fixture->games[0], fixture->client, 3);
    fixture->relay.cut_in = 1;
    check_diverged(fixture, &fixture->games[0], "not the game's at tick 3");
}

static void another_chain_after_a_lost_reply_is_diverged(void **state) {
    Fixture *fixture = *state;
    fixture->relay.garbled_seq = 2;
    game_play(&fixture->games[0], fixture->client, 3);
    fixture->relay.cut_in = 2;
    check_diverged(fixture, &fixture->games[0], "not the game's at tick 4");
}

static void losing_what_was_durable_is_diverged(void **state) {
    Fixture *fixture = *state;
    Game *game = &fixture->games[0];
    game_play(game, fixture->client, 1);
    fixture_mark_disk(fixture);
    game_play(game, fixture->client, 4);
    assert_int_equal(thk_client_flush(fixture->client, "w", &(thk_reply){0}), THK_OK);
    fixture_cut_power(fixture);
    check_diverged(fixture, game, "back at tick 1");
}

static void a_resync_does_not_hide_that_ticks_were_lost(void **state) {
    Fixture *fixture = *state;
    fixture_lose_ticks(fixture, 1, 3);
    fixture->relay.garbled_seq = 2;
    const thk_tick_input resync = {.resync = true};
    assert_int_equal(thk_client_tick(fixture->client, "w", &resync, &(thk_reply){0}), THK_DIVERGED);
    test_tick(fixture->client, "w", resync);
}

/* ---- Durability and closing ---- */

static void a_flush_covers_the_ticks_before_it(void **state) {
    Fixture *fixture = *state;
    for (int i = 0; i < 3; i++) game_send(&fixture->games[0], fixture->client);
    assert_int_equal(thk_client_send_flush(fixture->client, "w", fixture, &(thk_error){0}), THK_OK);
    for (int i = 0; i < 3; i++) assert_ptr_equal(next_reply(fixture->client).tag, fixture->games);
    assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 0);
    thk_reply reply = next_reply(fixture->client);
    assert_true(reply.tag == fixture && reply.error.status == THK_OK);
    assert_int_equal(thk_client_durable_seq(fixture->client, "w"), 2);
}

static void closing_resends_and_detaches(void **state) {
    Fixture *fixture = *state;
    Game *game = fixture_lose_ticks(fixture, 1, 5);
    fixture_reconnect(fixture, fixture_client_def(fixture));
    fixture_kill_daemon(fixture);
    fixture_start_daemon(fixture);
    game_check_world(game, fixture->client);
    /* A world that still had a holder would refuse this. */
    test_call(fixture->client, "world.tick",
              MAP(thk_pair("world", thk_string("w")), thk_pair("dt", thk_uint(1))));
}

static void closing_gives_up_on_a_daemon_that_is_gone_or_frozen(void **state) {
    Fixture *fixture = *state;
    thk_client_def def = fixture_client_def(fixture);
    def.timeout_ms = -1;
    fixture_reconnect(fixture, def);
    game_play(&fixture->games[0], fixture->client, 2);
    fixture_kill_daemon(fixture);
    def.timeout_ms = 200;
    fixture_reconnect(fixture, def);
    assert_non_null(strstr(fixture->last_log_line, "may not be durable: 2"));

    fixture_start_daemon(fixture);
    game_play(&fixture->games[1], fixture->client, 3);
    assert_int_equal(kill(fixture->daemon.pid, SIGSTOP), 0);
    assert_int_equal(waitpid(fixture->daemon.pid, NULL, WUNTRACED), fixture->daemon.pid);
    thk_client_close(fixture->client);
    fixture->client = NULL;
    assert_int_equal(kill(fixture->daemon.pid, SIGCONT), 0);
    assert_non_null(strstr(fixture->last_log_line, "may not be durable: 3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(lost_ticks_are_resent_and_their_replies_are_not_given_again),
        WITH_FIXTURE(an_idle_game_resends_as_it_polls),
        WITH_FIXTURE(the_connection_may_break_at_any_message_of_a_recovery),
        WITH_FIXTURE(a_refused_resend_is_tried_again),
        WITH_FIXTURE(a_refused_attach_fails_the_waiting_request_and_loses_nothing),
        WITH_FIXTURE(several_worlds_and_their_merged_backlogs_are_resent),
        WITH_FIXTURE(a_plain_call_of_a_tick_is_kept_too),
        WITH_FIXTURE(reloads_wait_for_the_resends),
        WITH_FIXTURE(a_resync_whose_request_or_reply_is_lost_runs_once),
        WITH_FIXTURE(another_reply_to_a_resent_tick_is_diverged),
        WITH_FIXTURE(another_chain_is_diverged),
        WITH_FIXTURE(another_chain_after_a_lost_reply_is_diverged),
        WITH_FIXTURE(losing_what_was_durable_is_diverged),
        WITH_FIXTURE(a_resync_does_not_hide_that_ticks_were_lost),
        WITH_FIXTURE(a_flush_covers_the_ticks_before_it),
        WITH_FIXTURE(closing_resends_and_detaches),
        WITH_FIXTURE(closing_gives_up_on_a_daemon_that_is_gone_or_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
