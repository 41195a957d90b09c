/* Reads values from the world, caches them as facts, and keeps the reading log. */
#include "planner/grounding/facts.h"

#include "eval/call.h"
#include "search/tuning.h"
#include "state/ranges.h"

void facts_reset(Facts *facts, const thk_brain *brain) {
    scratch_reset(&facts->arena);
    idmap_clear(&facts->known, &facts->heap);
    facts->brain = brain;
    facts->tick = NULL;
    facts->is_from_key = false;
    facts->work = facts->fuel = facts->copied_bytes = 0;
    facts->work_limit = UINT64_MAX;
    facts->memory_limit = SIZE_MAX;
    facts->all.items = NULL;
    facts->locations.items = NULL;
    facts->all.count = facts->all.capacity = facts->locations.count = facts->locations.capacity = 0;
    facts->terrain = (Terrain){&facts->arena};
    facts->loaded_area.radius = -1;
    facts->reading_log = (ReadingLog){0};
}

void facts_attach(Facts *facts, Tick *tick, unsigned lane) {
    facts->tick = tick;
    facts->lane = lane;
    tick->planning->facts = facts;
}

void facts_free(Facts *facts) {
    scratch_free(&facts->arena);
    idmap_free(&facts->known, &facts->heap);
}

void facts_count_copy(Facts *facts, const Type *type, const Object *object) {
    if (object)
        facts->copied_bytes +=
            sizeof *object + sizeof(Cell) * object_deep_size(type, object, SIZE_MAX);
}

void facts_bind(Facts *facts, uint32_t role, Handle entity) {
    facts->bound[role] = entity;
    facts->role_cells[role + facts->lane].entity = entity_if_alive(facts->tick->entities, entity);
    facts->tick->locals[facts->brain->roles.items[role]->local->index] =
        (Values){&facts->role_cells[role], lane_bit(facts->lane)};
}

void facts_bind_move(Facts *facts, const PlanMove *move) {
    const Candidate *next = move->bindings;
    FOR_EACH_LANE (role, move->schema->roles) facts_bind(facts, role, next++->entity);
}

/* Evaluates with a full think's fuel, and then restores the agent's own fuel and error status. */
static EvaluationStatus evaluate_isolated(Facts *facts, const Expr *expr, Cell *out) {
    Tick *tick = facts->tick;
    unsigned lane = facts->lane;
    Lanes error = tick->errors.lanes, has_spent = tick->fuel.has_spent;
    size_t fuel = tick->fuel.left[lane];
    tick->errors.lanes &= ~lane_bit(lane);
    tick->fuel.has_spent &= ~lane_bit(lane);
    Register buffer;
    Values values = expr_eval(tick, expr, lane_bit(lane), buffer);
    EvaluationStatus answer = has_lane(tick->errors.lanes, lane) ? EVALUATION_ERROR
                              : values.valid                     ? EVALUATION_VALUE
                                                                 : EVALUATION_NO_VALUE;
    if (answer == EVALUATION_VALUE)
        cells_copy(out, &values.cells[(size_t)lane * expr->type->width], expr->type->width);
    if (answer == EVALUATION_ERROR) facts->fault = tick->errors.faults[lane];
    if (has_lane(tick->fuel.has_spent, lane)) {
        facts->fuel += FUEL_PER_THINK - tick->fuel.left[lane];
        facts->work += WORK_PER_TERM * (FUEL_PER_THINK - tick->fuel.left[lane]);
    }
    tick->errors.lanes = error;
    tick->fuel.has_spent = has_spent;
    tick->fuel.left[lane] = fuel;
    return answer;
}

bool facts_log_reading(Facts *facts, const Type *type, Cell *value, bool has_value) {
    ReadingLog *reading_log = &facts->reading_log;
    if (!reading_log->is_kept || reading_log->depth) return has_value;
    FactReading reading = {type, has_value, .work = facts->work};
    for (size_t i = 0; has_value && i < type->width; i++) reading.value[i] = value[i];
    if (reading_log->source && reading_log->left) {
        reading_log->left--;
        facts->work = reading.work = read_below(reading_log->source, UINT64_C(1) << 62);
        reading.has_value = read_below(reading_log->source, 2);
        if (reading.has_value) read_value(reading_log->source, type, reading.value);
    } else if (reading_log->earlier && reading_log->left &&
               type_equal(reading_log->earlier->type, type)) {
        reading_log->left--;
        reading = *reading_log->earlier++;
        reading.type = type;
        facts->work = reading.work;
    }
    if (type->is_object) {
        /* An earlier reading belongs to a job, or to a brain, that is about to be freed. */
        reading.value->object = (reading_log->earlier ? object_copy_constant : object_constant)(
            &facts->arena, type, reading.value->object);
        if (reading.has_value) facts_count_copy(facts, type, reading.value->object);
    }
    for (size_t i = 0; reading.has_value && i < type->width; i++) value[i] = reading.value[i];
    PUSH_IN(&facts->arena, reading_log->readings, reading);
    return reading.has_value;
}

