/* Includes uthash, set up to abort when an allocation fails. */
#ifndef THICKET_WIRE_HASH_MAP_H
#define THICKET_WIRE_HASH_MAP_H

#include <thicket/wire/memory.h>

#define uthash_fatal(message) thk_wire_out_of_memory()
#include <uthash.h>

/* A table grows when one bucket has this many items. uthash's own 10 makes a look-up visit about
 * twice as many items, and in a large table each visit misses the cache. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

#endif
