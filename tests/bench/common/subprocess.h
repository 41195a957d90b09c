/* Runs the programs that play a benchmark in another language, or from the command line. */
#ifndef THICKET_BENCH_SUBPROCESS_H
#define THICKET_BENCH_SUBPROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The starts of shell commands. Each is followed by a path under tests/bench/. Idle threads of
 * numpy's would spin, and be counted. */
#define PYTHON                                                                                     \
    "OPENBLAS_NUM_THREADS=1 PYTHONPATH='" SOURCE_ROOT "/clients/python' /usr/bin/python3 -B "      \
    "'" SOURCE_ROOT "'/tests/bench/"
#define NODE "node '" SOURCE_ROOT "'/tests/bench/"

/* Runs a shell command, and reads the `count` whole numbers that it prints. Complains and returns
 * false if it fails. */
bool run_for_numbers(const char *command, uint64_t *numbers, size_t count);

#endif
