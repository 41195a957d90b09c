#include <stdlib.h>
#include <unistd.h>

#include "commands/commands.h"
#include "play.h"
#include "support/connect.h"
#include "support/own_daemon.h"
#include "support/system.h"

/* Output that nobody is watching must end by itself. */
enum { UNWATCHED_TICKS = 1200 };

static void print_games(void) {
    puts("\ngames:");
    for (const Game *const *game = example_games; *game; game++)
        printf("  %-7s %s\n", (*game)->name, (*game)->summary);
}

static const Game *find_game(const char *name) {
    for (const Game *const *game = example_games; *game; game++) {
        if (strcmp((*game)->name, name) == 0) return *game;
    }
    usage_error(&demo_command.usage, "there is no game '%s'", name);
}

static bool terminal_can_draw(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

static int run(int argc, char **argv) {
    PlayOptions play = {.seed = 1, .should_stop = interrupted};
    Option options[] = {
        {"ticks", "N", "play this many at full speed, as text", .count = &play.ticks, .min = 1,
         .max = 1e12},
        {"trace", NULL, "print each command, as text", .flag = &play.trace},
        {"seed", "N", "choose another course of events", .count = &play.seed, .max = UINT32_MAX},
        {0},
    };
    Operands name = parse_options(&demo_command.usage, options, argc, argv);
    const Game *game = name.count ? find_game(name.items[0]) : example_games[0];
    play.draw = !play.ticks && !play.trace && terminal_can_draw();
    if (!play.draw && !play.ticks) play.ticks = UNWATCHED_TICKS;

    catch_interrupts();
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 1)) return EXIT_BAD_INPUT;
    thk_client *client = connect_or_complain(client_def_for(daemon.address));
    thk_error error;
    bool played = client && (play_game(game, client, &play, &error) == THK_OK ||
                             complain("%s: %s", game->name, error.message));
    thk_client_close(client);
    return own_daemon_stop(&daemon) && played ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command demo_command = {
    {"thicket demo", "[NAME]", "Start a daemon and play an example game against it.",
     .max_operands = 1, .print_more_help = print_games},
    run,
};
