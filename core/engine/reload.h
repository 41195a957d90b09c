/* The parts of reloading one world. reload.c calls them in order. reload/brain_edit.h has the
 * difference between the two brains, which they follow. */
#ifndef THICKET_ENGINE_RELOAD_H
#define THICKET_ENGINE_RELOAD_H

#include "reload/tree_edit.h"
#include "state/tick.h"

typedef struct {
    const Node *node;
    Lanes lanes;
} NodeLanes;

typedef VECTOR(NodeLanes) NodeLanesList;

/* ---- reload_running.c ---- */

/* What the edit does to the running nodes of one block. */
typedef struct {
    NodeLanesList running; /* the nodes of the new tree that run afterwards */
    NodeLanesList stopped; /* the topmost old nodes that are interrupted */
    NodeLanesList removed; /* old nodes that are gone, while a node under them goes on */
    Lanes *going_on;       /* by index in the old tree */
    Lanes interrupted;
} RunningEdit;

/* Reads the block that `tick` has entered. The result is in the tick's temporaries. */
RunningEdit running_edit_find(Tick *tick, const TreeEdit *tree, Converter *converter);
/* Interrupts the nodes under the old brain, and gives the block the notes for its new tree. */
void running_edit_interrupt(thk_workspace *workspace, const TreeEdit *tree,
                            const RunningEdit *edit);

/* ---- reload_blocks.c ---- */

/* Adds what the edit would do to the blocks to its totals, and corrects `after`. */
void reload_check_blocks(BrainEdit *edit, thk_workspace *workspace, Converter *converter,
                         thk_world_stats *after);

/* A node whose `adopt` hook is due. */
typedef struct {
    uint32_t block;
    NodeLanes adopter;
    const NodeEdit *source; /* NULL for a new node */
} Adoption;

typedef VECTOR(Adoption) Adoptions;

/* Under the old brain: interrupts what cannot go on, and gives each block its new tree and layout.
 * The caller frees the result, which is in the workspace's buffers. */
Adoptions reload_move_blocks(const BrainEdit *edit, thk_workspace *workspace, Converter *converter);
/* Under the new brain: runs the nodes' hooks. */
void reload_finish_blocks(const BrainEdit *edit, thk_workspace *workspace, Adoptions adoptions);

/* ---- reload_deferred.c ---- */

/* Whether the edit may end any deferred work. It changes nothing. */
bool reload_has_deferred(const BrainEdit *edit, thk_workspace *workspace, Converter *converter);
/* Runs that work under the old brain, before anything moves. Returns false if there is none. */
bool reload_run_deferred(const BrainEdit *edit, thk_workspace *workspace, Converter *converter);

/* ---- reload_signals.c ---- */

/* Counts the waiting signals of the tick's block that would be lost, or would lose a value. */
void reload_check_signals(const BrainEdit *edit, const Tick *tick, Converter *converter);

/* ---- reload_values.c: columns, globals, tags and ranges ---- */

void reload_check_values(const BrainEdit *edit, const thk_world *world, Converter *converter);
/* Moves the values, and makes the new brain the world's. */
void reload_move_values(const BrainEdit *edit, thk_workspace *workspace, Converter *converter);

#endif
