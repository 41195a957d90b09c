/* What the fuzz targets share: sample brains, and a game that can play any brain. */
#ifndef THICKET_FUZZ_EXERCISE_H
#define THICKET_FUZZ_EXERCISE_H

#include <thicket/core.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which libFuzzer reports as a finding. */
void require(bool holds, const char *promise);

/* These last as long as the process. */
thk_registry *fuzz_registry(void);
thk_workspace *fuzz_workspace(void);

enum { FORMS_BRAIN, SAMPLE_BRAINS = 4 };
thk_brain *sample_brain(size_t index);

/* NULL if the source has an error. */
thk_brain *compile_text(const char *text, size_t size);

/* A world definition whose entity limit is so low that no input can take long. */
thk_world_def fuzz_world_def(void);

/* Creates an agent for each tree, and for `ticks` ticks signals, answers and removes them. */
void exercise(thk_world *world, const thk_brain *brain, unsigned ticks);

/* Saves the world, and requires that the image can be restored. */
void require_restorable(thk_world *world, thk_brain *brain);

#endif
