#include "import/import.h"

#include <stdlib.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/system.h"

static int run(int argc, char **argv) {
    LeafChoices choices = {0};
    Option options[] = {{"action", "NAME", "this leaf runs in the game, and reports its end",
                         .list = &choices.actions},
                        {"condition", "NAME", "this leaf is a question, which a field answers",
                         .list = &choices.conditions},
                        {"event", "NAME", "this leaf is sent to the game, and succeeds at once",
                         .list = &choices.events},
                        {0}};
    Operands paths = parse_options(&import_command.usage, options, argc, argv);
    BrainFiles files;
    char *source = foreign_files_read(&files, paths.items, paths.count)
                       ? import_files(files.sources, files.count, &choices, stderr)
                       : NULL;
    brain_files_free(&files);
    if (!source) return EXIT_BAD_INPUT;
    fputs(source, stdout);
    free(source);
    return EXIT_SUCCESS;
}

const Command import_command = {
    {"thicket import", "FILE...", "Print brain source for behavior3 or BehaviorTree.CPP files.",
     .min_operands = 1, .max_operands = -1},
    run,
};
