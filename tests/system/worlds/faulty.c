/* A plugin that crashes or hangs on request. Its second build decides differently and never
 * crashes, as a new version of a plugin may. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <thicket/plugin.h>
#include <unistd.h>

#ifdef IS_CHANGED
static const bool is_changed = true;
#else
static const bool is_changed = false;
#endif

static thk_result version_tick(thk_call *call) {
    (void)call;
    return is_changed ? THK_FAILURE : THK_SUCCESS;
}

static thk_result crash_tick(thk_call *call) {
    thk_value how;
    if (is_changed || !call->host->argument(call, 0, &how)) return THK_SUCCESS;
    if (thk_is_text(how, "abort")) abort();
    if (thk_is_text(how, "exit")) exit(EXIT_FAILURE);
    raise(SIGSEGV);
    return THK_FAILURE;
}

/* Holds its thread until the test creates the file "release". */
static thk_result hang_tick(thk_call *call) {
    (void)call;
    while (access("release", F_OK) != 0) usleep(1000);
    return THK_SUCCESS;
}

/* Holds the first thread that comes until a second thread comes, which creates the file "met". */
static thk_result meet_tick(thk_call *call) {
    (void)call;
    static atomic_size_t arrivals;
    if (++arrivals == 2) close(creat("met", 0600));
    while (arrivals < 2) usleep(100);
    return THK_SUCCESS;
}

static const thk_node_def nodes[] = {
    {.signature = "is_first_version()",
     .help = "Success in the first build.",
     .kind = THK_CONDITION,
     .tick = version_tick},
    {.signature = "crash(how: string)",
     .help = "Ends the process.",
     .kind = THK_CONDITION,
     .tick = crash_tick},
    {.signature = "hang()", .help = "Waits for a file.", .kind = THK_CONDITION, .tick = hang_tick},
    {.signature = "meet()",
     .help = "Waits for a thread.",
     .kind = THK_CONDITION,
     .tick = meet_tick},
};

const thk_plugin thicket_plugin = {.version = THK_PLUGIN_VERSION,
                                   .name = "faulty",
                                   .nodes = nodes,
                                   .node_count = sizeof nodes / sizeof *nodes};
