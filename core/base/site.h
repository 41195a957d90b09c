/* A range of source text. */
#ifndef THICKET_BASE_SITE_H
#define THICKET_BASE_SITE_H

#include <stdint.h>

typedef struct {
    uint32_t source; /* indexes the brain's sources */
    uint32_t line;
    uint32_t offset, size; /* bytes */
} Site;

#endif
