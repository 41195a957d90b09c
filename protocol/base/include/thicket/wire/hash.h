/* The hashes that stored data and the protocol depend on. They never change. */
#ifndef THICKET_WIRE_HASH_H
#define THICKET_WIRE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3, 64 bits. */
uint64_t thk_hash(const void *bytes, size_t size);

/* A world's chain is a hash of its ticks so far. This gives the chain after one more tick, from the
 * thk_hash of that tick's packed parameters and of its packed result. `chain` is 0 before a world's
 * first tick, and before every resync. */
uint64_t thk_chain_next(uint64_t chain, uint64_t request_hash, uint64_t reply_hash);

#endif
