/* uthash, under the same policy as every other allocation. */
#ifndef THICKET_WIRE_HASH_MAP_H
#define THICKET_WIRE_HASH_MAP_H

#include <thicket/wire/buffer.h>

#define uthash_fatal(message) thk_wire_out_of_memory()
#include <uthash.h>

#endif
