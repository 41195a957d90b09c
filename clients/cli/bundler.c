/* `thicket bundle` as a program of its own. The build needs it before `thicket` exists, because
 * `thicket` embeds a bundle. */
#include <stdio.h>

#include "commands/commands.h"
#include "support/system.h"

int main(int argc, char **argv) {
    int status = bundle_command.run(argc, argv);
    return fflush(stdout) == 0 && !ferror(stdout) ? status : EXIT_BAD_INPUT;
}
