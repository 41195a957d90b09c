/* What an `achieve` node remembers for each agent: its flags and cells, with typed accessors.
 *
 * Images store this memory, and a tree's shape is hashed from it. Do not reorder, add or remove a
 * flag or a cell. A "kept" flag or cell outlives the run of the node; the others are cleared. */
#ifndef THICKET_LIBRARY_ACHIEVE_NODE_MEMORY_H
#define THICKET_LIBRARY_ACHIEVE_NODE_MEMORY_H

#include "eval/life_cycle.h"

/* phases.h derives the agent's phase from these flags. */
typedef enum {
    ACHIEVE_HAS_PLAN,
    ACHIEVE_IS_CHECKED,     /* the plan worked when the facts had the checked fingerprint */
    ACHIEVE_ASKS,           /* the agent asks for its plan's claims, or to join the queue */
    ACHIEVE_WAITS,          /* the agent is in the plan queue */
    ACHIEVE_IS_AT_WAYPOINT, /* the agent has reached a waypoint on its way to the next step */
    ACHIEVE_GAVE_UP,        /* the search found no plan */
    ACHIEVE_HAS_ERROR,      /* the search gave an error */
    ACHIEVE_HAS_FAILED,     /* kept: there was no plan when the facts had the failed fingerprints */
    ACHIEVE_IS_UNPROVED,    /* kept: the failed search reached a limit, so a plan may exist */
    ACHIEVE_WAS_EXPENSIVE,  /* kept: the last search in the queue was long, and found no plan */
    ACHIEVE_RECHECKS,       /* kept: the agent is in the queue, and the node fails meanwhile */
    ACHIEVE_FLAG_COUNT
} AchieveFlag;

typedef enum {
    CELL_STAGE,
    CELL_NEXT_MOVE,
    CELL_CHECKED_FINGERPRINT,
    CELL_QUEUE_SERIAL,             /* kept */
    CELL_FAILED_FINGERPRINT,       /* kept */
    CELL_FAILED_ROLES_FINGERPRINT, /* kept */
    CELL_NEXT_ROLE_CHECK,          /* kept */
    CELL_REASON,                   /* kept */
    CELL_MOVES,
    CELL_BINDINGS,
    CELL_CLAIMS,
    CELL_CLAIM_RECORDS,
    CELL_WAYPOINT
} AchieveCell;

/* The lanes that have the flag. */
static inline Lanes achieve_flagged(const Tick *tick, const Node *node, AchieveFlag flag) {
    return *node_flag(tick, node, flag);
}

static inline bool achieve_has_flag(const Tick *tick, const Node *node, AchieveFlag flag,
                                    unsigned lane) {
    return has_lane(achieve_flagged(tick, node, flag), lane);
}

static inline void achieve_set_flag(const Tick *tick, const Node *node, AchieveFlag flag,
                                    unsigned lane, bool value) {
    Lanes *lanes = node_flag(tick, node, flag);
    *lanes = (*lanes & ~lane_bit(lane)) | (Lanes)value << lane;
}

/* How many stages of the goal are met. For `a then b`, it is 1 once `a` has held. */
static inline uint64_t *achieve_stage(const Tick *tick, const Node *node, unsigned lane) {
    return &node_cells(tick, node, CELL_STAGE)[lane].bits;
}

/* The index of the plan's move that is running, or that starts next. */
static inline uint64_t *achieve_next_move(const Tick *tick, const Node *node, unsigned lane) {
    return &node_cells(tick, node, CELL_NEXT_MOVE)[lane].bits;
}

/* The fingerprint of the facts when the plan was last checked. */
static inline uint64_t *achieve_checked_fingerprint(const Tick *tick, const Node *node,
                                                    unsigned lane) {
    return &node_cells(tick, node, CELL_CHECKED_FINGERPRINT)[lane].bits;
}

/* The number of the agent's entry in the plan queue. An entry with another number is stale. */
static inline int64_t *achieve_queue_serial(const Tick *tick, const Node *node, unsigned lane) {
    return &node_cells(tick, node, CELL_QUEUE_SERIAL)[lane].i;
}

/* WorldFingerprints.plain of the last search that found no plan. */
static inline uint64_t *achieve_failed_fingerprint(const Tick *tick, const Node *node,
                                                   unsigned lane) {
    return &node_cells(tick, node, CELL_FAILED_FINGERPRINT)[lane].bits;
}

/* WorldFingerprints.roles_and_places of the last search that found no plan. */
static inline uint64_t *achieve_failed_roles_fingerprint(const Tick *tick, const Node *node,
                                                         unsigned lane) {
    return &node_cells(tick, node, CELL_FAILED_ROLES_FINGERPRINT)[lane].bits;
}

/* When an agent without a plan next checks whether its roles and places have changed. */
static inline int64_t *achieve_next_role_check(const Tick *tick, const Node *node, unsigned lane) {
    return &node_cells(tick, node, CELL_NEXT_ROLE_CHECK)[lane].i;
}

/* A string that says why there is no plan, or the message of the search's error. */
static inline const Object *achieve_reason(const Tick *tick, const Node *node, unsigned lane) {
    return node_cells(tick, node, CELL_REASON)[lane].object;
}

/* The plan, as a list with one vec for each move. achieve_move unpacks a move. */
static inline const Object *achieve_stored_moves(const Tick *tick, const Node *node,
                                                 unsigned lane) {
    return node_cells(tick, node, CELL_MOVES)[lane].object;
}

/* A list with MAX_STEP_ROLES entities for each move. It is empty if the problem has no roles. */
static inline const Object *achieve_stored_bindings(const Tick *tick, const Node *node,
                                                    unsigned lane) {
    return node_cells(tick, node, CELL_BINDINGS)[lane].object;
}

/* A list of the entities that the agent has claimed for its plan. */
static inline const Object *achieve_claimed_entities(const Tick *tick, const Node *node,
                                                     unsigned lane) {
    return node_cells(tick, node, CELL_CLAIMS)[lane].object;
}

/* A list with two ints for each claimed entity: its id, and its count of evictions. */
static inline const Object *achieve_claim_records(const Tick *tick, const Node *node,
                                                  unsigned lane) {
    return node_cells(tick, node, CELL_CLAIM_RECORDS)[lane].object;
}

/* The vec that the agent is travelling to, or has last travelled to. */
static inline Cell *achieve_waypoint(const Tick *tick, const Node *node, unsigned lane) {
    return node_value(tick, node, CELL_WAYPOINT, lane);
}

#endif
