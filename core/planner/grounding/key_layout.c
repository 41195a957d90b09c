/* Lists what the search keys of a problem hold, when its brain is compiled. */
#include "base/id_sort.h"
#include "planner/grounding/search_key.h"

enum { UNUSED, ONLY_WRITTEN, RELEVANT };

typedef struct {
    Arena *scratch;
    uint8_t *uses; /* by Ref.index */
    Refs refs;     /* in the order of their first use */
} RefCollector;

static void add_ref(RefCollector *collector, const Ref *ref, uint8_t use) {
    if (!ref) return;
    if (collector->uses[ref->index] == UNUSED) PUSH_IN(collector->scratch, collector->refs, ref);
    if (use > collector->uses[ref->index]) collector->uses[ref->index] = use;
}

static void add_operand(RefCollector *collector, Operand operand) {
    add_ref(collector, operand.input, RELEVANT);
    for (size_t i = 0; operand.residual && i < operand.residual->reads.count; i++)
        add_ref(collector, operand.residual->reads.items[i], RELEVANT);
}

/* Whether the value before the effect can decide if the effect is possible, or change a count. */
static bool depends_on_old_value(const Effect *effect) {
    const Variable *variable = effect->ref->variable;
    uint8_t ways = effect->adds ? ways_of_effect(effect) : WAY_EITHER;
    return effect->ref->kind == REF_MEMBER || (variable->has_max && (ways & WAY_UP)) ||
           (variable->has_min && (ways & WAY_DOWN));
}

static void add_goal(RefCollector *collector, const Goal *goal);

static void add_schema(RefCollector *collector, const StepSchema *schema) {
    for (size_t a = 0; a < schema->needs.count; a++) {
        const Conjunction *tests = &schema->needs.items[a];
        for (size_t i = 0; i < tests->count; i++) {
            add_ref(collector, tests->items[i].ref, RELEVANT);
            add_operand(collector, tests->items[i].value);
        }
    }
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        add_ref(collector, effect->ref, depends_on_old_value(effect) ? RELEVANT : ONLY_WRITTEN);
        add_operand(collector, effect->value);
    }
    add_operand(collector, schema->cost);
    add_goal(collector, schema->order);
    add_goal(collector, schema->subgoal);
}

static void add_goal(RefCollector *collector, const Goal *goal) {
    for (size_t i = 0; goal && i < goal->stages.count; i++)
        add_schema(collector, goal->stages.items[i]);
}

static bool are_fixed(const Refs *refs, Arena *scratch) {
    IdRecords stored = {0};
    for (size_t i = 0; i < refs->count; i++) {
        const Ref *ref = refs->items[i];
        if (ref->kind == REF_INPUT) continue;
        if (ref->kind == REF_COUNT || ref->owner || (ref->key && ref->key->kind != EXPR_CONSTANT))
            return false;
        uint64_t key = ref->key ? ref->key->constant->bits : 0;
        PUSH_IN(scratch, stored, (IdRecord){hash_add(hash_add(0, (uintptr_t)ref->variable), key)});
    }
    size_t count = stored.count;
    records_sort_unique(&stored, scratch);
    return stored.count == count;
}

static void list_refs(Arena *arena, const RefCollector *collector, uint8_t use, Refs *refs) {
    for (size_t i = 0; i < collector->refs.count; i++) {
        const Ref *ref = collector->refs.items[i];
        if (collector->uses[ref->index] == use) PUSH_IN(arena, *refs, ref);
    }
}

static bool has_step_with_nodes(const StepSchemas *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        const StepSchema *step = steps->items[i];
        if (step->model->symbol->declaration->body && !step->subgoal) return true;
    }
    return false;
}

const KeyLayout *key_layout_make(Arena *arena, Arena *scratch, const Problem *problem,
                                 const StepSchemas *steps) {
    if (problem->has_roles_or_places || has_step_with_nodes(steps)) return NULL;
    RefCollector collector = {scratch, NEW_ARRAY(scratch, uint8_t, problem->ref_count)};
    add_goal(&collector, problem->goal);
    for (size_t i = 0; i < steps->count; i++) add_schema(&collector, steps->items[i]);
    for (size_t i = 0; i < collector.refs.count; i++) {
        if (collector.refs.items[i]->kind == REF_LOCATION) return NULL;
    }
    KeyLayout *layout = NEW(arena, KeyLayout);
    RESERVE_IN(arena, layout->refs, collector.refs.count);
    list_refs(arena, &collector, RELEVANT, &layout->refs);
    layout->relevant_count = layout->refs.count;
    list_refs(arena, &collector, ONLY_WRITTEN, &layout->refs);
    layout->is_fixed = are_fixed(&layout->refs, scratch);
    return layout;
}

bool key_layouts_agree(const KeyLayout *a, const KeyLayout *b) {
    bool agree = a && b && a->refs.count == b->refs.count && a->relevant_count == b->relevant_count;
    for (size_t i = 0; agree && i < a->refs.count; i++) {
        const Ref *one = a->refs.items[i], *other = b->refs.items[i];
        agree = one->kind == other->kind && one->type->kind == other->type->kind &&
                one->type->member_count == other->type->member_count;
    }
    return agree;
}
