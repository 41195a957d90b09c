#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "commands/commands.h"
#include "support/system.h"

#define COMMAND_ENTRY(name) {#name, &name##_command},
static const struct {
    const char *name;
    const Command *command;
} commands[] = {COMMANDS(COMMAND_ENTRY)};

static void print_commands(void) {
    puts("\ncommands, each with its own --help:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-7s %s\n", commands[i].name, commands[i].command->usage.summary);
}

static const Usage usage = {
    .program = "thicket",
    .operands = "COMMAND",
    .summary = "The command line of Thicket, a daemon that thinks for a game's agents.",
    .min_operands = 1,
    .max_operands = 1,
    .print_more_help = print_commands,
};

/* A closed pipe is not an error: a reader such as `head` has all the output that it wants. */
static bool output_is_whole(void) {
    int failure = fflush(stdout) == 0 ? 0 : errno;
    /* A long write goes past the buffer, so its failure leaves nothing to flush. */
    if (!failure && !ferror(stdout)) return true;
    struct pollfd output = {.fd = fileno(stdout)};
    if (failure == EPIPE || (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP)))
        return true;
    return complain("cannot write the output: %s",
                    failure ? strerror(failure) : "is the disk full?");
}

int main(int argc, char **argv) {
    /* `thicket help [COMMAND]` is `thicket [COMMAND] --help`. */
    char *help[] = {argv[0], argc > 2 ? argv[2] : "--help", "--help", NULL};
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        argv = help;
        argc = COUNT_OF(help) - 1;
    }
    /* Whatever follows the first argument belongs to the command. */
    Operands name = parse_options(&usage, (Option[]){{0}}, argc < 2 ? argc : 2, argv);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name.items[0], commands[i].name) != 0) continue;
        int status = commands[i].command->run(argc - 1, argv + 1);
        return output_is_whole() ? status : EXIT_BAD_INPUT;
    }
    usage_error(&usage, "unknown command '%s'", name.items[0]);
}
