/* One feature at one size. The work is first done with the embedded engine. Each step is also
 * recorded as a request, so that the clients can send the same work to a daemon. */
#ifndef THICKET_BENCH_FEATURE_RUN_H
#define THICKET_BENCH_FEATURE_RUN_H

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
    const char *folder;   /* for its files; commands run in it */
    const char *programs; /* the folder that has `thicket` */

    double units;        /* of the work that is timed */
    Timing embedded;     /* 0 ns if the engine has no such call */
    thk_buffer requests; /* packed arrays of [method, params, is_timed] */
    bool has_timed_requests;
    char command[256]; /* does the timed work with `thicket`, after the rest; may be empty */

    thk_registry *registry;
    thk_workspace *workspace;
    thk_planner *planner;
    thk_brain *brain;
    thk_world *world;
} FeatureRun;

typedef enum { UNTIMED, TIMED } TimingMode;

void feature_run_begin(FeatureRun *run);
void feature_run_end(FeatureRun *run);

/* Writes a file in its folder. These complain and return false on an error. */
bool feature_run_write(const FeatureRun *run, const char *name, const char *bytes, size_t size);
/* Compiles the brain "b", which is also written to b.brain, and moves the world to it. */
bool feature_run_load(FeatureRun *run, const char *source, TimingMode mode);
/* Creates the world "w". */
void feature_run_create(FeatureRun *run);
bool feature_run_tick(FeatureRun *run, thk_tick_input input, thk_tick_output *output,
                      TimingMode mode);
bool feature_run_save_and_restore(FeatureRun *run, TimingMode saving, TimingMode restoring);
bool feature_run_inspect(FeatureRun *run, uint64_t agent);
/* Fails unless there is a plan. */
bool feature_run_plan(FeatureRun *run, uint64_t agent, const char *goal);

/* ---- interfaces.c ---- */

/* Each sends the requests to the daemon at $THICKET_ADDRESS, and leaves the worlds there. */
bool time_c_client(const FeatureRun *run, Timing *timing);
bool time_python_client(const FeatureRun *run, Timing *timing);
bool time_typescript_client(const FeatureRun *run, Timing *timing);
/* Sends the untimed requests, and then times the command. It does not count `starts`. */
bool time_command(const FeatureRun *run, Timing *timing);
/* Sends the requests to a daemon with storage, and kills that daemon. Then it times a new daemon
 * from its start until the world answers. */
bool time_recovery(const FeatureRun *run, Timing *timing);

/* ---- features.c ---- */

enum { SIZES = 3 };

typedef struct {
    const char *name, *unit;
    bool (*perform)(FeatureRun *run);
    uint32_t sizes[SIZES]; /* small, usual, and ten times that */
    bool is_recovery;
} Feature;

/* The last entry has no name. */
extern const Feature features[];

#endif
