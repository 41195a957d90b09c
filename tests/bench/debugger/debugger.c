/* Runs measure.py, which drives the browser, and reports the figures that it prints. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks.h"
#include "common/report.h"
#include "support/system.h"

#define TESTS "'" SOURCE_ROOT "'/tests"
#define COMMAND                                                                                    \
    "PYTHONPATH=" TESTS "/system/cli:" TESTS "/system/daemon:" TESTS                               \
    "/system/debugger /usr/bin/python3 -B " TESTS "/bench/debugger/measure.py"

/* A line is a heading, or a figure as "NAME<tab>MILLISECONDS<tab>TARGET". */
static void report_line(char *line) {
    const char *name = strsep(&line, "\t");
    if (line) {
        double ms = strtod(line, &line);
        report((Figure){name, ms, "ms", .target = strtod(line, NULL)});
    } else {
        report_heading("%s", name);
    }
}

bool bench_debugger(const Settings *settings) {
    setenv("THICKET_BIN", settings->programs, true);
    FILE *output = popen(COMMAND, "re");
    if (!output) return complain("cannot run %s", COMMAND);
    for (char line[256]; fgets(line, sizeof line, output);) {
        line[strcspn(line, "\n")] = '\0';
        report_line(line);
    }
    return pclose(output) == 0 || complain("%s failed", COMMAND);
}
