/* Results that cross a reload. A reload cancels an action, but the game has finished the action
 * already, and reports that in the next tick. The reload therefore records what a result would do:
 * its effects, where its value goes, and which job it finishes. */
#ifndef THICKET_ENGINE_LATE_RESULTS_H
#define THICKET_ENGINE_LATE_RESULTS_H

#include "reload/tree_edit.h"
#include "state/tick.h"
#include "value/stream.h"

/* Call this under the old brain, before the action is interrupted for `lanes`. `going_on` has, by
 * index in the old tree, the lanes in which each node goes on running. */
void late_results_record(thk_workspace *workspace, const TreeEdit *tree, const Node *action,
                         Lanes lanes, const Lanes *going_on);
/* Translates all records to the new brain, including those of earlier reloads. */
void late_results_follow_edit(thk_world *world, const BrainEdit *edit, Converter *converter);

/* The record of a ticket whose result has not arrived, or NULL. */
LateResult *late_result_find(PendingOutput *pending, uint64_t ticket);
/* Applies the record's result, except for the value or the reason. */
void late_result_apply(thk_workspace *workspace, LateResult *result, bool succeeded);
/* Call this after a tick's results. It takes the finished jobs out of their queues, and forgets all
 * records. */
void late_results_finish(thk_workspace *workspace);

/* ---- image_late_results.c ---- */

void late_results_save(StreamWriter *writer, const thk_world *world);
void late_results_restore(StreamReader *reader, thk_world *world);

#endif
