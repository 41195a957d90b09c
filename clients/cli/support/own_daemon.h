/* A thicketd of the program's own, on a free loopback port, which never outlives the program. */
#ifndef THICKET_CLI_OWN_DAEMON_H
#define THICKET_CLI_OWN_DAEMON_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    char address[64];
    char url[80]; /* of its debugger, if it serves one */
    FILE *log;    /* its standard error, shown only if it fails */
} OwnDaemon;

/* Runs the thicketd beside this program, or else the one on PATH. `threads` 0 leaves the choice to
 * the daemon. Complains and returns false if it doesn't start. */
bool own_daemon_start(OwnDaemon *daemon, unsigned threads);
/* That one keeps its worlds in memory. This one stores them in `folder`, with a limit
 * history_bytes unless that is 0. */
bool own_daemon_start_storing(OwnDaemon *daemon, const char *folder, unsigned history_bytes);
/* This one stores them too, and serves HTTP on another free port. */
bool own_daemon_start_debugging(OwnDaemon *daemon, const char *folder);

/* Complains and returns false unless it ends cleanly. */
bool own_daemon_stop(OwnDaemon *daemon);

#endif
