/* What saving, restoring and migrating share. */
#ifndef THICKET_ENGINE_IMAGE_H
#define THICKET_ENGINE_IMAGE_H

#include "eval/life_cycle.h"
#include "value/stream.h"

/* Where an agent sits. */
typedef struct {
    Block *block;
    unsigned lane;
} AgentLane;

/* ---- image_variables.c: fields, vars and the world's values, by name. ---- */

/* `slots` are in order of id. */
void variables_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots,
                    size_t count);
void variables_restore(StreamReader *reader, thk_world *world);

/* ---- image_nodes.c: one tree's running bits, node memory and tickets, by the nodes' order. ----
 */

/* Equal for two trees if the one's memory means the same in the other. */
uint64_t tree_shape(const thk_brain *brain, const Tree *tree);
void node_memory_save(StreamWriter *writer, thk_workspace *workspace, const Tree *tree,
                      const AgentLane *agents, size_t count);
void node_memory_restore(StreamReader *reader, thk_workspace *workspace, const Tree *tree,
                         const AgentLane *agents, size_t count);
/* Fills the world's table of open tickets. The memory of every tree must be restored by then. */
void open_tickets_restore(StreamReader *reader, thk_world *world);

/* ---- world.c ---- */

/* `is_fresh` is by tree, or NULL: those trees' memory is left out, so their agents start anew.
 * `writer` starts as all zero. The caller calls writer_free, also if a memory limit stops this. */
void image_save(StreamWriter *writer, thk_world *world, thk_workspace *workspace,
                const bool *is_fresh);
/* Returns NULL, or what is wrong; and then the caller destroys the world, which starts empty. */
const char *image_restore(thk_world *world, thk_workspace *workspace, thk_image image,
                          bool is_reload);

#endif
