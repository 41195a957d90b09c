/* The commands of `thicket`. To add one, write its file and list it here. */
#ifndef THICKET_CLI_COMMANDS_H
#define THICKET_CLI_COMMANDS_H

#include "support/options.h"

// clang-format off
#define COMMANDS(X) \
    X(demo) X(check) X(test) X(import) X(graph) X(bundle) X(push) X(call) X(inspect) X(query) \
    X(top) X(plan) X(save) X(restore) X(record) X(replay) X(backup) X(verify) X(load) X(nodes)
// clang-format on

typedef struct {
    Usage usage;
    int (*run)(int argc, char **argv); /* `argv` starts with its name; gives the exit status */
} Command;

#define DECLARE_COMMAND(name) extern const Command name##_command;
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

#endif
