/* The C client, against a real daemon and against a scripted one. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <test_support.h>
#include <thicket/wire/address.h>
#include <thicket/wire/rpc.h>
#include <thicket/wire/tick_reply.h>
#include <unistd.h>

static const char sentry[] =
    "field hp: int = 100  action patrol  action flee(speed: float)\n"
    "tree sentry { reactive_selector { when(hp < 25) { flee(1.5) } patrol } }";
static const thk_tick_input quiet = {.dt = 0.05};

#define SENTRY_WITH_HP(hp)                                                                         \
    ((thk_tick_input){.dt = 0.05,                                                                  \
                      .update =                                                                    \
                          ARRAY(MAP(thk_pair("id", thk_uint(7)),                                   \
                                    thk_pair("tree", thk_string("sentry")), thk_pair("hp", hp)))})

static int start_with_world(void **state) {
    test_daemon *daemon = *state = test_daemon_start(NULL);
    test_create_world(daemon->client, "w", sentry);
    return 0;
}

static thk_client *connect_with(const thk_client_def *def) {
    thk_error error;
    thk_client *client = thk_client_connect(def, &error);
    assert_non_null(client);
    return client;
}

static uint64_t tick_number(thk_client *client) {
    thk_reply reply;
    assert_int_equal(thk_client_tick(client, "w", &quiet, &reply), THK_OK);
    return reply.seq;
}

static void send_tick(thk_client *client, const thk_tick_input *input, void *tag) {
    assert_int_equal(thk_client_send_tick(client, "w", input, tag, &(thk_error){0}), THK_OK);
}

static void freeze(const test_daemon *daemon) {
    assert_int_equal(kill(daemon->process.pid, SIGSTOP), 0);
    assert_int_equal(waitpid(daemon->process.pid, NULL, WUNTRACED), daemon->process.pid);
}

/* ---- Blocking calls ---- */

static void both_reply_forms_give_the_same_commands(void **state) {
    for (int rows = 0; rows < 2; rows++) {
        thk_client_def def = test_client_def(*state);
        def.row_replies = rows;
        thk_client *client = connect_with(&def);
        test_create_world(client, "v", sentry);
        uint64_t patrol = test_tick(client, "v", SENTRY_WITH_HP(thk_uint(90))).start.ticket[0];
        thk_tick_output out = test_tick(client, "v", SENTRY_WITH_HP(thk_uint(9)));
        assert_true(out.cancel.count == 1 && out.cancel.ticket[0] == patrol);
        assert_true(out.start.count == 1 && out.start.agent[0] == 7);
        const thk_action *action = &out.actions[out.start.action[0]];
        assert_true(thk_is_text(action->name, "flee"));
        assert_true(thk_is_text(action->parameters[0], "speed"));
        assert_true(out.start.arguments[0].as.real == 1.5);
        assert_int_equal(thk_client_drop_world(client, "v", &(thk_reply){0}), THK_OK);
        thk_client_close(client);
    }
}

static void a_query_is_about_the_world_or_an_agent(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    test_tick(client, "w", SENTRY_WITH_HP(thk_uint(9)));
    thk_reply reply;
    assert_int_equal(thk_client_query(client, "w", "doing(\"flee\")[0]", NULL, &reply), THK_OK);
    assert_int_equal(thk_get(reply.result, "value").as.uint, 7);
    assert_int_equal(thk_client_query(client, "w", "hp", &(uint64_t){7}, &reply), THK_OK);
    assert_int_equal(thk_get(reply.result, "value").as.uint, 9);
}

static void an_error_has_details_and_spares_the_connection(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    thk_reply reply;
    assert_int_equal(thk_client_load_brain(client, "bad", "tree t { og }", &reply), THK_COMPILE);
    assert_int_equal(thk_get(reply.details, "diagnostics").count, 1);
    assert_int_equal(thk_client_create_world(client, "w", "w", 1, &reply), THK_EXISTS);
    assert_int_equal(thk_client_create_world_with_budget(client, "slow", "w", 1, 5, &reply),
                     THK_BAD_REQUEST);
    assert_int_equal(thk_client_create_world_with_budget(client, "slow", "w", 1, 50000, &reply),
                     THK_OK);
    assert_int_equal(thk_client_tick(client, "w", &(thk_tick_input){.dt = -1}, &reply),
                     THK_BAD_REQUEST);
    assert_int_equal(tick_number(client), 1);
}

