#include "worlds/brain_version.h"

#include <replay/bytes.h>
#include <stdlib.h>

BrainVersion *brain_version_create(thk_value name, thk_value source, thk_brain *compiled,
                                   _Atomic uint64_t *memory_used) {
    size_t size = sizeof(BrainVersion) + name.count + source.count;
    BrainVersion *version = thk_wire_allocate(size);
    atomic_init(&version->references, 1);
    version->stored.name = place_bytes(version->bytes, name);
    version->stored.source = place_bytes(version->bytes + name.count, source);
    version->compiled = compiled;
    version->memory_bytes = size + (compiled ? thk_brain_bytes(compiled) : 0);
    version->memory_used = memory_used;
    *memory_used += version->memory_bytes;
    return version;
}

BrainVersion *brain_version_retain(BrainVersion *version) {
    version->references++;
    return version;
}

void brain_version_release(BrainVersion *version) {
    if (!version || --version->references > 0) return;
    *version->memory_used -= version->memory_bytes;
    thk_brain_release(version->compiled);
    free(version);
}
