/* The tables of built-in functions. Each ends with an entry that has no signature. */
#ifndef THICKET_LIBRARY_FUNCTIONS_TABLES_H
#define THICKET_LIBRARY_FUNCTIONS_TABLES_H

#include "program/function.h"

extern const Function number_functions[], math_functions[], list_functions[], map_functions[],
    record_functions[], agent_functions[], space_functions[], list_search_functions[],
    scientific_functions[], float_text_functions[], position_functions[];

/* The best instruction set that this CPU supports. */
Isa isa_detect(void);

#endif
