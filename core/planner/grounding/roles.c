/* Finds and ranks the entities that could play a role. */
#include "eval/filter_cache.h"
#include "planner/grounding/avoidance.h"
#include "search/tuning.h"
#include "state/claims.h"
#include "state/spatial_index.h"
#include "value/collection.h"

typedef struct {
    Candidate candidate;
    bool is_preferred;
    double score, distance;
    Avoidance avoidance;
} ScoredCandidate;

static int by_rank(const ScoredCandidate *a, const ScoredCandidate *b) {
    if (a->candidate.is_avoided != b->candidate.is_avoided) return a->candidate.is_avoided ? 1 : -1;
    if (a->is_preferred != b->is_preferred) return a->is_preferred ? -1 : 1;
    return (a->score < b->score) - (a->score > b->score);
}

static int by_rank_and_distance(const ScoredCandidate *a, const ScoredCandidate *b) {
    if (by_rank(a, b)) return by_rank(a, b);
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->candidate.id > b->candidate.id) - (a->candidate.id < b->candidate.id);
}

static bool is_fit(Facts *facts, const Expr *list, Handle entity) {
    return facts_pass_filters(facts, list, (Cell){.entity = entity});
}

static Shape own_point(const Facts *facts) {
    const Tick *tick = facts->tick;
    return (Shape){entity_shape(tick->entities, tick->cursor.block->slots[facts->lane]).point,
                   NULL};
}

static ScoredCandidate score_candidate(Facts *facts, const PlanRole *role, Handle entity,
                                       bool is_preferred) {
    const Tick *tick = facts->tick;
    uint32_t slot = handle_slot(entity);
    Shape shape = entity_shape(tick->entities, slot);
    ScoredCandidate scored = {{entity, tick->entities->ids[slot]},
                              is_preferred,
                              0,
                              shape_distance(own_point(facts), shape)};
    facts_bind(facts, role->number, entity);
    Cell score = {0};
    if (role->best) scored.score = facts_evaluate(facts, role->best, &score) ? score.f : -INFINITY;
    scored.avoidance = role_avoidance(facts, role, entity);
    scored.candidate.is_avoided = scored.avoidance != AVOID_NOT;
    facts->work += WORK_PER_CANDIDATE + 4 * (uint64_t)object_count(shape.polygon);
    return scored;
}

/* The best candidates so far, best first. */
typedef struct {
    ScoredCandidate items[MAX_CANDIDATES + 2];
    size_t count, most;
    Handle preferred;
} Shortlist;

static void consider(Facts *facts, const PlanRole *role, Shortlist *list, Handle entity) {
    const Tick *tick = facts->tick;
    uint32_t slot = handle_slot(entity);
    if (!slot || slot == tick->cursor.block->slots[facts->lane] ||
        (role->is_claimed && claims_any(tick->world, slot)))
        return;
    ScoredCandidate scored = score_candidate(facts, role, entity, entity == list->preferred);
    if (scored.avoidance == AVOID_ALWAYS) return;
    size_t at = list->count;
    while (at && by_rank_and_distance(&scored, &list->items[at - 1]) < 0) at--;
    if (at && list->items[at - 1].candidate.entity == entity) return;
    memmove(&list->items[at + 1], &list->items[at], (list->count - at) * sizeof scored);
    list->items[at] = scored;
    list->count += list->count < list->most;
}

/* Whether the search for candidates must stop. Skipping an entity is charged no work, so the number
 * of entities seen also counts against the limit. */
static bool must_stop(Facts *facts, size_t seen) {
    if (facts->work + seen <= facts->work_limit) return false;
    facts->work += seen;
    return true;
}

static void consider_all(Facts *facts, const PlanRole *role, Shortlist *list) {
    Cell all = {0};
    facts_evaluate(facts, role->from, &all);
    for (size_t i = 0; i < object_count(all.object) && !must_stop(facts, i); i++)
        consider(facts, role, list,
                 entity_if_alive(facts->tick->entities, all.object->cells[i].entity));
}

/* The members of the tag that pass the filter, if they are the same for every agent; otherwise
 * NULL. */
static FilteredGroup *fit_for_all(Tick *tick, const Expr *from) {
    const Expr *tag = from->operands[0];
    if (tag->kind != EXPR_TAG || !filter_is_same_for_all(from)) return NULL;
    return filter_cache_get(tick, from,
                            group_members(tick->shared.groups, tag->index, tick->temporaries));
}

/* Searches a tag from the nearest entity outwards, so the work does not grow with the world. The
 * role has no `best`, so the search can stop once the list is full and has no avoided entity. If
 * few entities pass the filter, the agents share one pass over the tag. */
