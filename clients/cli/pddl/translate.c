/* Runs the stages, from PDDL to brain source. */
#include "pddl/grounder.h"

#include <stdio.h>

#include <thicket/syntax.h>

static bool run_stages(PddlReader *reader, const thk_source *domain, const thk_source *problem) {
    if (setjmp(reader->failure)) return false;
    pddl_read_files(reader, domain, problem);
    pddl_ground(reader);
    pddl_analyse_fluents(reader->task);
    return true;
}

bool strips_from_pddl(const thk_source *domain, const thk_source *problem, StripsTask *task,
                      PddlError *error) {
    *task = (StripsTask){0};
    PddlReader reader = {.task = task, .error = error};
    bool is_read = run_stages(&reader, domain, problem);
    HASH_CLEAR(hh, reader.atoms);
    HASH_CLEAR(hh, reader.instances);
    HASH_CLEAR(hh, reader.indexes);
    HASH_CLEAR(hh, reader.words);
    if (!is_read) strips_free(task);
    return is_read;
}

void strips_free(StripsTask *task) { scratch_free(&task->arena); }

bool pddl_translate(const thk_source *domain, const thk_source *problem, PddlBrain *brain,
                    PddlError *error) {
    StripsTask task;
    if (!strips_from_pddl(domain, problem, &task, error)) return false;
    char *source = strips_source(&task);
    bool fits = strlen(source) <= THK_MAX_LARGE_SOURCE_BYTES;
    if (fits) {
        *brain = (PddlBrain){source, strips_goal(&task)};
    } else {
        (void)snprintf(error->text, sizeof error->text,
                       "%.250s: as a brain this problem is over the limit of %d MiB",
                       problem->name ? problem->name : "pddl", THK_MAX_LARGE_SOURCE_BYTES >> 20);
        free(source);
    }
    strips_free(&task);
    return fits;
}
