/* A thicketd of the program's own, on a free loopback port, which never outlives the program. */
#ifndef THICKET_CLI_OWN_DAEMON_H
#define THICKET_CLI_OWN_DAEMON_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 once it has ended */
    char address[64];
    char url[80]; /* of its debugger, if it serves one */
    FILE *log;    /* its standard error, shown only if it fails */
} OwnDaemon;

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Makes every later start run the thicketd in `folder`, and no other. Borrows `folder`. */
void own_daemon_use_folder(const char *folder);

/* Runs the thicketd beside this program, or else the one on PATH, with further arguments such as
 * FLAGS("--in-memory"). Complains and returns false if it doesn't start. */
bool own_daemon_start_with(OwnDaemon *daemon, const char *const *flags);
/* One that keeps its worlds in memory. `threads` 0 leaves the choice to the daemon. */
bool own_daemon_start(OwnDaemon *daemon, unsigned threads);
/* One that stores them in `folder`, with the limit `history_bytes` unless that is 0. */
bool own_daemon_start_storing(OwnDaemon *daemon, const char *folder, unsigned history_bytes);
/* One that stores them too, and serves HTTP on another free port. */
bool own_daemon_start_debugging(OwnDaemon *daemon, const char *folder);

/* Complains and returns false unless it ends cleanly on that signal. The log stays open. */
bool own_daemon_end(OwnDaemon *daemon, int signal_number);
/* The same with SIGTERM, unless it has ended; then closes the log. */
bool own_daemon_stop(OwnDaemon *daemon);

#endif
