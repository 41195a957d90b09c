/* Grants and releases claims, and keeps the totals per entity and pool. */
#include "state/claims.h"

#include "state/columns.h"
#include "state/wake.h"
#include "value/convert.h"

static const Pool *whole_pool(const WorldView *world) { return world->brain->pools.items[0]; }

/* An entry of the ledger, which the caller is about to change. */
static int64_t *ledger(thk_world *world, const Variable *column, uint32_t slot) {
    wake_for_entity(world, slot);
    return &column_cells(world, column, slot)->i;
}

int64_t claims_held(const Entities *entities, const Pool *pool, uint32_t slot) {
    return entity_field(entities, pool->by_agents, slot)->i +
           entity_field(entities, pool->by_game, slot)->i;
}

/* The amount that is held, without the claims in `own`. */
static int64_t held_by_others(const WorldView *world, const Pool *pool, Handle entity,
                              const Claims *own) {
    int64_t held = claims_held(world->entities, pool, handle_slot(entity));
    for (size_t i = 0; i < own->count; i++) {
        const Claim *claim = &own->items[i];
        if (claim->entity == entity && claim->pool == pool && !claim_is_evicted(world, claim))
            held -= claim->amount;
    }
    return held;
}

static bool is_held_at_all(const WorldView *world, Handle entity, const Claims *own) {
    for (size_t i = 0; i < world->brain->pools.count; i++) {
        if (held_by_others(world, world->brain->pools.items[i], entity, own)) return true;
    }
    return false;
}

bool claims_any(const WorldView *world, uint32_t slot) {
    return is_held_at_all(world, entity_handle(world->entities, slot), &(Claims){0});
}

static bool has_room(const WorldView *world, const Claim *claim, const Claims *own) {
    const Variable *field = claim->pool->field;
    int64_t held = held_by_others(world, claim->pool, claim->entity, own);
    if (claim->amount > MAX_CLAIMED - held) return false;
    if (!field) return held + claim->amount <= claim->capacity;
    Cell capacity = *entity_field(world->entities, field, handle_slot(claim->entity));
    return field->type == &int_type ? held + claim->amount <= capacity.i
                                    : (double)(held + claim->amount) <= capacity.f;
}

bool claim_fits_without(const WorldView *world, const Claim *claim, const Claims *own) {
    if (!entity_if_alive(world->entities, claim->entity)) return false;
    if (!claim->pool->is_amount) return !is_held_at_all(world, claim->entity, own);
    return !held_by_others(world, whole_pool(world), claim->entity, own) &&
           has_room(world, claim, own);
}

static void put_amount(Arena *arena, WireMap *map, uint64_t amount, const char *of) {
    if (amount) wire_put(arena, map, "amount", thk_uint(amount));
    if (of) wire_put(arena, map, "of", thk_string(of));
}

void claims_report(Tick *tick, uint64_t agent, uint64_t entity, bool is_held, uint64_t amount,
                   const char *of) {
    WireMap news = {0};
    RESERVE_IN(tick->results, news, 2);
    wire_put(tick->results, &news, "agent", thk_uint(agent));
    wire_put(tick->results, &news, "entity", thk_uint(entity));
    wire_put(tick->results, &news, "held", thk_bool(is_held));
    put_amount(tick->results, &news, amount, of);
    PUSH_IN(tick->results, tick->claim_reports, wire_map(news));
}

static void report_claim(Tick *tick, uint64_t agent, const Claim *claim, bool is_held) {
    const Pool *pool = claim->pool;
    claims_report(tick, agent, claim->id, is_held, pool->is_amount ? (uint64_t)claim->amount : 0,
                  pool->field ? pool->field->name : NULL);
}

