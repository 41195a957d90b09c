/* Prints the reference of nodes and functions. `reference` is what thk_registry_describe gives, or
 * a part of it in the same shape. */
#ifndef THICKET_CLI_REFERENCE_H
#define THICKET_CLI_REFERENCE_H

#include <thicket/data.h>

/* A line for each name. */
void reference_print_list(thk_value reference);

/* The whole page of each name. */
void reference_print_pages(thk_value reference);

/* The manual's page. */
void reference_print_markdown(thk_value reference);

#endif
