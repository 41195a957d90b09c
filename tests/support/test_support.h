/* Runs a real thicketd on a free loopback port for a test. Any failure here fails the test. */
#ifndef THICKET_TEST_SUPPORT_H
#define THICKET_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <thicket/client.h>

#include "support/own_daemon.h"

/* Literals, which last until the end of the enclosing block:
 *   MAP(thk_pair("id", thk_uint(7)), thk_pair("pos", ARRAY(thk_int(1), thk_int(2)))) */
#define LITERAL_COUNT(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define ARRAY(...) thk_array((thk_value[]){__VA_ARGS__}, LITERAL_COUNT(thk_value, __VA_ARGS__))
#define MAP(...) thk_map((thk_entry[]){__VA_ARGS__}, LITERAL_COUNT(thk_entry, __VA_ARGS__))

typedef struct {
    OwnDaemon process;
    thk_client *client; /* already connected; logs nothing */
} test_daemon;

/* `flags` are further arguments, such as FLAGS("--threads", "2"), or NULL. */
test_daemon *test_daemon_start(const char *const *flags);

/* Sends `signal_number` and expects a clean exit, so a sanitizer's finding fails the test. */
void test_daemon_end(test_daemon *daemon, int signal_number);

/* Ends the daemon with SIGTERM unless it has ended, and frees it and its client. */
void test_daemon_stop(test_daemon *daemon);

/* What the daemon has logged so far. The caller frees it. */
char *test_daemon_log(const test_daemon *daemon);

/* The same as cmocka fixtures: `*state` is a test_daemon. */
int test_daemon_setup(void **state);
int test_daemon_teardown(void **state);

/* Settings for further clients of this daemon, and such a client, which the caller closes. */
thk_client_def test_client_def(const test_daemon *daemon);
thk_client *test_connect(const test_daemon *daemon);

/* Calls a method that must succeed. The result lasts until the client's next call. */
thk_value test_call(thk_client *client, const char *method, thk_value params);

/* Loads `source` as a brain named `world`, and creates `world` from it with seed 1. */
void test_create_world(thk_client *client, const char *world, const char *source);

/* A tick that must succeed. The output lasts until the client's next call. */
thk_tick_output test_tick(thk_client *client, const char *world, thk_tick_input input);

#endif
