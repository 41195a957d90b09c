/* The options that describe a plan query, for `thicket plan` and `thicket load`. */
#ifndef THICKET_CLI_PLAN_OPTIONS_H
#define THICKET_CLI_PLAN_OPTIONS_H

#include <thicket/data.h>

#include "support/options.h"

typedef struct {
    const char *goal, *search, *entities_path;
    TextList assignments;
    uint64_t budget; /* 0 leaves it to the daemon */

    /* Filled in by plan_options_read. */
    bool fast;
    thk_value state, entities;
} PlanOptions;

/* Entries for a table of options. */
#define PLAN_OPTIONS(query)                                                                        \
    {"goal", "E", "the condition to bring about", .text = &(query)->goal},                         \
        {"state", "NAME=VALUE", "a value to start from; may be repeated",                          \
         .list = &(query)->assignments},                                                           \
        {"entities", "FILE", "the things around the agent, as a JSON array of updates",            \
         .text = &(query)->entities_path},                                                         \
        {"search", "KIND", "optimal, or fast for any plan", .text = &(query)->search}, {           \
        "budget", "N", "give up after this much work", .count = &(query)->budget, .min = 1,        \
                                                       .max = 1e18                                 \
    }

/* Exits on bad usage; complains and returns false on bad input. Either way the caller frees it. */
bool plan_options_read(PlanOptions *options, const Usage *usage);
void plan_options_free(PlanOptions *options);

/* Fills `array`, for json_free. Complains and returns false unless the file is a JSON array. */
bool read_json_array(const char *path, thk_value *array);

#endif
