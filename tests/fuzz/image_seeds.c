/* Writes the seeds of fuzz_image.c into a folder, so that they always have the current format. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "exercise.h"

static void write_seed(const char *folder, size_t sample, unsigned ticks) {
    thk_world_def def = fuzz_world_def();
    thk_world *world = thk_world_create(sample_brain(sample), &def);
    exercise(world, sample_brain(sample), ticks);
    thk_image image = thk_world_save(world, fuzz_workspace());

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/brain-%zu-tick-%u", folder, sample, ticks);
    FILE *file = fopen(path, "wb");
    require(file, "the folder can be written to");
    fputc((int)sample, file);
    fwrite(image.bytes, 1, image.size, file);
    require(fclose(file) == 0, "the seed can be written");
    free((void *)image.bytes);
    thk_world_destroy(world);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: fuzz-image-seeds FOLDER");
    for (size_t sample = 0; sample < SAMPLE_BRAINS; sample++) {
        for (unsigned ticks = 1; ticks <= 16; ticks *= 2) write_seed(argv[1], sample, ticks);
    }
    return 0;
}
