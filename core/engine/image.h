/* Saves and restores the parts of a world's image. docs/storage.md gives the format. */
#ifndef THICKET_ENGINE_IMAGE_H
#define THICKET_ENGINE_IMAGE_H

#include "eval/life_cycle.h"
#include "value/stream.h"

/* An agent's block and lane. */
typedef struct {
    Block *block;
    unsigned lane;
} AgentLane;

/* ---- image_variables.c: fields, vars and the world's values, by name. ---- */

/* `slots` are in order of id. */
void variables_save(StreamWriter *writer, const thk_world *world, Arena *arena,
                    const uint32_t *slots, size_t count);
void variables_restore(StreamReader *reader, thk_world *world);

/* ---- image_nodes.c: one tree's running bits, node memory, tickets and reload notes. ---- */

void node_memory_save(StreamWriter *writer, thk_workspace *workspace, const Tree *tree,
                      const AgentLane *agents, size_t count);
void node_memory_restore(StreamReader *reader, thk_workspace *workspace, const Tree *tree,
                         const AgentLane *agents, size_t count);
/* Fills the world's table of open tickets. The memory of every tree must be restored by then. */
void open_tickets_restore(StreamReader *reader, thk_world *world);

#endif
