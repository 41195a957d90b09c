/* Reads the claims that the game sends. */
#include "engine/request.h"
#include "state/claims.h"
#include "value/convert.h"

static const Pool *find_pool(const thk_brain *brain, thk_value of) {
    for (size_t i = 1; i < brain->pools.count; i++) {
        const Variable *field = brain->pools.items[i]->field;
        if (field ? thk_is_text(of, field->name) : of.kind == THK_NIL) return brain->pools.items[i];
    }
    return NULL;
}

static const char *receive(thk_world *world, const Tick *tick, thk_value given) {
    Arena *arena = tick->temporaries;
    const char *problem = request_find_unknown_key(
        arena, given, (const char *[]){"entity", "amount", "of", "held", NULL});
    if (problem) return problem;
    thk_value entity = thk_get(given, "entity"), amount = thk_get(given, "amount");
    thk_value of = thk_get(given, "of"), held = thk_get(given, "held");
    uint64_t id = 0, number = 1;
    if (!thk_to_uint(entity, &id)) return wire_mismatch(arena, "an id as 'entity'", entity);
    if (held.kind != THK_NIL && held.kind != THK_BOOL)
        return wire_mismatch(arena, "a bool as 'held'", held);
    if (amount.kind != THK_NIL && (!thk_to_uint(amount, &number) || number > MAX_CLAIMED))
        return wire_mismatch(arena, "a whole 'amount' from 0 to 2^61", amount);
    if (held.kind == THK_BOOL && !held.as.boolean) number = 0;
    uint32_t slot = entity_find(&world->entities, id);
    if (!slot) return number ? "there is no such entity" : NULL;
    const Pool *pool = amount.kind == THK_NIL && of.kind == THK_NIL ? world->brain->pools.items[0]
                                                                    : find_pool(world->brain, of);
    if (!pool && of.kind != THK_TEXT)
        return "no claim in the brain is of a fixed number, so 'of' must name a field";
    if (!pool)
        return scratch_format(arena, "no claim in the brain is of '%s'", wire_printable(arena, of));
    claims_hold_for_game(world, pool, slot, (int64_t)number);
    return NULL;
}

void claim_receive(thk_workspace *workspace, thk_value given) {
    const char *problem = receive(workspace->world, &workspace->tick, given);
    uint64_t id = 0;
    if (problem)
        request_reject(workspace,
                       thk_to_uint(thk_get(given, "entity"), &id) ? thk_uint(id) : thk_nil(),
                       thk_string("claims"), problem);
}
