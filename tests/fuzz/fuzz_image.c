/* The first byte picks a sample brain, and the rest is an image. What is accepted is played. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    thk_brain *brain = sample_brain(data[0] % SAMPLE_BRAINS);
    thk_world_def def = fuzz_world_def();
    thk_image image = {data + 1, size - 1};
    thk_world *world;
    if (thk_world_restore(brain, &def, fuzz_workspace(), image, &world, &(thk_error){0})) return 0;
    exercise(world, brain, 3);
    require_restorable(world, brain);
    thk_world_destroy(world);
    return 0;
}
