/* A daemon's figures and worlds at one moment. */
#ifndef THICKET_CLI_MONITOR_SAMPLE_H
#define THICKET_CLI_MONITOR_SAMPLE_H

#include <thicket/client.h>
#include <thicket/wire/buffer.h>

typedef struct {
    thk_value summary; /* from `world.list` */
    thk_value name;
    double ticks, ticks_per_second, agents;
} WorldRow;

/* A zeroed struct is empty. */
typedef struct {
    thk_buffer packed[2], arenas[2]; /* copies of the replies, which the values point into */
    thk_value stats;
    WorldRow *worlds; /* by name */
    size_t world_count;
} Sample;

/* Complains and returns false on failure. Either way the caller frees `sample`. */
bool sample_take(thk_client *client, Sample *sample);
void sample_free(Sample *sample);

/* Compares two WorldRows, for qsort and bsearch. */
int world_row_compare_names(const void *left, const void *right);

#endif
