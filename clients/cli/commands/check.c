#include <stdlib.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/plugins.h"
#include "support/system.h"

static int run(int argc, char **argv) {
    TextList plugin_paths;
    Option options[] = {plugin_option(&plugin_paths), {0}};
    Operands paths = parse_options(&check_command.usage, options, argc, argv);
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    BrainFiles files;
    bool sound = brain_files_read(&files, paths.items, paths.count) &&
                 brain_files_compile_with(&files, plugins->registry);
    brain_files_free(&files);
    plugin_set_destroy(plugins);
    return sound ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command check_command = {
    {"thicket check", "FILE...",
     "Compile files and folders as one brain, and print errors and warnings.", .min_operands = 1,
     .max_operands = -1},
    run,
};
