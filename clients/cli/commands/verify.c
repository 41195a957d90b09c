#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <storage/data_folder.h>
#include <thicket/wire/text.h>

#include "commands/commands.h"
#include "support/plugins.h"
#include "support/system.h"

static void print_problem(thk_value world, const char *problem) {
    char line[1024];
    thk_wire_escape(line, sizeof line, thk_string(problem));
    if (world.kind == THK_NIL) puts(line);
    else printf("world %s: %s\n", thk_wire_show(world).text, line);
}

static int run(int argc, char **argv) {
    TextList plugin_paths;
    Option options[] = {plugin_option(&plugin_paths), {0}};
    const char *folder = parse_options(&verify_command.usage, options, argc, argv).items[0];
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    Verification found = {print_problem};
    thk_error error;
    thk_status status = data_folder_verify(folder, plugins->registry, &found, &error);
    plugin_set_destroy(plugins);
    if (status != THK_OK) {
        complain("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    printf("brains: %zu, worlds: %zu, images: %zu, ticks: %" PRIu64 "; problems: %zu\n",
           found.brains, found.worlds, found.images, found.ticks, found.problems);
    return found.problems == 0 ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command verify_command = {
    {"thicket verify", "FOLDER", "Check a data folder, and replay all of its history.",
     .min_operands = 1, .max_operands = 1},
    run,
};
