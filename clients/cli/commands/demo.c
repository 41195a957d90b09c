#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/commands.h"
#include "play.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/own_daemon.h"
#include "support/system.h"
#include "support/terminal.h"

/* A demo whose output is not a terminal must end by itself. */
enum { UNWATCHED_TICKS = 1200 };

enum { WAITING_US = 100000 };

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

/* Stops the daemon afterwards. A daemon that serves the debugger keeps running until Ctrl-C. */
static bool play_against(OwnDaemon *daemon, const Game *game, const PlayOptions *play) {
    thk_client *client = connect_or_complain(client_def_for(daemon->address));
    thk_error error;
    bool played = client && (play_game(game, client, play, &error) == THK_OK ||
                             complain("%s: %s", game->name, error.message));
    thk_client_close(client);
    while (played && daemon->url[0] && !interrupted() && !ferror(stdout)) usleep(WAITING_US);
    return own_daemon_stop(daemon) && played;
}

static bool play_for_debugger(const Game *game, const PlayOptions *play) {
    const char *temporary = environment_text("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/thicket-demo-XXXXXX", temporary ? temporary : P_tmpdir);
    if (!mkdtemp(folder)) return complain("cannot create %s: %s", folder, strerror(errno));
    OwnDaemon daemon;
    bool played = own_daemon_start_debugging(&daemon, folder);
    if (played) {
        setvbuf(stdout, NULL, _IOLBF, 0);
        printf("The debugger is at %s until Ctrl-C.\n", daemon.url);
        printf("For `thicket top` and `thicket inspect %s ID`, add --address %s\n", game->name,
               daemon.address);
        played = play_against(&daemon, game, play);
    }
    remove_folder(folder);
    return played;
}

static int run(int argc, char **argv) {
    PlayOptions play = {.seed = 1, .should_stop = interrupted};
    bool debug = false;
    Option options[] = {
        {"ticks", "N", "play this many at full speed, as text", .count = &play.ticks, .min = 1,
         .max = 1e12},
        {"trace", NULL, "print each command, as text", .flag = &play.trace},
        {"seed", "N", "choose another course of events", .count = &play.seed, .max = UINT32_MAX},
        {"debug", NULL, "serve the debugger, and print its and the daemon's address",
         .flag = &debug},
        {0},
    };
    Operands name = parse_options(&demo_command.usage, options, argc, argv);
    const Game *game = name.count ? find_game(name.items[0]) : example_games[0];
    play.draw = !play.ticks && !play.trace && !debug && terminal_takes_escapes();
    play.paced = play.draw || (debug && !play.ticks);
    if (!play.paced && !play.ticks) play.ticks = UNWATCHED_TICKS;

    catch_interrupts();
    OwnDaemon daemon;
    bool played = debug ? play_for_debugger(game, &play)
                        : own_daemon_start(&daemon, 1) && play_against(&daemon, game, &play);
    return played ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command demo_command = {
    {"thicket demo", "[NAME]", "Start a daemon and play an example game against it.",
     .max_operands = 1, .print_more_help = print_games},
    run,
};
