/* Times every feature through every interface, at three sizes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "benchmarks.h"
#include "common/report.h"
#include "feature_run.h"
#include "support/own_daemon.h"
#include "support/system.h"

enum { EMBEDDED, C, PYTHON, TYPESCRIPT, COMMAND, INTERFACES };

static const char *const size_names[SIZES] = {"small", "usual", "large"};

static bool time_interface(int interface, const FeatureRun *run, Timing *timing) {
    static bool (*const senders[INTERFACES])(const FeatureRun *,
                                             Timing *) = {[C] = time_c_client,
                                                          [PYTHON] = time_python_client,
                                                          [TYPESCRIPT] = time_typescript_client,
                                                          [COMMAND] = time_command};
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    setenv("THICKET_ADDRESS", daemon.address, true);
    bool played = senders[interface](run, timing);
    return own_daemon_stop(&daemon) && played;
}

static bool measure_round(const Feature *feature, FeatureRun *run, bool embedded,
                          Samples *samples) {
    if (!feature->perform(run)) return false;
    if (run->has_timed_requests) samples_add(&samples[EMBEDDED], run->embedded.ns / run->units);
    for (int interface = C; interface < INTERFACES && !embedded; interface++) {
        bool recovers = feature->is_recovery && interface == C;
        if (!recovers && !(interface == COMMAND ? run->command[0] : run->has_timed_requests))
            continue;
        Timing timing = {0};
        if (!(recovers ? time_recovery(run, &timing) : time_interface(interface, run, &timing)))
            return false;
        if (interface != COMMAND && timing.starts != run->embedded.starts)
            return complain("%s: a client got %" PRIu64 " starts, and the engine gave %" PRIu64,
                            feature->name, timing.starts, run->embedded.starts);
        samples_add(&samples[interface], timing.ns / run->units);
    }
    return true;
}

static void print_markdown_row(const Feature *feature, Samples samples[SIZES][INTERFACES]) {
    printf("| %s | %s |", feature->name, feature->unit);
    for (int interface = 0; interface < INTERFACES; interface++) {
        const char *separator = " ";
        for (int size = 0; size < SIZES; size++) {
            if (!samples[size][interface].count) continue;
            printf("%s%.0f", separator, samples_median(&samples[size][interface]));
            separator = " / ";
        }
        fputs(" |", stdout);
    }
    putchar('\n');
}

static void report_feature(const Feature *feature, Samples samples[SIZES][INTERFACES]) {
    static const char *const interface_names[INTERFACES] = {"embedded", "C", "Python", "TypeScript",
                                                            "thicket"};
    char name[64], unit[32];
    snprintf(unit, sizeof unit, "ns/%s", feature->unit);
    report_heading("%s", feature->name);
    for (int interface = 0; interface < INTERFACES; interface++) {
        for (int size = 0; size < SIZES; size++) {
            if (!samples[size][interface].count) continue;
            snprintf(name, sizeof name, "%s, %s", interface_names[interface], size_names[size]);
            report((Figure){name, samples_median(&samples[size][interface]), .unit = unit});
        }
    }
}

static bool measure(const Feature *feature, const Settings *settings) {
    Samples samples[SIZES][INTERFACES] = {0};
    for (uint64_t round = 0; round < settings->runs; round++) {
        for (int size = 0; size < SIZES; size++) {
            if (settings->size && strcmp(settings->size, size_names[size]) != 0) continue;
            FeatureRun run = {feature->name, feature->sizes[size], .folder = settings->folder,
                              .programs = settings->programs};
            feature_run_begin(&run);
            bool right = measure_round(feature, &run, settings->embedded_only, samples[size]);
            feature_run_end(&run);
            if (!right) return false;
        }
    }
    if (settings->markdown) print_markdown_row(feature, samples);
    else report_feature(feature, samples);
    return true;
}

const char *feature_name(size_t index) { return features[index].name; }

bool is_feature_size(const char *name) {
    for (int size = 0; size < SIZES; size++) {
        if (strcmp(size_names[size], name) == 0) return true;
    }
    return false;
}

bool bench_features(const Settings *settings) {
    if (settings->markdown) {
        puts("| feature | ns per | embedded | C | Python | TypeScript | `thicket` |\n"
             "|---|---|---|---|---|---|---|");
    }
    bool right = true;
    for (size_t i = 0; features[i].name; i++) {
        if (wants_part(settings, i)) right &= measure(&features[i], settings);
    }
    return right;
}