bool facts_evaluate(Facts *facts, const Expr *expr, Cell *out) {
    for (size_t i = 0; expr->kind == EXPR_CONSTANT && i < expr->type->width; i++)
        out[i] = expr->constant[i];
    if (expr->kind == EXPR_CONSTANT || !facts->tick) return true;
    assert(!facts->is_from_key);
    facts->work += (uint64_t)WORK_PER_TERM * expr->cost;
    return facts_log_reading(facts, expr->type, out,
                             evaluate_isolated(facts, expr, out) == EVALUATION_VALUE);
}

bool facts_pass_filters(Facts *facts, const Expr *list, Cell item) {
    Cell items[LANE_COUNT], passes = {.i = true};
    items[facts->lane] = item;
    for (; passes.i && expr_is_filter(list); list = list->operands[0]) {
        facts->tick->locals[list->index] = (Values){items, lane_bit(facts->lane)};
        if (!facts_evaluate(facts, list->operands[1], &passes)) return false;
    }
    return passes.i;
}

EvaluationStatus facts_compute(Facts *facts, const Residual *residual, const Cell *reads,
                               const bool *is_absent, Cell *result) {
    facts->tick->planning->state = reads;
    facts->tick->planning->state_is_absent = is_absent;
    return evaluate_isolated(facts, residual->expr, result);
}

static Fact *add_fact(Facts *facts, const Ref *ref, uint64_t key) {
    Fact *fact = NEW(&facts->arena, Fact);
    *fact = (Fact){(uint32_t)facts->all.count, ref, .has_value = true};
    PUSH_IN(&facts->arena, facts->all, fact);
    idmap_put_pointer(&facts->known, &facts->heap, key, fact);
    facts->work += WORK_PER_FACT;
    return fact;
}

const Fact *facts_counter(Facts *facts, const void *topic, uint64_t detail, int64_t most) {
    uint64_t key = hash_add(hash_add(hash_add(1, (uintptr_t)topic), detail), (uint64_t)most);
    Fact *fact = idmap_get_pointer(&facts->known, key);
    if (fact) return fact;
    fact = add_fact(facts, NULL, key);
    fact->range = (GroundVariable){false, true, true, {0}, {most}};
    return fact;
}

static bool has_number_range(const Ref *ref) {
    return ref->kind == REF_VALUE && type_is_number(ref->type);
}

static GroundVariable declared_range(const Ref *ref) {
    const Type *type = ref->type;
    const Variable *variable = ref->variable;
    if (type == &bool_type || type->kind == TYPE_ENUM)
        return (GroundVariable){
            false, true, true, {0}, {type == &bool_type ? 1 : type->member_count - 1}};
    if (!has_number_range(ref)) return (GroundVariable){type == &float_type};
    return (GroundVariable){type == &float_type, variable->has_min, variable->has_max,
                            variable->min, variable->max};
}

/* The current value may be outside the declared range, as for a key that a map lacks. */
static void extend_range_to_value(Fact *fact) {
    const Type *type = fact->ref->type;
    if (number_is_less(type, fact->value, fact->range.min)) fact->range.min = fact->value;
    if (number_is_less(type, fact->range.max, fact->value)) fact->range.max = fact->value;
}

static void find_range(Facts *facts, Fact *fact, Handle owner) {
    const Ref *ref = fact->ref;
    GroundVariable *range = &fact->range;
    *range = declared_range(ref);
    if (!has_number_range(ref) || !facts->tick) return;
    if (range->has_min || range->has_max) {
        Variable narrowed = *ref->variable;
        bool is_narrowed = range_narrow(facts->tick->entities, handle_slot(owner), &narrowed);
        facts_log_reading(facts, ref->type, &narrowed.min, true);
        facts_log_reading(facts, ref->type, &narrowed.max, true);
        fact->is_narrowed = facts_log_reading(facts, &bool_type, &(Cell){0}, is_narrowed);
        range->min = narrowed.min;
        range->max = narrowed.max;
    }
    extend_range_to_value(fact);
}

