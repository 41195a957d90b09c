/* Times every feature through every interface, at three sizes, and prints a Markdown table. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "support/files.h"
#include "support/options.h"
#include "support/own_daemon.h"
#include "support/system.h"
#include "trial.h"

enum { EMBEDDED, C, PYTHON, TYPESCRIPT, COMMAND, INTERFACES };

typedef struct {
    uint64_t runs;
    const char *size; /* NULL for all */
    bool embedded;    /* and no other interface */
    const char *folder;
} Choices;

static const char *const size_names[SIZES] = {"small", "usual", "large"};

static bool play_through(int interface, const Trial *trial, Timing *timing) {
    static bool (*const players[INTERFACES])(const Trial *,
                                             Timing *) = {[C] = play_in_c,
                                                          [PYTHON] = play_in_python,
                                                          [TYPESCRIPT] = play_in_typescript,
                                                          [COMMAND] = play_by_command};
    OwnDaemon daemon;
    if (!own_daemon_start(&daemon, 0)) return false;
    setenv("THICKET_ADDRESS", daemon.address, true);
    bool played = players[interface](trial, timing);
    return own_daemon_stop(&daemon) && played;
}

static bool measure_round(const Feature *feature, Trial *trial, bool embedded, Samples *samples) {
    if (!feature->run(trial)) return false;
    if (trial->has_requests) samples_add(&samples[EMBEDDED], trial->embedded.ns / trial->units);
    for (int interface = C; interface < INTERFACES && !embedded; interface++) {
        bool recovers = feature->is_recovery && interface == C;
        if (!recovers && !(interface == COMMAND ? trial->command[0] : trial->has_requests))
            continue;
        Timing timing = {0};
        if (!(recovers ? play_and_recover(trial, &timing)
                       : play_through(interface, trial, &timing)))
            return false;
        if (interface != COMMAND && timing.starts != trial->embedded.starts)
            return complain("%s: a client got %" PRIu64 " starts, and the engine gave %" PRIu64,
                            feature->name, timing.starts, trial->embedded.starts);
        samples_add(&samples[interface], timing.ns / trial->units);
    }
    return true;
}

static bool measure(const Feature *feature, const Choices *choices) {
    Samples samples[SIZES][INTERFACES] = {0};
    for (uint64_t run = 0; run < choices->runs; run++) {
        for (int size = 0; size < SIZES; size++) {
            if (choices->size && strcmp(choices->size, size_names[size]) != 0) continue;
            Trial trial = {feature->name, feature->sizes[size], .folder = choices->folder};
            trial_begin(&trial);
            bool right = measure_round(feature, &trial, choices->embedded, samples[size]);
            trial_end(&trial);
            if (!right) return false;
        }
    }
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
    return true;
}

static void print_features(void) {
    fputs("\nfeatures:", stdout);
    for (const Feature *feature = features; feature->name; feature++) printf(" %s", feature->name);
    putchar('\n');
}

static const Usage usage = {
    .program = "thicket-bench-features",
    .operands = "[FEATURE...]",
    .summary = "Time features through each interface, in ns per unit: small / usual / large.",
    .max_operands = -1,
    .print_more_help = print_features,
};

static const Feature *find_feature(const char *name) {
    for (const Feature *feature = features; feature->name; feature++) {
        if (strcmp(feature->name, name) == 0) return feature;
    }
    usage_error(&usage, "there is no feature '%s'", name);
}

static void check_size(const char *name) {
    for (int size = 0; size < SIZES; size++) {
        if (strcmp(size_names[size], name) == 0) return;
    }
    usage_error(&usage, "there is no size '%s'", name);
}

int main(int argc, char **argv) {
    char folder[] = FOLDER_TEMPLATE;
    Choices choices = {.runs = 3, .folder = folder};
    Option options[] = {
        {"runs", "N", "take the median of this many", .count = &choices.runs, .min = 1,
         .max = MAX_RUNS},
        {"size", "SIZE", "only small, usual or large", .text = &choices.size},
        {"embedded", NULL, "only the embedded engine", .flag = &choices.embedded},
        {0},
    };
    Operands names = parse_options(&usage, options, argc, argv);
    for (size_t i = 0; i < names.count; i++) find_feature(names.items[i]);
    if (choices.size) check_size(choices.size);
    if (!mkdtemp(folder)) return !complain("cannot create %s: %s", folder, strerror(errno));

    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("| feature | ns per | embedded | C | Python | TypeScript | `thicket` |\n"
         "|---|---|---|---|---|---|---|");
    bool right = true;
    for (size_t i = 0; names.count ? i < names.count : features[i].name != NULL; i++)
        right &= measure(names.count ? find_feature(names.items[i]) : &features[i], &choices);
    remove_folder(folder);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