void claim_grant(thk_world *world, Tick *tick, uint64_t agent, Claim *claim) {
    uint32_t slot = handle_slot(claim->entity);
    *ledger(world, claim->pool->by_agents, slot) += claim->amount;
    if (world->claim_index.is_recording)
        references_add(&world->claim_index.holders, &world->heap, slot, tick->cursor.block->index,
                       (uint64_t)claim->amount);
    claim->id = tick->entities->ids[slot];
    claim->evictions =
        entity_field(tick->entities, tick->world->brain->columns.items[COLUMN_EVICTIONS], slot)->i;
    report_claim(tick, agent, claim, true);
}

void claim_release(Tick *tick, unsigned lane, const Claim *claim) {
    Claim *copy = memcpy(TAKE_ARRAY(tick->results, Claim, 1), claim, sizeof *claim);
    copy->block = tick->cursor.block->index;
    if (!tick->output.has_released) tick->output.first_release = tick->outbox->releases.count;
    PUSH_ON(tick->buffers, tick->outbox->releases,
            (IdRecord){tick_agent_id(tick, lane), .data = copy});
    tick->output.has_released |= lane_bit(lane);
}

void settle_releases(thk_world *world, Tick *tick) {
    for (size_t i = 0; i < tick->outbox->releases.count; i++) {
        IdRecord record = tick->outbox->releases.items[i];
        const Claim *claim = record.data;
        uint32_t slot = handle_slot(entity_if_alive(tick->entities, claim->entity));
        if (slot && !claim_is_evicted(tick->world, claim))
            *ledger(world, claim->pool->by_agents, slot) -= claim->amount;
        references_subtract(&world->claim_index.holders, &world->heap, slot, claim->block,
                            (uint64_t)claim->amount);
        report_claim(tick, record.id, claim, false);
    }
}

void claims_note_removal(thk_world *world, uint32_t slot) {
    const thk_brain *brain = world->brain;
    ClaimIndex *index = &world->claim_index;
    uint64_t held = 0;
    for (size_t i = 0; i < brain->pools.count; i++)
        held += entity_field(&world->entities, brain->pools.items[i]->by_agents, slot)->bits;
    if (references_take(&index->holders, &world->heap, slot, &index->blocks_to_check) != held ||
        entity_field(&world->entities, brain->columns.items[COLUMN_EVICTIONS], slot)->i)
        index->must_check_all = index->is_recording = true;
}

/* ---- The game's own claims ---- */

static void evict_agents(thk_world *world, uint32_t slot) {
    for (size_t i = 0; i < world->brain->pools.count; i++)
        *ledger(world, world->brain->pools.items[i]->by_agents, slot) = 0;
    ++*ledger(world, world->brain->columns.items[COLUMN_EVICTIONS], slot);
}

void claims_hold_for_game(thk_world *world, const Pool *pool, uint32_t slot, int64_t amount) {
    if (entity_field(&world->entities, pool->by_game, slot)->i == amount) return;
    int64_t *held = ledger(world, pool->by_game, slot);
    bool takes_more = amount > *held;
    *held = amount;
    Claim nothing = {pool, entity_handle(&world->entities, slot), 0, pool->least_number};
    if (takes_more &&
        (!pool->is_amount ||
         entity_field(&world->entities, whole_pool(&world->view)->by_agents, slot)->i ||
         !has_room(&world->view, &nothing, &(Claims){0})))
        evict_agents(world, slot);
}

thk_value claims_describe(const WorldView *world, Arena *arena, uint32_t slot) {
    WireArray claims = {0};
    for (size_t i = 0; i < 2 * world->brain->pools.count; i++) {
        const Pool *pool = world->brain->pools.items[i / 2];
        int64_t amount =
            entity_field(world->entities, i % 2 ? pool->by_game : pool->by_agents, slot)->i;
        if (!amount) continue;
        WireMap claim = {0};
        wire_put(arena, &claim, "by", thk_string(i % 2 ? "game" : "agents"));
        put_amount(arena, &claim, pool->is_amount ? (uint64_t)amount : 0,
                   pool->field ? pool->field->name : NULL);
        PUSH_IN(arena, claims, wire_map(claim));
    }
    return wire_array(claims);
}