/* `form` is a hash of the ref and of the entities that its roles are bound to. */
static Fact *read_stored(Facts *facts, const Ref *ref, uint64_t form) {
    const Tick *tick = facts->tick;
    Cell owner = {0}, key = {0};
    if (tick && ref->variable->storage != STORAGE_WORLD)
        owner.entity = entity_handle(tick->entities, tick->cursor.block->slots[facts->lane]);
    bool is_named = (!ref->owner || facts_evaluate(facts, ref->owner, &owner)) &&
                    (!ref->key || facts_evaluate(facts, ref->key, &key));
    uint64_t stored = hash_add(hash_add(2, (uintptr_t)ref->variable),
                               is_named ? owner.bits : UINT64_MAX),
             identity = ref->kind == REF_COUNT ? form : hash_add(stored, key.bits);
    Fact *fact = idmap_get_pointer(&facts->known, identity);
    if (fact) return fact;
    fact = add_fact(facts, ref, identity);
    fact->has_value = is_named && facts_evaluate(facts, ref->read, &fact->value);
    fact->stored = stored;
    fact->key = key;
    if (ref->kind == REF_COUNT && fact->has_value)
        fact->counted_list = counted_list_read(facts, ref);
    Cell id = {.bits = tick ? tick->entities->ids[handle_slot(owner.entity)] : 0};
    if (ref->owner && facts_log_reading(facts, &int_type, &id, true)) fact->owner_id = id.bits;
    find_range(facts, fact, owner.entity);
    return fact;
}

/* Two entities at the same point get two facts. Two refs that name the same entity share one. */
static Fact *read_place(Facts *facts, const Ref *ref) {
    int64_t location = location_of(facts, ref);
    uint64_t identity = hash_add(3, (uint64_t)location);
    Fact *fact = idmap_get_pointer(&facts->known, identity);
    if (fact) return fact;
    fact = add_fact(facts, ref, identity);
    fact->has_value = location >= 0;
    fact->value.i = location;
    return fact;
}

static uint64_t form_of(const Facts *facts, const Ref *ref) {
    uint64_t form = hash_add(0, ref->index);
    FOR_EACH_LANE (role, ref->roles) form = hash_add(form, facts->bound[role]);
    return form;
}

Fact *facts_give(Facts *facts, const Ref *ref, Cell value) {
    Fact *fact = add_fact(facts, ref, form_of(facts, ref));
    fact->value = value;
    fact->range = declared_range(ref);
    if (has_number_range(ref)) extend_range_to_value(fact);
    return fact;
}

void facts_give_name(Facts *facts, const Ref *ref, const Fact *fact) {
    idmap_put_pointer(&facts->known, &facts->heap, form_of(facts, ref), fact);
}

const Fact *facts_get(Facts *facts, const Ref *ref) {
    uint64_t key = form_of(facts, ref);
    Fact *fact = idmap_get_pointer(&facts->known, key);
    if (fact) return fact;
    if (ref->kind != REF_INPUT) {
        fact = ref->kind == REF_LOCATION ? read_place(facts, ref) : read_stored(facts, ref, key);
        idmap_put_pointer(&facts->known, &facts->heap, key, fact);
        return fact;
    }
    fact = add_fact(facts, ref, key);
    fact->has_value =
        facts_evaluate(facts, ref->read, &fact->value) || ref_is_false_without_value(ref);
    find_range(facts, fact, 0);
    return fact;
}

void state_set(const Facts *facts, Arena *arena, PlanState *state, const Fact *fact, Cell value) {
    while (state->count <= fact->number) {
        Cell unchanged = facts->all.items[state->count]->value;
        PUSH_IN(arena, *state, unchanged);
    }
    state->items[fact->number] = value;
}

static bool measure_locations(const FunctionCall *call) {
    const Location *locations = call->tick->planning->facts->locations.items;
    call->out->f = shape_distance(locations[call->in[0]->i].shape, locations[call->in[1]->i].shape);
    return true;
}

const Function distance_between_locations = {"distance(a: int, b: int) -> float",
                                             .call = measure_locations, .reads_world = true,
                                             .opcode = OP_DISTANCE};
