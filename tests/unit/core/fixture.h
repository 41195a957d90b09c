/* A test fixture: a world in this process, whose ticks are written as JSON. Any failure in these
 * functions fails the test. */
#ifndef THICKET_TEST_FIXTURE_H
#define THICKET_TEST_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <thicket/debug.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Growing text. All zero is empty. */
typedef struct {
    char *bytes;
    size_t size, room;
} Text;

__attribute__((format(printf, 2, 3))) void text_add(Text *text, const char *format, ...);
/* As compact JSON with single quotes, and with whole floats written as ints. */
void text_add_value(Text *text, thk_value value);
const char *text_of(const Text *text);
void text_clear(Text *text);
void text_free(Text *text);

typedef struct {
    thk_registry *registry;
    thk_brain *brain;
    thk_world *world;
    thk_workspace *workspace;
    thk_tick_output output; /* of the latest tick */
    thk_value request;
    Text reload_report; /* thk_reload_describe of the latest reload, as JSON */
} Fixture;

/* Takes ownership of `registry`. NULL means a registry with only the built-in nodes. */
Fixture fixture_open(thk_registry *registry, const char *source);
void fixture_close(Fixture *fixture);

/* `parts` is a tick's parameters as JSON, with single quotes. `dt` is 0.1 unless it is given. */
__attribute__((format(printf, 2, 3))) void fixture_tick(Fixture *fixture, const char *parts, ...);
/* The input that fixture_tick would send. It changes `json`, and lasts until the next input. */
thk_tick_input fixture_read_input(Fixture *fixture, char *json);
void fixture_tick_input(Fixture *fixture, thk_tick_input input);
/* Replaces the world with one that is restored from its image. */
void fixture_save_and_restore(Fixture *fixture);
/* Moves the world to a brain of this source, unless that is refused. */
thk_status fixture_reload(Fixture *fixture, const char *source, thk_error *error);
thk_status fixture_reload_with(Fixture *fixture, const char *source, const thk_reload_def *def,
                               thk_error *error);
thk_value fixture_inspect(Fixture *fixture, uint64_t agent);

/* Every diagnostic, as "LINE:COLUMN: error: MESSAGE" on a line of its own. The caller frees it. */
Text diagnose(const thk_registry *registry, const char *source);

/* A seeded generator, for property tests. */
uint64_t random_next(uint64_t *state);

static inline unsigned random_below(uint64_t *state, unsigned bound) {
    return (unsigned)(random_next(state) % bound);
}
static inline double random_fraction(uint64_t *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

#endif
