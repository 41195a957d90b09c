/* The result of `plan`, for people to read. */
#ifndef THICKET_CLI_PLAN_TEXT_H
#define THICKET_CLI_PLAN_TEXT_H

#include <stdio.h>

#include <thicket/data.h>

void plan_print(FILE *out, thk_value result);
/* Only its `steps`, each on a line after its cost. */
void plan_print_steps(FILE *out, thk_value steps);

#endif
