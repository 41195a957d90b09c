#include <inttypes.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/system.h"
#include "support/terminal.h"

/* No reply, and so no saved image, can be larger. */
enum { MAX_IMAGE_MEBIBYTES = 4096 };

static void print_summary(thk_value summary) {
    fputs("restored world '", stdout);
    terminal_print(stdout, thk_get(summary, "world"));
    fputs("' with brain '", stdout);
    terminal_print(stdout, thk_get(summary, "brain"));
    printf("'; agents: %" PRIu64 ", entities: %" PRIu64 "\n", thk_get(summary, "agents").as.uint,
           thk_get(summary, "entities").as.uint);
}

static bool restore(const char *address, const char *world, const char *brain, const char *image,
                    size_t size) {
    thk_client *client = connect_or_complain(client_def_for_images(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_restore_world(client, world, brain, image, size, &reply);
    bool is_restored = succeeded(&reply, "restoring the world");
    if (is_restored) print_summary(reply.result);
    thk_client_close(client);
    return is_restored;
}

static int run(int argc, char **argv) {
    const char *address, *brain = NULL;
    Option options[] = {
        {"brain", "NAME", "load the saved brain under this name", .text = &brain},
        DAEMON_OPTIONS(&address),
        {0},
    };
    Operands operands = parse_options(&restore_command.usage, options, argc, argv);
    size_t size;
    char *image = read_file_up_to(operands.items[1], MAX_IMAGE_MEBIBYTES, &size);
    bool is_restored = image && restore(address, operands.items[0], brain, image, size);
    free(image);
    return is_restored ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command restore_command = {
    {"thicket restore", "WORLD FILE", "Make a world of a file that save wrote.", .min_operands = 2,
     .max_operands = 2},
    run,
};