static void keep_line(void *context, const char *line) { snprintf(context, 200, "%s", line); }

static void a_rejected_value_is_logged(void **state) {
    char line[200] = "";
    thk_client_def def = test_client_def(*state);
    def.log = keep_line;
    def.log_context = line;
    thk_client *client = connect_with(&def);
    assert_int_equal(test_tick(client, "w", SENTRY_WITH_HP(thk_string("x"))).rejected_count, 1);
    assert_non_null(strstr(line, "world \"w\": rejected \"hp\" of entity 7: "));
    thk_client_close(client);
}

static void a_timeout_ends_the_connection_and_a_resend_ticks_once(void **state) {
    test_daemon *daemon = *state;
    thk_client_def def = test_client_def(daemon);
    def.timeout_ms = 200;
    thk_client *client = connect_with(&def);
    thk_reply reply;
    send_tick(client, &quiet, NULL);
    assert_true(thk_client_wait(client, -1, &reply));
    freeze(daemon);
    thk_status status = thk_client_tick(client, "w", &SENTRY_WITH_HP(thk_uint(9)), &reply);
    kill(daemon->process.pid, SIGCONT);
    assert_int_equal(status, THK_TIMEOUT);
    assert_int_equal(thk_client_call(client, "hello", thk_nil(), &reply), THK_TIMEOUT);
    thk_client_close(client);

    for (int attempt = 0; attempt < 2; attempt++) {
        client = test_connect(daemon);
        thk_client_set_seq(client, "w", 2);
        assert_int_equal(test_tick(client, "w", SENTRY_WITH_HP(thk_uint(9))).start.count, 1);
        thk_client_close(client);
    }
    assert_int_equal(thk_get(test_call(daemon->client, "stats", thk_nil()), "ticks").as.uint, 2);
}

/* ---- Numbering ---- */

static void numbers_follow_a_tick_that_was_sent_as_a_plain_call(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    test_call(client, "world.tick",
              MAP(thk_pair("world", thk_string("w")), thk_pair("dt", thk_uint(1))));
    assert_int_equal(tick_number(client), 2);
}

static void numbers_are_learnt_from_a_blocking_tick_behind_a_sent_one(void **state) {
    thk_client *client = test_connect(*state);
    send_tick(client, &quiet, client);
    assert_int_equal(tick_number(client), 2);
    assert_int_equal(tick_number(client), 3);
    thk_reply reply;
    assert_true(thk_client_poll(client, &reply));
    assert_true(reply.tag == client && reply.seq == 1);
    thk_client_close(client);
}

static void a_tick_by_another_client_is_noticed(void **state) {
    thk_client *client = ((test_daemon *)*state)->client, *other = test_connect(*state);
    test_tick(other, "w", (thk_tick_input){.dt = 1});
    thk_client_close(other);
    assert_int_equal(thk_client_tick(client, "w", &quiet, &(thk_reply){0}), THK_SEQUENCE);
    assert_int_equal(thk_client_tick(client, "w", &quiet, &(thk_reply){0}), THK_SEQUENCE);
    test_tick(client, "w", (thk_tick_input){.resync = true});
    assert_int_equal(tick_number(client), 3);
}

/* ---- Calls that never wait ---- */

static void a_game_loop_can_wait_on_the_descriptor(void **state) {
    thk_client_def def = test_client_def(*state);
    def.merge_backlog = false;
    thk_client *client = thk_client_open(&def, &(thk_error){0});
    assert_non_null(client);
    char tags[300];
    for (size_t i = 0; i < sizeof tags; i++) send_tick(client, &quiet, &tags[i]);
    size_t answered = 0;
    while (thk_client_pending(client) > 0) {
        assert_int_equal(
            poll(&(struct pollfd){thk_client_fd(client), POLLIN, 0}, 1, def.timeout_ms), 1);
        for (thk_reply reply; thk_client_poll(client, &reply); answered++) {
            assert_ptr_equal(reply.tag, &tags[answered]);
            assert_int_equal(reply.seq, answered + 1);
        }
    }
    assert_int_equal(answered, sizeof tags);
    assert_false(thk_client_wait(client, -1, &(thk_reply){0}));
    thk_client_close(client);
}

