/* Collects errors and warnings, and turns them into diagnostics with a column and an excerpt. */
#ifndef THICKET_SYNTAX_DIAGNOSTICS_H
#define THICKET_SYNTAX_DIAGNOSTICS_H

#include "base/memory.h"
#include "base/site.h"

#include <thicket/core.h>

typedef struct {
    Site site;
    bool is_error;
    const char *message;
} Finding;

typedef struct {
    Arena *arena;
    const thk_source *sources;
    VECTOR(Finding) findings;
    size_t errors, warnings;
    size_t repeats; /* all errors, also those that were dropped as duplicates */
    bool stopped;   /* a limit was passed, so the compiler must stop */
} Report;

/* Each position is reported only once, however often its tree or `let` is expanded. */
void report_error(Report *report, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Report *report, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
/* `bytes` is the size of all sources up to and including `source`. If that passes `limit`, this
 * reports an error, stops the report and returns false. */
bool report_check_size(Report *report, uint32_t source, size_t bytes, size_t limit);
uint32_t report_column(const Report *report, Site site);
thk_diagnostics report_finish(Report *report);

/* The bytes of a byte order mark at the start of `source`: 3 or 0. */
size_t source_bom_size(const thk_source *source);

#endif
