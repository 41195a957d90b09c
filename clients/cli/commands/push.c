#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/system.h"

/* "ai/guards.brain" gives "guards". The caller frees it. */
static char *stem_of(const char *path) {
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    size_t size = dot && dot != base ? (size_t)(dot - base) : strlen(base);
    return memcpy(allocate(size + 1, 1), base, size);
}

static void print_names(const char *what, thk_value names) {
    printf("  %s:", what);
    for (uint32_t i = 0; i < names.count; i++) {
        thk_value name = thk_item(names, i);
        printf(" %.*s", (int)name.count, name.as.text);
    }
    putchar('\n');
}

static bool push(const char *address, const char *name, const BrainFiles *files) {
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return false;
    thk_reply reply;
    thk_status status = brain_send(client, name, files->sources, files->count, &reply);
    if (status == THK_COMPILE) complain("brain '%s' was not loaded", name);
    else if (succeeded(&reply, "loading the brain")) {
        printf("loaded brain '%s'\n", name);
        print_names("trees", thk_get(reply.result, "trees"));
        print_names("actions", thk_get(reply.result, "actions"));
    }
    thk_client_close(client);
    return status == THK_OK;
}

static int run(int argc, char **argv) {
    const char *address, *name = NULL;
    Option options[] = {
        address_option(&address),
        {"name", "NAME", "the brain's name (default the first file's, less its extension)",
         .text = &name},
        {0},
    };
    Operands paths = parse_options(&push_command.usage, options, argc, argv);
    if (!name && is_standard_input(paths.items[0]))
        usage_error(&push_command.usage, "a brain from standard input needs --name");
    char *stem = stem_of(paths.items[0]);
    BrainFiles files;
    bool pushed = brain_files_read(&files, paths.items, paths.count) &&
                  push(address, name ? name : stem, &files);
    brain_files_free(&files);
    free(stem);
    return pushed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command push_command = {
    {"thicket push", "FILE...", "Load the files into a daemon as one brain.", .min_operands = 1,
     .max_operands = -1},
    run,
};