static void a_frozen_daemon_stalls_no_frame(void **state) {
    static const uint64_t ids[1 << 16];
    const thk_tick_input big = {.remove = thk_packed(THK_U64, ids, THK_LENGTH(ids))};
    test_daemon *daemon = *state;
    thk_client_def def = test_client_def(daemon);
    def.max_queued_bytes = 20 * sizeof ids;
    def.merge_backlog = false;
    thk_client *client = connect_with(&def);
    thk_error error = {0};
    thk_reply reply;
    size_t sent = 0;
    freeze(daemon);
    while (sent < 1000 && thk_client_send_tick(client, "w", &big, NULL, &error) == THK_OK) sent++;
    bool answered = thk_client_poll(client, &reply) || thk_client_wait(client, 1, &reply);
    kill(daemon->process.pid, SIGCONT);
    assert_false(answered);
    assert_int_equal(error.status, THK_LIMIT);
    for (size_t seq = 1; seq <= sent; seq++) {
        assert_true(thk_client_wait(client, def.timeout_ms, &reply));
        assert_int_equal(reply.seq, seq);
    }
    thk_client_close(client);
}

static void without_reconnecting_every_send_fails_when_the_daemon_is_gone(void **state) {
    test_daemon *daemon = *state;
    thk_client_def def = test_client_def(daemon);
    def.reconnect = false;
    thk_client_close(daemon->client);
    daemon->client = connect_with(&def);
    test_daemon_end(daemon, SIGTERM);
    char tags[3];
    for (size_t i = 0; i < sizeof tags; i++) send_tick(daemon->client, &quiet, &tags[i]);
    for (size_t i = 0; i < sizeof tags; i++) {
        thk_reply reply;
        assert_true(thk_client_wait(daemon->client, -1, &reply));
        assert_true(reply.tag == &tags[i] && reply.error.status == THK_CONNECTION);
    }
    assert_non_null(strstr(thk_client_failure(daemon->client)->message, daemon->process.address));
}

static void a_tick_for_a_missing_world_fails_and_holds_nothing_up(void **state) {
    thk_client *client = ((test_daemon *)*state)->client;
    char tags[3];
    for (size_t i = 0; i < sizeof tags; i++)
        thk_client_send_tick(client, "v", &quiet, &tags[i], &(thk_error){0});
    for (size_t i = 0; i < sizeof tags; i++) {
        thk_reply reply;
        assert_true(thk_client_wait(client, -1, &reply));
        assert_true(reply.tag == &tags[i] && reply.error.status == THK_NOT_FOUND);
    }
    assert_int_equal(tick_number(client), 1);
}

/* ---- A scripted daemon ---- */

/* Binds a free loopback port, and points `def` at it through `shown`. */
static int bind_port(thk_client_def *def, thk_address_text *shown) {
    thk_address address;
    thk_address_parse("127.0.0.1:0", &address, &(thk_error){0});
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, &address.any, thk_address_size(&address)), 0);
    getsockname(listener, &address.any, &(socklen_t){sizeof address});
    *shown = thk_address_show(&address);
    *def = thk_client_def_default();
    def->address = shown->text;
    return listener;
}

/* A client whose peer, `*server`, has already sent `script`. */
static thk_client *connect_to_script(const char *script, size_t size, int *server) {
    thk_client_def def;
    int listener = bind_port(&def, &(thk_address_text){0});
    assert_int_equal(listen(listener, 1), 0);
    def.attach = false;
    thk_client *client = connect_with(&def);
    thk_client_set_seq(client, "w", 1);
    *server = accept(listener, NULL, NULL);
    close(listener);
    assert_int_equal(write(*server, script, size), size);
    return client;
}

