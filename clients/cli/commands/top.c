#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands/commands.h"
#include "monitor/top_text.h"
#include "support/connect.h"
#include "support/system.h"
#include "support/terminal.h"

enum { LINES_BESIDES_WORLDS = 11, USUAL_WORLDS = 20, NS_PER_MS = 1000000, LONGEST_SLEEP_MS = 100 };

typedef struct {
    double interval;
    uint64_t worlds; /* 0 is as many as fit */
    bool once, json;
} Settings;

static size_t worlds_to_show(const Settings *settings, bool redraws) {
    struct winsize size;
    if (settings->worlds) return settings->worlds;
    if (!redraws || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row) return USUAL_WORLDS;
    return size.ws_row > LINES_BESIDES_WORLDS ? size.ws_row - LINES_BESIDES_WORLDS : 1;
}

/* False if it was interrupted. */
static bool pause_for(double seconds) {
    int64_t end = now_ns() + (int64_t)(seconds * NS_PER_SECOND), left;
    while (!interrupted() && (left = (end - now_ns()) / NS_PER_MS) > 0)
        poll(NULL, 0, left < LONGEST_SLEEP_MS ? (int)left : LONGEST_SLEEP_MS);
    return !interrupted();
}

static void show(const Sample *before, const Sample *after, const Settings *settings) {
    bool redraws = !settings->once && !settings->json && terminal_takes_escapes();
    if (redraws) fputs("\033[H\033[J", stdout);
    (settings->json ? top_print_json : top_print_table)(before, after,
                                                        worlds_to_show(settings, redraws));
    if (!redraws && !settings->once && !settings->json) putchar('\n');
}

static bool watch(thk_client *client, const Settings *settings) {
    Sample before, after;
    bool answers = sample_take(client, &before);
    while (answers && pause_for(settings->interval)) {
        answers = sample_take(client, &after);
        if (answers) show(&before, &after, settings);
        sample_free(&before);
        before = after;
        if (settings->once || fflush(stdout) != 0) break;
    }
    sample_free(&before);
    return answers;
}

static int run(int argc, char **argv) {
    const char *address;
    Settings settings = {.interval = 1};
    Option options[] = {
        {"interval", "S", "seconds between reports", .number = &settings.interval, .min = 0.05,
         .max = 3600},
        {"once", NULL, "print one report, and stop", .flag = &settings.once},
        {"json", NULL, "print each report as a line of JSON", .flag = &settings.json},
        {"worlds", "N", "list this many of the busiest worlds", .count = &settings.worlds, .min = 1,
         .max = 1e9},
        DAEMON_OPTIONS(&address),
        {0},
    };
    parse_options(&top_command.usage, options, argc, argv);
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return EXIT_BAD_INPUT;
    /* A whole frame goes out at once, so that it doesn't flicker. */
    setvbuf(stdout, NULL, _IOFBF, 0);
    catch_interrupts();
    bool watched = watch(client, &settings);
    thk_client_close(client);
    return watched ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command top_command = {
    {"thicket top", "", "Show a daemon's live figures, and its busiest worlds.", .max_operands = 0},
    run,
};
