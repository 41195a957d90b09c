/* What the page is told about a world. page/api.js has the shapes. */
#ifndef THICKETD_DEBUGGER_VIEWS_H
#define THICKETD_DEBUGGER_VIEWS_H

#include "json.h"
#include "player.h"

/* Names the brain that the player has now. */
thk_wire_phrase brain_key(const Player *player);

/* An agent's latest thought, which is some ticks old if it doesn't think in each. All zero is none;
 * the caller releases `json`. */
typedef struct {
    json_t *json;
    int64_t world_id;
    uint64_t agent;
    uint64_t seen_until; /* the tick up to which there was no later one */
    uint64_t period;     /* about how many ticks lie between two */
} Thought;

/* The world at this tick. The brain comes with it, unless `known_brain` is its key. Returns NULL,
 * with `error`, if the history doesn't replay. */
json_t *describe_frame(Player *player, Thought *thought, uint64_t tick, Subject subject,
                       thk_value known_brain, thk_error *error);

/* What the subject did from a tick on: until `last`, a reload or the end of a short turn. It fails
 * likewise. */
json_t *describe_trace_range(Player *player, uint64_t from, uint64_t last, Subject subject,
                             thk_error *error);

/* On the loop. The first of the worlds whose names contain `part`, and how many those are. */
json_t *describe_worlds(const Service *service, thk_value part);

#endif
