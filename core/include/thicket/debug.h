/* Functions that describe brains and worlds, for debuggers. None of them changes a decision.
 *
 * Each result is valid until the workspace is next used. */
#ifndef THICKET_DEBUG_H
#define THICKET_DEBUG_H

#include <thicket/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Brains that are compiled from now on can be traced. Such a brain makes the same decisions and
 * uses the same images as an ordinary brain, but thinks more slowly. */
void thk_registry_allow_tracing(thk_registry *registry);

/* The trees that an agent can be given, with every use of a tree expanded.
 *   [{name, nodes: [{id, depth, node, name, text, family, file, line}]}]
 * Nodes come parent first. An `id` counts from 1 within the brain. `node` is what the source calls
 * it, `name` its label if it has one, and `text` its head as written, such as `when(hp < 25)`.
 * `family` is "action", "event", "tree" or a family of the node reference. `file` is the index of
 * its source. */
thk_value thk_brain_outline(const thk_brain *brain, thk_workspace *workspace);

/* All entities at a glance, as typed columns of equal length.
 *   {id: u64, x: f64, y: f64, tree: u32, action: u32, tag: u32,
 *    trees: [name], actions: [name], tags: [name],
 *    boundaries: [{id, points: [[x, y, z]]}], running: u32,
 *    heatmaps: [{name, origin, end, cell, size, values: f64}]}
 * `tree`, `action` (the first open one) and `tag` (its first) count from 1 in the lists of names,
 * with 0 for none. `running` is by node id: the agents in which that node is running.
 * `heatmaps` is left out if the game has sent none. Each is reduced to at most 64 by 64 values, and
 * covers the rectangle from `origin` to `end`. */
thk_value thk_world_survey(thk_world *world, thk_workspace *workspace);

/* The `globals` of `agent.inspect`, which a world has even without an entity. It is nil if the
 * workspace's memory check refuses it. */
thk_value thk_world_globals(thk_world *world, thk_workspace *workspace);

/* Traces this agent in the workspace's ticks from now on, in worlds of a traceable brain. */
void thk_workspace_watch(thk_workspace *workspace, uint64_t agent);

typedef enum {
    THK_VISIT_SUCCESS,
    THK_VISIT_FAILURE,
    THK_VISIT_RUNNING,
    THK_VISIT_ERROR,
    THK_VISIT_INTERRUPTED
} thk_visit_status;

typedef struct {
    uint32_t node; /* its id in the outline */
    thk_visit_status status;
    /* What it read, in order: [{text, value}], without `value` where there was none. The scores of
     * a chooser's options belong to the chooser, and carry the option's id as `node`. */
    thk_value values;
} thk_visit;

typedef struct {
    const thk_visit *visits; /* in the order in which they began; a node may come several times */
    size_t count, omitted;
    const uint32_t *crowd; /* by node id: how often any agent ticked it */
    size_t crowd_size;
} thk_trace;

/* What the watched agent did in the workspace's last tick. There are no visits if the agent did not
 * think. Unlike the other results, the trace is valid until the next tick or the next
 * thk_workspace_watch. */
thk_trace thk_workspace_trace(const thk_workspace *workspace);

#ifdef __cplusplus
}
#endif

#endif
