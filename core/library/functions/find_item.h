/* Finds an item in a list or a queue. */
#ifndef THICKET_LIBRARY_FUNCTIONS_FIND_ITEM_H
#define THICKET_LIBRARY_FUNCTIONS_FIND_ITEM_H

#include "eval/call.h"

/* Returns the first index of operand `item` in operand `collection`, or -1. It spends no fuel. */
int64_t find_item(const FunctionCall *call, size_t collection, size_t item);

#endif
