/* Warns where a signal that is declared without `keep` can be lost. */
#ifndef THICKET_LIBRARY_NODES_LOST_SIGNALS_H
#define THICKET_LIBRARY_NODES_LOST_SIGNALS_H

#include "compiler/compiler.h"
#include "program/node.h"

/* Checks the tree's nodes of the type `on`, whose `data` is a Signal. */
void lint_lost_signals(Compiler *compiler, const Node *root, const NodeType *on);

#endif
