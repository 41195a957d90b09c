/* The daemon's plain numbers, listed once for `stats` and for the metrics. */
#ifndef THICKETD_FIGURES_H
#define THICKETD_FIGURES_H

#include "worlds/service.h"

typedef struct {
    const char *key;    /* in `stats` */
    const char *metric; /* after "thicket_"; NULL if the metrics have it in more detail */
    const char *help;
    uint64_t value; /* nanoseconds where the metric is in seconds */
} Figure;

enum { MOST_FIGURES = 64 };

typedef struct {
    Figure items[MOST_FIGURES]; /* up to one without a key */
} Figures;

/* On the loop. It takes time in line with the number of worlds. */
Figures figures_read(const Service *service);

#endif
