/* The result of `plan`, for people to read. */
#ifndef THICKET_CLI_PLAN_TEXT_H
#define THICKET_CLI_PLAN_TEXT_H

#include <stdio.h>

#include <thicket/data.h>

void plan_print(FILE *out, thk_value result);

#endif
