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
void variables_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots,
                    size_t count);
void variables_restore(StreamReader *reader, thk_world *world);

/* ---- image_nodes.c: one tree's running bits, node memory and tickets. ---- */

/* A hash of the tree's structure. Two trees have the same hash if node memory that was saved from
 * one is valid in the other. */
uint64_t tree_shape(const thk_brain *brain, const Tree *tree);
void node_memory_save(StreamWriter *writer, thk_workspace *workspace, const Tree *tree,
                      const AgentLane *agents, size_t count);
void node_memory_restore(StreamReader *reader, thk_workspace *workspace, const Tree *tree,
                         const AgentLane *agents, size_t count);
/* Fills the world's table of open tickets. The memory of every tree must be restored by then. */
void open_tickets_restore(StreamReader *reader, thk_world *world);

/* ---- image_world.c: the whole world. ---- */

/* `is_fresh` is NULL, or has one flag per tree. The memory of the flagged trees is left out, so
 * their agents start again. `writer` must start as all zero. The caller calls writer_free, also if
 * a memory limit stops this function. */
void image_save(StreamWriter *writer, thk_world *world, thk_workspace *workspace,
                const bool *is_fresh);
/* `world` must be empty. Returns NULL, or what is wrong with the image. After a problem, the caller
 * must destroy the world. */
const char *image_restore(thk_world *world, thk_workspace *workspace, thk_image image,
                          bool is_reload);

#endif
