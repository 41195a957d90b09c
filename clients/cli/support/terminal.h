/* Prints text from games and brains with control characters escaped, so that it cannot control the
 * terminal. */
#ifndef THICKET_CLI_TERMINAL_H
#define THICKET_CLI_TERMINAL_H

#include <stdio.h>

#include <thicket/data.h>

/* Control characters and stray bytes become \xNN. Nil prints nothing. */
void terminal_print(FILE *out, thk_value text);

/* Any value on one line, with text in quotes, nil as `none` and floats to nine digits. */
void terminal_print_value(FILE *out, thk_value value);

/* Whether standard output is a terminal that takes escape sequences. */
bool terminal_takes_escapes(void);

/* Chooses the noun that goes with a count: "1 world", but "0 worlds" and "2 worlds". */
const char *noun_for(double count, const char *singular, const char *plural);

#endif
