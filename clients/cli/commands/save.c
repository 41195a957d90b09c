#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/system.h"

static bool save(thk_client *client, const char *world, const char *path) {
    thk_entry params[] = {thk_pair("world", thk_string(world))};
    thk_reply reply;
    thk_client_call(client, "world.save", MAP_OF(params), &reply);
    if (!succeeded(&reply, "saving the world")) return false;
    thk_value image = thk_get(reply.result, "image");
    if (image.kind != THK_TEXT) return complain("the daemon's reply has no image");
    if (!write_file(path, image.as.text, image.count)) return false;
    fprintf(stderr, "wrote %s: %zu bytes\n", path, (size_t)image.count);
    return true;
}

static int run(int argc, char **argv) {
    const char *address;
    Option options[] = {DAEMON_OPTIONS(&address), {0}};
    Operands operands = parse_options(&save_command.usage, options, argc, argv);
    thk_client *client = connect_or_complain(client_def_for_images(address));
    bool is_saved = client && save(client, operands.items[0], operands.items[1]);
    thk_client_close(client);
    return is_saved ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command save_command = {
    {"thicket save", "WORLD FILE", "Write a world, with its brain, to a file.", .min_operands = 2,
     .max_operands = 2},
    run,
};