static void a_refused_connection_names_the_address(void **state) {
    (void)state;
    thk_client_def def;
    thk_address_text address;
    int unheard = bind_port(&def, &address);
    thk_error error;
    assert_null(thk_client_connect(&def, &error));
    assert_int_equal(error.status, THK_CONNECTION);
    assert_non_null(strstr(error.message, address.text));
    close(unheard);
}

static void only_what_is_safe_to_repeat_is_sent_again(void **state) {
    (void)state;
    thk_client_def def;
    int listener = bind_port(&def, &(thk_address_text){0});
    assert_int_equal(listen(listener, 1), 0);
    def.log = NULL;
    thk_client *client = connect_with(&def);
    thk_value unnumbered = MAP(thk_pair("world", thk_string("w")), thk_pair("dt", thk_uint(1)));
    thk_client_send(client, "world.tick", unnumbered, client, &(thk_error){0});
    thk_client_send(client, "stats", thk_nil(), NULL, &(thk_error){0});
    int stopping = accept(listener, NULL, NULL);
    thk_buffer stopped = {0};
    thk_pack_error(&stopped, 2, &(thk_error){THK_CONNECTION, "stopping"}, thk_nil());
    assert_int_equal(write(stopping, stopped.data, stopped.size), stopped.size);
    thk_buffer_free(&stopped);
    shutdown(stopping, SHUT_WR);

    thk_reply reply;
    assert_true(thk_client_wait(client, -1, &reply));
    assert_true(reply.tag == client && reply.error.status == THK_CONNECTION);
    assert_true(thk_client_outage(client) && !thk_client_failure(client));
    while (thk_client_outage(client)) assert_false(thk_client_wait(client, 1, &reply));
    int server = accept(listener, NULL, NULL);
    static const char stats[] = "\x94\0\2\xa5stats\x91\xc0", answer[] = "\x94\1\2\xc0\x80";
    char request[100];
    assert_int_equal(read(server, request, sizeof request), sizeof stats - 1);
    assert_memory_equal(request, stats, sizeof stats - 1);
    assert_int_equal(write(server, answer, strlen(answer)), strlen(answer));
    assert_true(thk_client_wait(client, -1, &reply));
    assert_true(reply.error.status == THK_OK && reply.resent);
    thk_client_close(client);
    close(stopping);
    close(server);
    close(listener);
}

static void nonsense_from_the_peer_ends_the_connection(void **state) {
    (void)state;
    const char *const cases[][2] = {{"HTTP/1.1 400", "does not speak msgpack-RPC"},
                                    {"\xdd\xff\xff\xff\xff", "message_values"},
                                    {"\x94\1\7\xc0\xc0", "answers no request"},
                                    {"\x94\1\1\xc0\x80", "reply is malformed"}};
    for (size_t i = 0; i < THK_LENGTH(cases); i++) {
        int server;
        thk_client *client = connect_to_script(cases[i][0], strlen(cases[i][0]), &server);
        thk_reply reply;
        assert_int_equal(thk_client_tick(client, "w", &quiet, &reply), THK_CONNECTION);
        assert_non_null(strstr(reply.error.message, cases[i][1]));
        thk_client_close(client);
        close(server);
    }
}

