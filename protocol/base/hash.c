#include <thicket/wire/hash.h>

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t thk_hash(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }

uint64_t thk_chain_next(uint64_t chain, uint64_t request_hash, uint64_t reply_hash) {
    uint64_t words[] = {htole64(chain), htole64(request_hash), htole64(reply_hash)};
    return thk_hash(words, sizeof words);
}
