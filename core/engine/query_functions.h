/* The functions that only a query can call. They read the blocks of other agents, which a thinking
 * agent may not do. */
#ifndef THICKET_ENGINE_QUERY_FUNCTIONS_H
#define THICKET_ENGINE_QUERY_FUNCTIONS_H

#include "program/function.h"

extern const Function query_functions[];

/* Reads a var of another entity. Its operands are the entity, and a read of the var. */
extern const Function var_of_function;

#endif
