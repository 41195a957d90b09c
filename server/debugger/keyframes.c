#include "debugger/keyframes.h"

#include <stdlib.h>

static void drop(Keyframes *keyframes, Keyframe **link) {
    Keyframe *keyframe = *link;
    *link = keyframe->next;
    keyframes->bytes -= keyframe->source.size + keyframe->snapshot.size;
    thk_buffer_free(&keyframe->source);
    thk_buffer_free(&keyframe->snapshot);
    free(keyframe);
}

/* The keyframe whose removal leaves the shortest gap. NULL if only the oldest and the newest are
 * left. */
static Keyframe **least_missed(const Keyframes *keyframes) {
    Keyframe **found = NULL;
    uint64_t shortest = UINT64_MAX;
    for (Keyframe *before = keyframes->oldest; before->next && before->next->next;
         before = before->next) {
        uint64_t gap = before->next->next->tick - before->tick;
        if (gap >= shortest) continue;
        shortest = gap;
        found = &before->next;
    }
    return found;
}

void keyframes_add(Keyframes *keyframes, uint64_t tick, uint64_t position, thk_value source,
                   thk_buffer snapshot, size_t most_bytes) {
    Keyframe **link = &keyframes->oldest;
    while (*link && (*link)->tick <= tick) link = &(*link)->next;
    Keyframe *added = thk_wire_allocate(sizeof *added);
    *added = (Keyframe){tick, position, .snapshot = snapshot, .next = *link};
    thk_buffer_append(&added->source, source.as.text, source.count);
    *link = added;
    keyframes->bytes += source.count + snapshot.size;
    while (keyframes->bytes > most_bytes && (link = least_missed(keyframes))) drop(keyframes, link);
}

const Keyframe *keyframes_find(const Keyframes *keyframes, uint64_t tick) {
    const Keyframe *found = NULL;
    for (const Keyframe *at = keyframes->oldest; at && at->tick <= tick; at = at->next) found = at;
    return found;
}

void keyframes_drop_before(Keyframes *keyframes, uint64_t tick) {
    while (keyframes->oldest && keyframes->oldest->tick < tick) drop(keyframes, &keyframes->oldest);
}
