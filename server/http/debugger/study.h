/* What is kept about a world while somebody looks at it. */
#ifndef THICKETD_DEBUGGER_STUDY_H
#define THICKETD_DEBUGGER_STUDY_H

#include "views.h"

typedef struct Study Study;
struct Study {
    Past past;
    /* One for frames and one for stretches, so that neither undoes the other's work. */
    Player viewer, chronicler;
    Thought thought;
    uint64_t used_at;
    Study *prev, *next;
    thk_buffer name;
};

/* It knows nothing yet. `registry` allows tracing. */
Study *study_create(thk_value name, const thk_registry *registry, const Limits *limits,
                    const atomic_bool *is_interrupted);
void study_destroy(Study *study);

/* Catches up with the daemon's world of its name. */
thk_status study_follow(Study *study, Service *service, Errands *errands, thk_error *error);

/* Plays it through once, which checks it and leaves keyframes all along. The viewer is then at its
 * last tick. */
thk_status study_read_recording(Study *study, const char *path, thk_error *error);

#endif
