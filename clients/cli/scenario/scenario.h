/* Plays a file of scenarios against a brain, in this process. docs/testing.md gives the format. */
#ifndef THICKET_CLI_SCENARIO_H
#define THICKET_CLI_SCENARIO_H

#include <thicket/core.h>

typedef struct {
    const thk_registry *registry;
    const char *only; /* plays the scenarios whose title has this in it; NULL plays all */
    bool traces;
} ScenarioOptions;

typedef struct {
    size_t passed, failed;
} Tally;

/* Prints each outcome, and adds it to `tally`. If the file or its brain has mistakes, complains,
 * plays nothing and returns false. */
bool scenarios_play(const char *path, const ScenarioOptions *options, Tally *tally);

#endif
