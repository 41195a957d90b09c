/* One feature at one size. It is first done with the embedded engine, which also writes a tape of
 * the same work as requests, for the clients to play. */
#ifndef THICKET_BENCH_TRIAL_H
#define THICKET_BENCH_TRIAL_H

#include <thicket/plan.h>
#include <thicket/wire/buffer.h>

#include "support/brain_files.h"

typedef struct {
    double ns;
    uint64_t starts; /* of all ticks; and the steps of all plans */
} Timing;

typedef struct {
    const char *feature;
    uint32_t size;
    const char *folder; /* for its files; commands run in it */

    double units;      /* of the work that is timed */
    Timing embedded;   /* 0 ns if the engine has no such call */
    thk_buffer tape;   /* of [method, params, is_timed] */
    bool has_requests; /* that are timed */
    char command[256]; /* does the timed work with `thicket`, after the rest; may be empty */

    thk_registry *registry;
    thk_workspace *workspace;
    thk_planner *planner;
    thk_brain *brain;
    thk_world *world;
} Trial;

typedef enum { UNTIMED, TIMED } Clock;

void trial_begin(Trial *trial);
void trial_end(Trial *trial);

/* Writes a file in its folder. These complain and return false on an error. */
bool trial_write(const Trial *trial, const char *name, const char *bytes, size_t size);
/* Compiles the brain "b", which is also written to b.brain, and moves the world to it. */
bool trial_load(Trial *trial, const char *source, Clock clock);
/* The world "w". */
void trial_create(Trial *trial);
bool trial_tick(Trial *trial, thk_tick_input input, thk_tick_output *output, Clock clock);
bool trial_save_and_restore(Trial *trial, Clock saving, Clock restoring);
bool trial_inspect(Trial *trial, uint64_t agent);
/* Fails unless there is a plan. */
bool trial_plan(Trial *trial, uint64_t agent, const char *goal);

/* ---- players.c ---- */

/* Each plays the tape against the daemon at $THICKET_ADDRESS, and leaves its worlds there. */
bool play_in_c(const Trial *trial, Timing *timing);
bool play_in_python(const Trial *trial, Timing *timing);
bool play_in_typescript(const Trial *trial, Timing *timing);
/* Gives no `starts`. */
bool play_by_command(const Trial *trial, Timing *timing);
/* Plays it against a daemon of its own, kills that, and times the next until the world answers. */
bool play_and_recover(const Trial *trial, Timing *timing);

/* ---- features.c ---- */

enum { SIZES = 3 };

typedef struct {
    const char *name, *unit;
    bool (*run)(Trial *trial);
    uint32_t sizes[SIZES]; /* small, usual, and ten times that */
    bool is_recovery;
} Feature;

/* It ends with one that has no name. */
extern const Feature features[];

#endif
