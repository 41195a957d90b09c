#include <stdio.h>
#include <stdlib.h>
#include <storage/data_folder.h>

#include "commands/commands.h"
#include "support/system.h"

static int run(int argc, char **argv) {
    Operands operands = parse_options(&backup_command.usage, (Option[]){{0}}, argc, argv);
    const char *folder = operands.items[0], *target = operands.items[1];
    bool has_damage;
    thk_error error;
    if (data_folder_back_up(folder, target, &has_damage, &error)) {
        complain("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    if (has_damage) {
        complain("%s is damaged, so %s holds only the rows that could be read; "
                 "`thicket verify` says which worlds are affected",
                 folder, target);
        return EXIT_BAD_INPUT;
    }
    printf("copied %s to %s\n", folder, target);
    return EXIT_SUCCESS;
}

const Command backup_command = {
    {"thicket backup", "FOLDER NEW_FOLDER", "Copy a data folder, also while its games run.",
     .min_operands = 2, .max_operands = 2},
    run,
};
