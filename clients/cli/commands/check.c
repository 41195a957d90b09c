#include <stdlib.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/system.h"

static int run(int argc, char **argv) {
    Operands paths = parse_options(&check_command.usage, (Option[]){{0}}, argc, argv);
    BrainFiles files;
    bool sound = brain_files_read(&files, paths.items, paths.count) && brain_files_compile(&files);
    brain_files_free(&files);
    return sound ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command check_command = {
    {"thicket check", "FILE...", "Compile the files as one brain, and print errors and warnings.",
     .min_operands = 1, .max_operands = -1},
    run,
};
