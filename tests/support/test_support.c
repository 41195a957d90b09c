#include "test_support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The timeout is long, so that only a hang reaches it, even under a sanitizer. */
enum { TIMEOUT_MS = 240 * 1000, MAX_FLAGS = 32 };

static void fail_with_log(const test_daemon *daemon, const char *what) {
    char *log = test_daemon_log(daemon);
    /* cmocka cuts long messages, and a sanitizer's report is long. */
    fputs(log, stderr);
    free(log);
    fail_msg("%s", what);
}

test_daemon *test_daemon_start(const char *const *flags) {
    test_daemon *daemon = calloc(1, sizeof *daemon);
    if (!daemon) abort();
    const char *all[MAX_FLAGS] = {"--in-memory"};
    for (size_t i = 0; flags && flags[i]; i++) {
        assert_true(i + 2 < MAX_FLAGS);
        all[i + 1] = flags[i];
    }
    assert_true(own_daemon_start_with(&daemon->process, all));
    daemon->client = test_connect(daemon);
    return daemon;
}

void test_daemon_end(test_daemon *daemon, int signal_number) {
    assert_true(daemon->process.pid > 0);
    assert_true(own_daemon_end(&daemon->process, signal_number));
}

void test_daemon_stop(test_daemon *daemon) {
    thk_client_close(daemon->client);
    assert_true(own_daemon_stop(&daemon->process));
    free(daemon);
}

char *test_daemon_log(const test_daemon *daemon) {
    struct stat file;
    assert_int_equal(fstat(fileno(daemon->process.log), &file), 0);
    char *text = calloc(1, (size_t)file.st_size + 1);
    if (!text) abort();
    /* The daemon shares the file's position, so this must not move it. */
    assert_int_equal(pread(fileno(daemon->process.log), text, (size_t)file.st_size, 0),
                     file.st_size);
    return text;
}

int test_daemon_setup(void **state) {
    *state = test_daemon_start(NULL);
    return 0;
}

int test_daemon_teardown(void **state) {
    test_daemon_stop(*state);
    return 0;
}

thk_client_def test_client_def(const test_daemon *daemon) {
    thk_client_def def = thk_client_def_default();
    def.address = daemon->process.address;
    def.timeout_ms = TIMEOUT_MS;
    def.log = NULL;
    return def;
}

thk_client *test_connect(const test_daemon *daemon) {
    thk_client_def def = test_client_def(daemon);
    thk_error error;
    thk_client *client = thk_client_connect(&def, &error);
    if (!client) fail_with_log(daemon, error.message);
    return client;
}

static void expect_success(const char *method, const thk_reply *reply) {
    if (reply->error.status != THK_OK)
        fail_msg("%s: %s: %s", method, thk_status_code(reply->error.status), reply->error.message);
}

thk_value test_call(thk_client *client, const char *method, thk_value params) {
    thk_reply reply;
    thk_client_call(client, method, params, &reply);
    expect_success(method, &reply);
    return reply.result;
}

void test_create_world(thk_client *client, const char *world, const char *source) {
    thk_reply reply;
    thk_client_load_brain(client, world, source, &reply);
    expect_success("brain.load", &reply);
    thk_client_create_world(client, world, world, 1, &reply);
    expect_success("world.create", &reply);
}

thk_tick_output test_tick(thk_client *client, const char *world, thk_tick_input input) {
    thk_reply reply;
    thk_client_tick(client, world, &input, &reply);
    expect_success("world.tick", &reply);
    return reply.tick;
}
