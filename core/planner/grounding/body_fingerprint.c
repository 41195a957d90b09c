/* Hashes the variables that a body reads. Entities count by id, as in fingerprint.c. */
#include "planner/grounding/body_fingerprint.h"

#include "eval/call.h"
#include "state/ranges.h"

static uint64_t hash_variable(const Tick *tick, unsigned lane, const Variable *variable,
                              const Cell *value) {
    const Type *type = variable->type;
    if (type == &entity_type)
        return value->entity ? ~tick->entities->ids[handle_slot(value->entity)] : 0;
    if (type_holds_entities(type)) return 0;
    Variable narrowed = *variable;
    uint64_t hash = value_hash(tick->entities, 0, type, value);
    return range_narrow(tick->entities, tick->cursor.block->slots[lane], &narrowed)
               ? hash_add(hash_add(hash, narrowed.min.bits), narrowed.max.bits)
               : hash;
}

void fingerprint_body(Tick *tick, const SimulatedBody *body, Lanes lanes, uint64_t *fingerprints) {
    for (size_t i = 0; i < body->reads.count; i++) {
        const Expr *read = body->reads.items[i];
        if (read->operand_count) continue;
        Register buffer;
        Values values = expr_eval(tick, read, lanes, buffer);
        FOR_EACH_LANE (lane, values.valid)
            fingerprints[lane] = hash_add(
                fingerprints[lane],
                hash_variable(tick, lane, read->variable, &values.cells[lane * read->type->width]));
    }
}

/* Release 0.1.0 trusted every body, so no plan depended on one. */
static const SimulatedBody *nth_body(const Tick *tick, const Problem *problem, size_t nth) {
    return tick->world->has_first_rules ? NULL : step_body(problem->with_nodes.items[nth]);
}

void fingerprint_step_bodies(Tick *tick, const Problem *problem, Lanes lanes,
                             uint64_t *fingerprints) {
    for (size_t i = 0; i < problem->with_nodes.count; i++) {
        const SimulatedBody *body = nth_body(tick, problem, i);
        if (body) fingerprint_body(tick, body, lanes, fingerprints);
    }
}

bool step_bodies_read_world(const Tick *tick, const Problem *problem) {
    for (size_t i = 0; i < problem->with_nodes.count; i++) {
        const SimulatedBody *body = nth_body(tick, problem, i);
        if (body && body->reads_world) return true;
    }
    return false;
}
