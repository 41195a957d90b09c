/* The clock, signals and messages, as every command-line program here needs them. */
#ifndef THICKET_CLI_SYSTEM_H
#define THICKET_CLI_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <thicket/wire/memory.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MAP_OF(entries) thk_map(entries, COUNT_OF(entries))
/* The arguments of a "%.*s" for a value that is text or nil. */
#define TEXT(value) (int)(value).count, (value).kind == THK_TEXT ? (value).as.text : ""
#define NS_PER_SECOND 1000000000

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* For uthash in pddl/. Other code calls thk_wire_allocate_array itself. */
#define allocate thk_wire_allocate_array

/* NULL if the variable is unset or empty. */
const char *environment_text(const char *name);

/* Monotonic time. */
int64_t now_ns(void);

/* From now on Ctrl-C and the like only make `interrupted` true, so that the caller can clean up,
 * and writing to a closed pipe is an error rather than the end. */
void catch_interrupts(void);
bool interrupted(void);

/* Prints a line, after the program's name, to standard error. Returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
