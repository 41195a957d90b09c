/* Each entry is stored in the tick's results, after the length and the words of its key. */
#include "state/tick_cache.h"

void *tick_cache_entry(Tick *tick, const uint64_t *key, size_t key_words, size_t bytes) {
    uint64_t hash = 0, *stored = NULL;
    for (size_t i = 0; i < key_words; i++) hash = hash_add(hash, key[i]);
    for (; (stored = idmap_get_pointer(&tick->cache->entries, hash)); hash++) {
        if (stored[0] == key_words && memcmp(&stored[1], key, key_words * sizeof *key) == 0)
            return &stored[1 + key_words];
    }
    stored = scratch_zeroed(tick->results, (1 + key_words) * sizeof *key + bytes);
    stored[0] = key_words;
    memcpy(&stored[1], key, key_words * sizeof *key);
    idmap_put_pointer(&tick->cache->entries, tick->buffers, hash, stored);
    return &stored[1 + key_words];
}
