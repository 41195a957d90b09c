/* Counts of a list that steps change. A state says only whether each item is in the list. So a
 * count is the count that was read, plus the items that steps have added, minus those that they
 * have removed. */
#include "planner/grounding/facts.h"

typedef struct CountedList {
    const Object *items; /* the whole list, as it was read */
    Handle bindings[];   /* the count's roles, in order */
} CountedList;

const CountedList *counted_list_read(Facts *facts, const Ref *count) {
    CountedList *counted_list = scratch_zeroed(
        &facts->arena, sizeof *counted_list + count_lanes(count->roles) * sizeof(Handle));
    const Expr *list = unfiltered(count->read->operands[0]);
    Cell items = {0};
    facts_evaluate(facts, list, &items);
    counted_list->items = object_constant(&facts->arena, list->type, items.object);
    facts->work += object_count(counted_list->items) * sizeof(Cell);
    facts_count_copy(facts, list->type, counted_list->items);
    Handle *next = counted_list->bindings;
    FOR_EACH_LANE (role, count->roles) *next++ = facts->bound[role];
    return counted_list;
}

static int64_t find_change(Facts *facts, const Fact *count, const Fact *member) {
    const CountedList *counted_list = count->counted_list;
    const Handle *next = counted_list->bindings;
    FOR_EACH_LANE (role, count->ref->roles) facts_bind(facts, role, *next++);
    if (!facts_pass_filters(facts, count->ref->read->operands[0], member->key)) return 0;
    if (!member->value.i) return 1;
    bool is_float = count->ref->variable->type->element == &float_type;
    int64_t copies = 0;
    for (size_t i = 0; i < object_count(counted_list->items); i++)
        copies +=
            relation_holds(RELATION_EQUAL, is_float, counted_list->items->cells[i], member->key);
    facts->work += object_count(counted_list->items);
    return -copies;
}

static uint64_t cache_key(const Fact *count, const Fact *member) {
    return hash_add(hash_add(0, (uintptr_t)count), (uintptr_t)member);
}

/* A change is at most 1. The cache holds 2 minus the change, because 0 means "not cached". */
void count_give_change(Facts *facts, const Fact *count, const Fact *member, int64_t change) {
    idmap_put(&facts->known, &facts->heap, cache_key(count, member), (uint64_t)(2 - change));
}

int64_t count_change(Facts *facts, const Fact *count, const Fact *other) {
    if (!other->ref || other->ref->kind != REF_MEMBER || other->stored != count->stored ||
        !count->has_value || !other->has_value)
        return 0;
    uint64_t known = idmap_get(&facts->known, cache_key(count, other));
    if (known || facts->is_from_key) return known ? 2 - (int64_t)known : 0;
    int64_t change = find_change(facts, count, other);
    count_give_change(facts, count, other, change);
    return change;
}
