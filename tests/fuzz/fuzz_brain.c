/* The input is brain source. What compiles is played, saved and restored. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    thk_brain *brain = compile_text((const char *)data, size);
    if (!brain) return 0;
    thk_world_def def = fuzz_world_def();
    thk_world *world = thk_world_create(brain, &def);
    exercise(world, brain, 4);
    require_restorable(world, brain);
    thk_world_destroy(world);
    thk_brain_release(brain);
    return 0;
}
