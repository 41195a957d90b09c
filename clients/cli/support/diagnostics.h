/* Prints errors and warnings about a file, in the form that editors know from compilers. */
#ifndef THICKET_CLI_DIAGNOSTICS_H
#define THICKET_CLI_DIAGNOSTICS_H

#include <containers/arena.h>
#include <thicket/core.h>

/* To standard error, with its excerpt if it has one. A line of 0 means the whole file. */
void diagnostic_print(const thk_diagnostic *item);

/* Reads the diagnostics of a daemon's reply into `arena`. Nil gives none. `file` is the name for
 * those that have none. */
thk_diagnostics diagnostics_from_wire(Arena *arena, thk_value list, const char *file);

#endif
