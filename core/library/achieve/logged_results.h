/* What the search log's entries hold. They name things as the brain declares them, and say nothing
 * of how the planner searches. Any later planner must be able to read them. */
#ifndef THICKET_LIBRARY_ACHIEVE_LOGGED_RESULTS_H
#define THICKET_LIBRARY_ACHIEVE_LOGGED_RESULTS_H

#include "library/achieve/achieve.h"
#include "library/achieve/search_log.h"

/* Logs one turn of a search, as LOG_TRY or LOG_QUEUE, before the turn is applied to the agent. */
void log_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, const SearchTurn *turn);
/* False if the entry holds no turn, or none that this agent could have had. */
bool read_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, StreamReader *content,
               SearchTurn *turn);

/* As travel_leg. A way round obstacles is a search too, so it is logged, or taken from the log. */
Leg logged_travel_leg(Facts *facts, const Node *node, const Cell *from, size_t to);

#endif
