/* What the page is told about a world. page/api.js has the shapes. */
#ifndef THICKETD_DEBUGGER_VIEWS_H
#define THICKETD_DEBUGGER_VIEWS_H

#include "debugger/json.h"
#include "debugger/player.h"

/* Names the brain that the player has now. */
thk_wire_phrase brain_key(const Player *player);

/* An agent's latest think. It is some ticks old if the agent has a think interval. All zero is
 * none. The caller releases `json`. */
typedef struct {
    json_t *json;
    int64_t world_id;
    uint64_t agent;
    uint64_t seen_until; /* the agent had not thought again up to this tick */
    uint64_t period;     /* about how many ticks lie between two thinks */
} LatestThink;

/* The world at this tick. The brain comes with it, unless `known_brain` is its key. Returns NULL,
 * with `error`, if the history doesn't replay. */
json_t *describe_frame(Player *player, LatestThink *thought, uint64_t tick, TracedAgent traced,
                       thk_value known_brain, thk_error *error);

/* What the traced agent did from tick `from` on. The range ends at `last`, at a reload, or after a
 * short time. It fails like describe_frame. */
json_t *describe_trace_range(Player *player, uint64_t from, uint64_t last, TracedAgent traced,
                             thk_error *error);

/* On the loop. Lists the first worlds whose names contain `part`, and counts all such worlds. */
json_t *describe_worlds(const Service *service, thk_value part);

#endif