static void signals_claims_and_amendments_are_carried(void **state) {
    (void)state;
    const uint64_t agent = 7, ticket = 3;
    thk_tick_output output = {.actions = &(thk_action){.name = thk_string("chase")},
                              .action_count = 1,
                              .amend = {1, &agent, &ticket, &(uint32_t){0}, NULL, 0},
                              .claims = ARRAY(thk_uint(11))};
    thk_tick_packer packer = {0};
    thk_buffer script = {0};
    thk_pack_result_head(&script, 1);
    thk_pack_tick_reply(&packer, &script, 1, &output, true);
    int server;
    thk_client *client = connect_to_script(script.data, script.size, &server);

    thk_tick_input input = {.signals = ARRAY(thk_uint(1)), .claims = ARRAY(thk_uint(2))};
    thk_tick_output got = test_tick(client, "w", input);
    assert_true(got.amend.count == 1 && got.amend.ticket[0] == ticket);
    assert_true(thk_is_text(got.actions[got.amend.action[0]].name, "chase"));
    assert_int_equal(thk_item(got.claims, 0).as.uint, 11);

    thk_client_close(client);
    char request[200];
    ssize_t size = recv(server, request, sizeof request, MSG_WAITALL);
    assert_true(size > 0);
    assert_non_null(memmem(request, (size_t)size, "signals\x91\1", 9));
    assert_non_null(memmem(request, (size_t)size, "claims\x91\2", 8));
    close(server);
    thk_buffer_free(&script);
    thk_tick_packer_free(&packer);
}

/* ---- Batches ---- */

static uint64_t daemon_ticks(const test_daemon *daemon) {
    thk_reply reply;
    assert_int_equal(thk_client_call(daemon->client, "stats", thk_nil(), &reply), THK_OK);
    return thk_get(reply.result, "ticks").as.uint;
}

static void await_daemon_ticks(const test_daemon *daemon, uint64_t count) {
    for (int tries = 0; tries < 60 * 1000 && daemon_ticks(daemon) < count; tries++) usleep(1000);
    assert_int_equal(daemon_ticks(daemon), count);
}

static void a_batch_is_written_at_its_end_when_it_is_large_or_before_a_wait(void **state) {
    const test_daemon *daemon = *state;
    thk_client_def def = test_client_def(daemon);
    thk_client *client = connect_with(&def);
    thk_reply reply;
    assert_int_equal(tick_number(client), 1);

    thk_client_begin_batch(client);
    send_tick(client, &quiet, NULL);
    usleep(50 * 1000);
    assert_int_equal(daemon_ticks(daemon), 1);
    thk_client_end_batch(client);
    await_daemon_ticks(daemon, 2);
    assert_true(thk_client_wait(client, -1, &reply) && reply.seq == 2);

    static const uint64_t unknown_tickets[2000];
    thk_client_begin_batch(client);
    send_tick(client, &(thk_tick_input){.failed = thk_packed(THK_U64, unknown_tickets, 2000)},
              NULL);
    await_daemon_ticks(daemon, 3);
    send_tick(client, &quiet, NULL);
    assert_true(thk_client_wait(client, -1, &reply) && reply.seq == 3);
    assert_true(thk_client_wait(client, -1, &reply) && reply.seq == 4);
    assert_int_equal(tick_number(client), 5);
    thk_client_close(client);
}

#define WITH_WORLD(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, start_with_world, test_daemon_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_WORLD(both_reply_forms_give_the_same_commands),
        WITH_WORLD(a_query_is_about_the_world_or_an_agent),
        WITH_WORLD(an_error_has_details_and_spares_the_connection),
        WITH_WORLD(a_rejected_value_is_logged),
        WITH_WORLD(a_timeout_ends_the_connection_and_a_resend_ticks_once),
        WITH_WORLD(numbers_follow_a_tick_that_was_sent_as_a_plain_call),
        WITH_WORLD(numbers_are_learnt_from_a_blocking_tick_behind_a_sent_one),
        WITH_WORLD(a_tick_by_another_client_is_noticed),
        WITH_WORLD(a_game_loop_can_wait_on_the_descriptor),
        WITH_WORLD(a_batch_is_written_at_its_end_when_it_is_large_or_before_a_wait),
        WITH_WORLD(a_frozen_daemon_stalls_no_frame),
        WITH_WORLD(without_reconnecting_every_send_fails_when_the_daemon_is_gone),
        WITH_WORLD(a_tick_for_a_missing_world_fails_and_holds_nothing_up),
        cmocka_unit_test(only_what_is_safe_to_repeat_is_sent_again),
        cmocka_unit_test(a_refused_connection_names_the_address),
        cmocka_unit_test(nonsense_from_the_peer_ends_the_connection),
        cmocka_unit_test(signals_claims_and_amendments_are_carried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
