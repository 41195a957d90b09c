/* The output of `thicket top`: the rates between two samples, as a table or as JSON. */
#ifndef THICKET_CLI_MONITOR_TOP_TEXT_H
#define THICKET_CLI_MONITOR_TOP_TEXT_H

#include "monitor/sample.h"

/* Each prints what happened from `before` to `after`, with at most `most_worlds` of the busiest. */
void top_print_table(const Sample *before, const Sample *after, size_t most_worlds);
void top_print_json(const Sample *before, const Sample *after, size_t most_worlds);

#endif
