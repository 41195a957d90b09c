#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "scenario/scenario.h"
#include "support/folders.h"
#include "support/plugins.h"
#include "support/system.h"

static int run(int argc, char **argv) {
    ScenarioOptions settings = {0};
    TextList plugin_paths;
    Option options[] = {
        {"only", "TEXT", "play the scenarios with this in their title", .text = &settings.only},
        {"trace", NULL, "print every start, cancel and amendment", .flag = &settings.traces},
        plugin_option(&plugin_paths),
        {0},
    };
    Operands paths = parse_options(&test_command.usage, options, argc, argv);
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    settings.registry = plugins->registry;
    Tally tally = {0};
    Arena arena = {0};
    FileList list = list_files(&arena, paths.items, paths.count, ".scenarios");
    size_t unsound = file_list_check(&list) ? 0 : list.problems.count;
    for (size_t i = 0; i < list.files.count; i++) {
        unsound += !scenarios_play(list.files.items[i], &settings, &tally);
        fflush(stdout);
    }
    scratch_free(&arena);
    plugin_set_destroy(plugins);

    bool played = tally.passed || tally.failed;
    if (!played && !unsound) complain("no scenario has '%s' in its title", settings.only);
    if (!played) return EXIT_BAD_INPUT;
    printf("%zu passed, %zu failed", tally.passed, tally.failed);
    if (unsound) printf(", %zu file%s not played", unsound, unsound == 1 ? "" : "s");
    putchar('\n');
    return tally.failed || unsound ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}

const Command test_command = {
    {"thicket test", "FILE...",
     "Play files or folders of scenarios against their brains, with no daemon.", .min_operands = 1,
     .max_operands = -1},
    run,
};
