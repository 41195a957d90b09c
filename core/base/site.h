/* A range of source text. */
#ifndef THICKET_BASE_SITE_H
#define THICKET_BASE_SITE_H

#include <thicket/syntax.h>

typedef thk_range Site;

/* The range from the start of `first` to the end of `last`. */
static inline Site site_spanning(Site first, Site last) {
    first.size = last.offset + last.size - first.offset;
    return first;
}

#endif
