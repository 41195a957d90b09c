/* Writes and reads the contents of the search log's entries. An entry uses the names that the brain
 * declares, and says nothing about how the planner searches. Any later planner must be able to read
 * it. */
#ifndef THICKET_LIBRARY_ACHIEVE_LOGGED_RESULTS_H
#define THICKET_LIBRARY_ACHIEVE_LOGGED_RESULTS_H

#include "library/achieve/achieve.h"
#include "library/achieve/search_log.h"

/* Logs one turn of a search, as LOG_TRY or LOG_QUEUE, before the turn is applied to the agent. */
void log_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, const SearchTurn *turn);
/* False if the entry holds no turn, or none that this agent could have had. */
bool read_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, StreamReader *content,
               SearchTurn *turn);

/* The content of such an entry, which images use too. `stage` is where the plan begins. */
void write_turn(StreamWriter *writer, Tick *tick, const Node *node, const SearchTurn *turn,
                bool has_moves);
SearchTurn read_whole_turn(StreamReader *reader, const Entities *entities, const Node *node,
                           size_t stage, bool has_moves);

/* Calls travel_leg. Finding a path around obstacles is a search too, so the result is logged, or
 * taken from the log. */
Leg logged_travel_leg(Facts *facts, const Node *node, const Cell *from, size_t to);

#endif
