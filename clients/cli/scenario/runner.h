/* Runs one scenario. The runner does what a game would: it sends input and collects commands. */
#ifndef THICKET_CLI_SCENARIO_RUNNER_H
#define THICKET_CLI_SCENARIO_RUNNER_H

#include <stdio.h>

#include "scenario/steps.h"

/* A command that an agent gave the game. */
typedef struct {
    Verb verb;
    uint64_t agent, ticket;
    double time;
    const Callable *action;
    const thk_value *arguments;
} Command;

typedef VECTOR(Command) Commands;

typedef struct {
    Commands recent; /* in the last `tick`, `wait` or `at` */
    Commands open;   /* in the order in which they started */
    bool has_had_tree, is_removed;
} EntityState;

typedef struct {
    const Step *step;
    uint64_t ticket; /* of a result */
} Change;

typedef struct {
    const Suite *suite;
    const Scenario *scenario;
    const thk_source *source;
    bool traces;
    Arena arena;
    thk_world *world;
    thk_workspace *workspace;
    double tick_length;
    EntityState *states; /* by id, from 1 */
    size_t entity_count;
    VECTOR(Change) changes; /* for the next tick */
} Runner;

/* ---- runner.c ---- */

/* If the scenario fails, prints why and returns false. */
bool run_scenario(const Suite *suite, const Scenario *scenario, const thk_source *source,
                  thk_workspace *workspace, bool traces);

/* ---- expect.c ---- */

bool command_matches(const Command *command, const Pattern *pattern);
/* If the expectation is not met, prints why and returns false. */
bool check_expectation(Runner *runner, const Step *step);

/* ---- show.c: all to standard output, in the words of a scenario file ---- */

void show_text(const char *text);
void show_entity(const Runner *runner, uint64_t id);
void show_value(const Runner *runner, const thk_type *type, thk_value value);
/* Prints the command and its time on one line. */
void show_command(const Runner *runner, const Command *command);
/* Reports a failure at this step, with a line that says `what` happened. Returns false. */
bool fail_step(const Runner *runner, const Step *step, const char *what);
/* Begins the report of a failure at this step. */
void show_failure(const Runner *runner, const Step *step);
/* Prints the agent's commands that have this verb, up to a limit. Says so if there are none. */
void show_commands(const Runner *runner, uint64_t agent, Verb verb);

#endif
