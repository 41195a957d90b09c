/* Includes uthash, set up to abort when an allocation fails. */
#ifndef THICKET_WIRE_HASH_MAP_H
#define THICKET_WIRE_HASH_MAP_H

#include <thicket/wire/memory.h>

#define uthash_fatal(message) thk_wire_out_of_memory()
#include <uthash.h>

#endif
