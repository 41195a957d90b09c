/* The ledger of claims: how much of each entity the agents and the game hold. The ledger changes
 * only while a request is applied or a tick is settled. It has only totals. Each agent's own claims
 * are in the memory of its claim nodes.
 *
 * A pool is one thing that can be claimed of every entity. For example, `claim(e)` uses the pool of
 * whole entities, and `claim(e, amount: 2, of: stock)` uses the pool of the field `stock`. */
#ifndef THICKET_STATE_CLAIMS_H
#define THICKET_STATE_CLAIMS_H

#include "state/tick.h"

typedef struct {
    const Pool *pool;
    Handle entity;
    int64_t amount;
    int64_t capacity; /* used if `of` is a constant number */
    /* These are set when the claim is granted. */
    uint64_t id;       /* the entity's id, which is still needed after a removal */
    int64_t evictions; /* how often the game had taken the entity over by then */
    uint32_t block;    /* the index of the holder's block; set when the claim is released */
} Claim;

typedef VECTOR(Claim) Claims;

/* The amount that the agents and the game hold together. */
int64_t claims_held(const Entities *entities, const Pool *pool, uint32_t slot);
bool claims_any(const WorldView *world, uint32_t slot);
/* Whether the claim could be granted if the claims in `own` were released. */
bool claim_fits_without(const WorldView *world, const Claim *claim, const Claims *own);

static inline bool claim_fits(const WorldView *world, const Claim *claim) {
    return claim_fits_without(world, claim, &(Claims){0});
}

/* Whether the game has taken over the entity since the claim was granted. */
static inline bool claim_is_evicted(const WorldView *world, const Claim *claim) {
    const Variable *evictions = world->brain->columns.items[COLUMN_EVICTIONS];
    return entity_field(world->entities, evictions, handle_slot(claim->entity))->i !=
           claim->evictions;
}

/* Call this only while the tick is settled. The claim must fit. */
void claim_grant(thk_world *world, Tick *tick, uint64_t agent, Claim *claim);
/* The release takes effect when the tick is settled, before any claim is granted. */
void claim_release(Tick *tick, unsigned lane, const Claim *claim);
void settle_releases(thk_world *world, Tick *tick);
/* Call this just before an entity is removed. It finds the blocks that must release a claim. */
void claims_note_removal(thk_world *world, uint32_t slot);

/* Adds to the reply's `claims`. `amount` is 0 for a whole entity, and `of` may be NULL. */
void claims_report(Tick *tick, uint64_t agent, uint64_t entity, bool is_held, uint64_t amount,
                   const char *of);

/* Describes the claims on one entity, for `agent.inspect`. */
thk_value claims_describe(const WorldView *world, Arena *arena, uint32_t slot);

/* Far enough below the largest int that the ledger's sums cannot overflow. */
#define MAX_CLAIMED (INT64_C(1) << 61)
/* Sets the total that the game holds of one pool. Agents whose claims no longer fit lose them. */
void claims_hold_for_game(thk_world *world, const Pool *pool, uint32_t slot, int64_t amount);

#endif
