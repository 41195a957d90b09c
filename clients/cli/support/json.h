/* Values to and from JSON. */
#ifndef THICKET_CLI_JSON_H
#define THICKET_CLI_JSON_H

#include <stdio.h>

#include <thicket/data.h>

/* Fills `value`, for json_free. Complains and returns false if `text` isn't JSON. */
bool json_parse(const char *text, thk_value *value);
void json_free(thk_value value);

/* Writes one line, without its newline. A typed array is written as an array, and bytes that
 * aren't UTF-8 as {"hex": "..."}. */
void json_print(FILE *out, thk_value value);

#endif
