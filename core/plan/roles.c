/* Finds and ranks the entities that could play a role. */
#include "expr/collection.h"
#include "plan/facts.h"
#include "world/claims.h"

enum { AVOIDED_UNTIL, AVOIDED_FAILURES };
enum { WORK_PER_CANDIDATE = 60 };

typedef struct {
    Candidate candidate;
    bool is_preferred;
    double score, distance;
} Applicant;

static int by_rank(const Applicant *a, const Applicant *b) {
    if (a->candidate.is_avoided != b->candidate.is_avoided) return a->candidate.is_avoided ? 1 : -1;
    if (a->is_preferred != b->is_preferred) return a->is_preferred ? -1 : 1;
    return (a->score < b->score) - (a->score > b->score);
}

static int by_rank_and_distance(const void *left, const void *right) {
    const Applicant *a = left, *b = right;
    if (by_rank(a, b)) return by_rank(a, b);
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->candidate.id > b->candidate.id) - (a->candidate.id < b->candidate.id);
}

static const Cell *failures_with(const Tick *tick, unsigned lane, const PlanRole *role,
                                 Handle entity) {
    const Object *map = block_value(tick->block, role->avoided, lane)->object;
    return map_find(tick->entities, role->avoided->type, map, (Cell){.entity = entity});
}

/* Each failure in a row adds the role's time once more. The row is broken once that long has passed
 * again. */
void role_note_failure(Tick *tick, unsigned lane, const PlanRole *role, Handle entity) {
    if (!role->avoided || !entity_if_alive(tick->entities, entity)) return;
    const Cell *earlier = failures_with(tick, lane, role, entity);
    double now = time_to_seconds(tick->now),
           time = fmin(role->avoid->constant->f, (double)CENTURY_SECONDS);
    bool is_recent =
        earlier && now <= earlier[AVOIDED_UNTIL].f + time * earlier[AVOIDED_FAILURES].f;
    double failures = is_recent ? earlier[AVOIDED_FAILURES].f + 1 : 1;
    Cell record[VEC_WIDTH] = {{.f = now + time * failures}, {.f = failures}};
    map_put(tick->entities, &tick->world->heap, role->avoided->type,
            block_value(tick->block, role->avoided, lane), (Cell){.entity = entity}, record);
}

static bool holds(Facts *facts, const Expr *condition) {
    Cell truth = {0};
    return facts_evaluate(facts, condition, &truth) && truth.i;
}

/* Whether it passes the `where` of the role's list, wherever that list looks. */
static bool is_fit(Facts *facts, const Expr *list, Handle entity) {
    Cell item[LANE_COUNT];
    item[facts->lane].entity = entity;
    for (; expr_is_filter(list); list = list->operands[0]) {
        facts->tick->locals[list->index] = (Values){item, lane_bit(facts->lane)};
        if (!holds(facts, list->operands[1])) return false;
    }
    return true;
}

static Applicant assess(Facts *facts, const PlanRole *role, Handle entity, bool is_preferred) {
    const Tick *tick = facts->tick;
    uint32_t slot = handle_slot(entity);
    Shape own = {entity_shape(tick->entities, tick->block->slots[facts->lane]).point, NULL},
          shape = entity_shape(tick->entities, slot);
    Applicant applicant = {
        {entity, tick->entities->ids[slot]}, is_preferred, 0, shape_distance(own, shape)};
    facts_bind(facts, role->number, entity);
    Cell score = {0};
    if (role->best)
        applicant.score = facts_evaluate(facts, role->best, &score) ? score.f : -INFINITY;
    const Cell *failures = role->avoided ? failures_with(tick, facts->lane, role, entity) : NULL;
    applicant.candidate.is_avoided = failures &&
                                     time_to_seconds(tick->now) < failures[AVOIDED_UNTIL].f &&
                                     !(role->until && holds(facts, role->until));
    facts->work += WORK_PER_CANDIDATE + 4 * (uint64_t)object_count(shape.polygon);
    return applicant;
}

static Candidates find_candidates(Facts *facts, const PlanRole *role) {
    const Tick *tick = facts->tick;
    Cell list = {0}, preferred = {0};
    facts_evaluate(facts, role->from, &list);
    if (role->prefer && facts_evaluate(facts, role->prefer, &preferred) && preferred.entity &&
        !is_fit(facts, role->from, preferred.entity))
        preferred.entity = 0;
    size_t count = 0, listed = object_count(list.object);
    Applicant *applicants = TAKE_ARRAY(tick->temporaries, Applicant, listed + 1);
    for (size_t i = 0; i <= listed; i++) {
        Handle entity = i < listed ? entity_if_alive(tick->entities, list.object->cells[i].entity)
                                   : preferred.entity;
        uint32_t slot = handle_slot(entity);
        if (!slot || slot == tick->block->slots[facts->lane] ||
            (role->is_claimed && claims_any(tick->world, slot)))
            continue;
        applicants[count++] = assess(facts, role, entity, entity == preferred.entity);
    }
    qsort(applicants, count, sizeof *applicants, by_rank_and_distance);
    Candidates candidates = {0};
    for (size_t i = 0; i < count && candidates.count < MAX_CANDIDATES; i++) {
        if (i)
            applicants[i].candidate.rank = applicants[i - 1].candidate.rank +
                                           (by_rank(&applicants[i - 1], &applicants[i]) != 0);
        if (!i || applicants[i].candidate.entity != applicants[i - 1].candidate.entity)
            PUSH_IN(&facts->arena, candidates, applicants[i].candidate);
    }
    return candidates;
}

const Candidates *role_candidates(Facts *facts, const PlanRole *role) {
    uint64_t key = hash_add(4, role->number);
    FOR_EACH_LANE (parent, role->parents) key = hash_add(key, facts->bound[parent]);
    Candidates *candidates = idmap_get_pointer(&facts->known, key);
    if (candidates) return candidates;
    candidates = NEW(&facts->arena, Candidates);
    *candidates = find_candidates(facts, role);
    idmap_put_pointer(&facts->known, &facts->heap, key, candidates);
    return candidates;
}
