/* Finds which stage of an ordered goal (`a then b`) a step works on. */
#include "planner/grounding/ground.h"
#include "search/tuning.h"

typedef struct {
    Arena *arena;
    Facts *facts;
    Supplies *supplies;
    bool *is_helper; /* by schema */
    StepSchemas pending;
    uint8_t stage;
} SupplyTrace;

static bool has_effect_on(const StepSchema *step, const Variable *variable) {
    for (size_t i = 0; i < step->effects.count; i++) {
        if (step->effects.items[i].ref->variable == variable) return true;
    }
    return false;
}

static void note_supply(SupplyTrace *trace, const StepSchema *step, size_t effect) {
    uint8_t **stages = &trace->supplies->stages[step->id];
    if (!*stages) *stages = NEW_ARRAY(trace->arena, uint8_t, step->effects.count);
    if (!(*stages)[effect]) (*stages)[effect] = trace->stage + 1;
}

static void trace_writers(SupplyTrace *trace, const StepSchema *user, const Test *test,
                          const Ref *ref) {
    const StepSchemas *writers =
        ref->variable
            ? idmap_get_pointer(&trace->facts->brain->domain->writers, (uintptr_t)ref->variable)
            : NULL;
    bool is_used_up = writers && has_effect_on(user, ref->variable);
    for (size_t i = 0; writers && i < writers->count; i++) {
        const StepSchema *writer = writers->items[i];
        trace->facts->work += WORK_PER_WRITER + writer->effects.count;
        for (size_t k = 0; !writer->obstacle && k < writer->effects.count; k++) {
            const Effect *effect = &writer->effects.items[k];
            if (!effect_serves(effect, test)) continue;
            if (effect->adds || is_used_up) note_supply(trace, writer, k);
            if (!trace->is_helper[writer->id]) PUSH_IN(trace->arena, trace->pending, writer);
            trace->is_helper[writer->id] = true;
        }
    }
}

static void trace_test(SupplyTrace *trace, const StepSchema *user, const Test *test) {
    if (test->ref) trace_writers(trace, user, test, test->ref);
    for (size_t i = 0; !test->ref && i < test->value.residual->reads.count; i++)
        trace_writers(trace, user, test, test->value.residual->reads.items[i]);
}

/* An effect that adds needs room in the variable's range, so steps that make room also help. */
static void trace_room(SupplyTrace *trace, const StepSchema *user, const Effect *effect) {
    const Ref *ref = effect->ref;
    Test has_more = {ref, RELATION_GREATER, {.input = ref}},
         has_less = {ref, RELATION_LESS, {.input = ref}};
    if (ref->variable->has_min && effect_serves(effect, &has_less))
        trace_test(trace, user, &has_more);
    if (ref->variable->has_max && effect_serves(effect, &has_more))
        trace_test(trace, user, &has_less);
}

static void trace_step(SupplyTrace *trace, const StepSchema *step) {
    for (size_t a = 0; a < step->needs.count; a++) {
        for (size_t i = 0; i < step->needs.items[a].count; i++)
            trace_test(trace, step, &step->needs.items[a].items[i]);
    }
    for (size_t i = 0; i < step->effects.count; i++) {
        if (step->effects.items[i].adds) trace_room(trace, step, &step->effects.items[i]);
    }
}

Supplies supplies_find(Arena *arena, Facts *facts, const Goal *goal, size_t first,
                       uint64_t most_work) {
    size_t count = facts->brain->domain->schemas.count;
    Supplies supplies = {goal, first, NEW_ARRAY(arena, uint8_t *, count)};
    SupplyTrace trace = {arena, facts, &supplies, NEW_ARRAY(arena, bool, count)};
    facts->work += count * sizeof *supplies.stages;
    for (size_t stage = first; stage + 1 < goal->stages.count; stage++) {
        trace.stage = (uint8_t)stage;
        PUSH_IN(arena, trace.pending, goal->stages.items[stage]);
        while (trace.pending.count && facts->work <= most_work)
            trace_step(&trace, trace.pending.items[--trace.pending.count]);
    }
    return supplies;
}

static bool serves_checkpoint(const Effect *effect, const StepSchema *checkpoint) {
    for (size_t a = 0; a < checkpoint->needs.count; a++) {
        for (size_t i = 0; i < checkpoint->needs.items[a].count; i++) {
            if (effect_serves(effect, &checkpoint->needs.items[a].items[i])) return true;
        }
    }
    return false;
}

size_t stage_worked_on(const Supplies *supplies, const StepSchema *step) {
    const StepSchemas *checkpoints = &supplies->goal->stages;
    const uint8_t *supplied = step->effects.count ? supplies->stages[step->id] : NULL;
    for (size_t stage = supplies->first; stage < checkpoints->count; stage++) {
        size_t latest = 0;
        bool serves = false;
        for (size_t i = 0; i < step->effects.count; i++) {
            if (!serves_checkpoint(&step->effects.items[i], checkpoints->items[stage])) continue;
            size_t own = supplied && supplied[i] && supplied[i] <= stage ? supplied[i] - 1U : stage;
            latest = own > latest ? own : latest;
            serves = true;
        }
        if (serves) return latest;
    }
    return supplies->first;
}
