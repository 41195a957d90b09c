/* The daemon of an earlier build, which --earlier names. It runs beside the current one. */
#ifndef THICKET_BENCH_EARLIER_BUILD_H
#define THICKET_BENCH_EARLIER_BUILD_H

#include "benchmarks.h"
#include "support/own_daemon.h"

/* Starts it with --in-memory. Its clients must not attach, because it may have no world.attach.
 * Complains and returns false if it does not start. */
bool earlier_daemon_start(const Settings *settings, OwnDaemon *daemon);

#endif
