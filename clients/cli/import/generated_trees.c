/* Trees that the output defines for itself, where no built-in node has the same meaning. */
#include <math.h>

#include "import/importer.h"

/* Rounds within a tick hold a list of their numbers, and burn fuel. */
enum { MOST_ROUNDS_AT_ONCE = 1000 };

static const struct {
    const char *name, *source;
} helpers[] = {
    [HELPER_REPEAT] =
        {"repeat_at_once",
         "# As `repeat`, but a round begins in the tick in which the last one ended.\n"
         "tree repeat_at_once(count: int) {\n"
         "  var lap: int\n"
         "  for_each(range(0, count), lap) { children }\n"
         "}"},
    [HELPER_RETRY] = {"retry_at_once",
                      "# As `retry`, but a round begins in the tick in which the last one ended.\n"
                      "tree retry_at_once(count: int) {\n"
                      "  invert { repeat_at_once(count) { invert { children } } }\n"
                      "}"},
    [HELPER_REPEATER] = {"repeat_regardless",
                         "# Runs its children `count` times, and ends as their last round did.\n"
                         "tree repeat_regardless(count: int) {\n"
                         "  var succeeded: bool\n"
                         "  repeat_at_once(count) {\n"
                         "    set(succeeded, false)\n"
                         "    force_success { children  set(succeeded, true) }\n"
                         "  }\n"
                         "  check(succeeded)\n"
                         "}"},
    [HELPER_STAGE] = {"pipeline_stage",
                      "# Waits until each earlier stage has succeeded once. A failure stops all.\n"
                      "tree pipeline_stage(var reached: int, index: int) {\n"
                      "  if(reached < index, reactive: true) { idle } else {\n"
                      "    selector {\n"
                      "      sequence { children  set(reached, max(reached, index + 1)) }\n"
                      "      sequence { set(reached, -1)  fail }\n"
                      "    }\n"
                      "  }\n"
                      "}"},
    [HELPER_RATE] = {"rate_controller",
                     "# But for the first time, waits until 1/hz seconds after its last success.\n"
                     "tree rate_controller(hz: float, first: bool) {\n"
                     "  var due: float\n"
                     "  retry { check(first or now >= due) }\n"
                     "  children\n"
                     "  set(due, now + 1 / hz - 1e-7)  # early by a hair, against rounding\n"
                     "}"},
};

void reserve_helper_names(Importer *importer) {
    for (Helper helper = 0; helper < HELPER_COUNT; helper++)
        claim_name(importer, importer->node_names, helpers[helper].name);
}

const char *helper_source(Helper helper) { return helpers[helper].source; }

Draft *use_helper(Importer *importer, Helper helper, const char *arguments, Draft *body) {
    importer->uses[helper] |= importer->is_final;
    if (helper == HELPER_RETRY || helper == HELPER_REPEATER)
        importer->uses[HELPER_REPEAT] |= importer->is_final;
    return wrap(importer, body, "%s(%s)", helpers[helper].name, arguments);
}

Draft *loop(Importer *importer, const char *place, Helper helper, double count, Draft *body) {
    const char *rounds = FORMAT(importer, "%.0f", fmin(ceil(count), 1e18));
    if (count >= 0 && count <= MOST_ROUNDS_AT_ONCE)
        return use_helper(importer, helper, rounds, body);
    add_warning(importer, place,
                "each round of this loop begins on the next tick here, and not at once%s",
                helper == HELPER_REPEATER && count > 0 ? "; and it ends in success" : "");
    if (helper == HELPER_REPEATER) body = wrap(importer, body, "force_success");
    const char *name = helper == HELPER_RETRY ? "retry" : "repeat";
    return count < 0 ? wrap(importer, body, "%s", name)
                     : wrap(importer, body, "%s(%s)", name, rounds);
}