static void consider_nearest(Facts *facts, const PlanRole *role, Shortlist *list, uint32_t tag) {
    Tick *tick = facts->tick;
    Probe probe = {own_point(facts), INFINITY, 0};
    FilteredGroup *fit = NULL;
    for (size_t seen = 0, unfit = 0, wanted = list->most;; wanted *= 4) {
        if (!fit && unfit >= MANY_UNFIT && (fit = fit_for_all(tick, role->from))) {
            seen = 0;
            wanted = list->most;
        }
        const Object *nearest =
            fit ? filtered_nearest(tick, fit, &probe, wanted)
                : space_nearest(tick->shared.groups, tick->temporaries, tag, &probe, wanted);
        facts->work += WORK_PER_NEIGHBOUR * (uint64_t)nearest->count;
        for (; seen < nearest->count; seen++) {
            if (must_stop(facts, 0)) return;
            Handle entity = nearest->cells[seen].entity;
            if (fit || is_fit(facts, role->from, entity)) consider(facts, role, list, entity);
            else unfit++;
            if (list->count && list->count == list->most &&
                !list->items[list->count - 1].candidate.is_avoided)
                return;
        }
        if (seen < wanted) return;
    }
}

bool role_still_fits(Facts *facts, const PlanRole *role) {
    Handle entity = facts->bound[role->number];
    const Expr *source = unfiltered(role->from);
    if (expr_calls(source, OP_NEAR)) source = source->operands[0];
    Cell preferred = {0};
    if (role->prefer) facts_evaluate(facts, role->prefer, &preferred);
    return (source->kind != EXPR_TAG || preferred.entity == entity ||
            tags_has(facts->tick->world, handle_slot(entity), source->index)) &&
           is_fit(facts, role->from, entity);
}

static Candidates find_candidates(Facts *facts, const PlanRole *role, size_t most) {
    Shortlist list;
    list.count = 0;
    list.most = most;
    Cell preferred = {0};
    bool has_preferred = role->prefer && facts_evaluate(facts, role->prefer, &preferred) &&
                         preferred.entity && is_fit(facts, role->from, preferred.entity);
    list.preferred = has_preferred ? preferred.entity : 0;
    consider(facts, role, &list, list.preferred);
    const Expr *source = unfiltered(role->from);
    if (source->kind == EXPR_TAG && !role->best)
        consider_nearest(facts, role, &list, source->index);
    else consider_all(facts, role, &list);
    Candidates candidates = {0};
    RESERVE_IN(&facts->arena, candidates, list.count);
    for (uint32_t i = 0, rank = 0; i < list.count; i++) {
        rank += i && by_rank(&list.items[i - 1], &list.items[i]);
        list.items[i].candidate.rank = rank;
        PUSH_IN(&facts->arena, candidates, list.items[i].candidate);
    }
    return candidates;
}

static Candidates read_candidates(Facts *facts, const PlanRole *role, size_t most) {
    facts->reading_log.depth++;
    Candidates found = find_candidates(facts, role, most), noted = {0};
    facts->reading_log.depth--;
    if (!facts->reading_log.is_kept) return found;
    for (size_t i = 0; i < most; i++) {
        Candidate one = i < found.count ? found.items[i] : (Candidate){0};
        Cell entity = {.entity = one.entity}, id = {.bits = one.id},
             rank_and_avoided = {.bits = 2 * (uint64_t)one.rank + one.is_avoided};
        if (!facts_log_reading(facts, &entity_type, &entity, i < found.count)) break;
        facts_log_reading(facts, &int_type, &id, true);
        facts_log_reading(facts, &int_type, &rank_and_avoided, true);
        PUSH_IN(&facts->arena, noted,
                (Candidate){entity.entity, id.bits, (uint32_t)(rank_and_avoided.bits / 2 % most),
                            rank_and_avoided.bits & 1});
    }
    return noted;
}

const Candidates *role_candidates(Facts *facts, const PlanRole *role, bool is_wide) {
    size_t most = (is_wide ? MAX_CANDIDATES : role->among) + 1;
    uint64_t key = hash_add(hash_add(4, role->number), most);
    FOR_EACH_LANE (parent, role->parents) key = hash_add(key, facts->bound[parent]);
    Candidates *candidates = idmap_get_pointer(&facts->known, key);
    if (candidates) return candidates;
    candidates = NEW(&facts->arena, Candidates);
    *candidates = read_candidates(facts, role, most);
    facts->copied_bytes +=
        (facts->reading_log.is_kept ? 4 : 1) * (candidates->count + 4) * sizeof(Candidate);
    idmap_put_pointer(&facts->known, &facts->heap, key, candidates);
    return candidates;
}
