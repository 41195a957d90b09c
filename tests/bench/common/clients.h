/* The settings of the C clients that the benchmarks use. */
#ifndef THICKET_BENCH_CLIENTS_H
#define THICKET_BENCH_CLIENTS_H

#include "support/connect.h"

/* Set by --waiting. No client then attaches, so a daemon without world.attach can be measured. */
extern bool all_clients_wait;

thk_client_def bench_client_def(const char *address);

#endif
