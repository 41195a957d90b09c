/* What one agent's planning knows of the world. Each value is read when it is first wanted, and
 * then kept, so planning that goes on over several ticks sees one world. */
#ifndef THICKET_PLANNER_GROUNDING_FACTS_H
#define THICKET_PLANNER_GROUNDING_FACTS_H

#include "geometry/path.h"
#include "planner/domain/domain.h"
#include "program/function.h"
#include "state/tick.h"
#include "value/stream.h"

/* A Ref with its roles bound. Two that name the same stored value are one Fact. */
typedef struct {
    uint32_t number;
    const Ref *ref; /* NULL for one of the planner's own marks, which starts at 0 */
    bool has_value;
    bool is_narrowed; /* by its entity */
    Cell value;
    GroundVariable range;
    uint64_t owner_id; /* if the ref has an owner */
    uint64_t stored;   /* the same for all facts of one entity's variable */
    union {
        Cell key;
        const struct CountedList *counted_list; /* of a count */
    };
} Fact;

/* The facts as some steps would leave them. Those past its end are as they were read. */
typedef VECTOR(Cell) PlanState;

typedef struct {
    Handle entity;
    uint64_t id;
    uint32_t rank; /* 0 is the most wanted; equals share one */
    bool is_avoided;
} Candidate;

/* By rank, then nearest first, then by id. */
typedef VECTOR(Candidate) Candidates;

/* Somewhere to be. `point` is where the agent would arrive from its start. */
typedef struct {
    Shape shape;
    Cell point[VEC_WIDTH];
} Location;

/* A step with its entities, in order of role. */
typedef struct {
    const StepSchema *schema;
    Candidate bindings[MAX_STEP_ROLES];
    double cost;
    uint32_t depth; /* of the expansions that it is in; it comes before the step that it helps to
                       expand */
} PlanMove;

typedef VECTOR(PlanMove) PlanMoves;

/* The step must have the role. */
static inline Candidate move_candidate(const PlanMove *move, size_t role) {
    return move->bindings[count_lanes(move->schema->roles & (lane_bit(role) - 1))];
}

/* One thing that was read from the world, and all the work up to then. */
typedef struct {
    const Type *type;
    bool has_value;
    Cell value[MAX_WIDTH];
    uint64_t work;
} FactReading;

/* What a search that lasts has read. That is all that an image needs of it, since it can be run
 * again from there. */
typedef struct {
    bool is_kept;
    unsigned depth; /* above 0 inside a reading that is noted as a whole */
    VECTOR(FactReading) readings;
    StreamReader *source; /* while it is being restored */
    size_t left;          /* readings in the source */
} ReadingLog;

/* The disc whose obstacles the terrain holds. */
typedef struct {
    Cell centre[VEC_WIDTH];
    double radius; /* negative before the first way */
} LoadedArea;

typedef struct Facts {
    Arena arena;
    Heap heap;
    const thk_brain *brain;
    Tick *tick; /* NULL while a brain is compiled, when nothing has a value yet */
    unsigned lane;
    uint64_t work;
    uint64_t fuel; /* that its expressions have used */
    /* Past either limit, long loops stop early and give incomplete answers: see
     * facts_are_exhausted. */
    uint64_t work_limit;
    size_t memory_limit;
    size_t copied_bytes; /* of lists, polygons and plans in the arena */

    ReadingLog reading_log;
    IdMap known;
    VECTOR(Fact *) all;
    VECTOR(Location) locations;
    Terrain terrain;
    LoadedArea loaded_area;
    Handle bound[MAX_ROLES];
    Cell role_cells[MAX_ROLES + LANE_COUNT]; /* role n's local starts at cell n */
    Fault fault;                             /* of the last expression that gave an error */
    const StepSchema *step_without_cost;     /* a step whose cost had no value, in this search */
} Facts;

/* Buffers that have held more than this are freed after their use, and smaller ones are kept. */
enum { MOST_KEPT_PLANNING_BYTES = 4 << 20 };

/* Forgets everything, and lifts the limits. All zero is ready for this. */
void facts_reset(Facts *facts, const thk_brain *brain);
/* Reads from this agent from now on. */
void facts_attach(Facts *facts, Tick *tick, unsigned lane);
void facts_free(Facts *facts);

/* About the memory that they take. It depends only on what was read, never on the allocator or on
 * an earlier use, so that a search reaches its limit at the same point on every machine. */
static inline size_t facts_bytes(const Facts *facts) {
    /* A vector in an arena leaves its smaller copies behind, and a map is about a third full. */
    return facts->copied_bytes + facts->all.count * (sizeof(Fact) + 3 * sizeof(Fact *)) +
           facts->known.count * 3 * sizeof(IdEntry) +
           facts->reading_log.readings.capacity * 2 * sizeof(FactReading);
}

/* Once this is true it stays true, and whoever set the limits must not trust any later answer. */
static inline bool facts_are_exhausted(const Facts *facts) {
    return facts->work > facts->work_limit || facts_bytes(facts) > facts->memory_limit;
}

/* Notes that the facts' arena has got a copy of the object, which may be NULL. */
void facts_count_copy(Facts *facts, const Type *type, const Object *object);

void facts_bind(Facts *facts, uint32_t role, Handle entity);
void facts_bind_move(Facts *facts, const PlanMove *move);

/* Everything that is read from the world passes through here. During a restore, `value` and the
 * result are replaced by what was read at first. */
bool facts_log_reading(Facts *facts, const Type *type, Cell *value, bool has_value);
/* An error counts as no value, and the fuel as work. */
bool facts_evaluate(Facts *facts, const Expr *expr, Cell *out);
/* Whether the item passes every `where` of a list expression, wherever that list looks. */
bool facts_pass_filters(Facts *facts, const Expr *list, Cell item);
/* These go by the roles as they are bound. */
const Fact *facts_get(Facts *facts, const Ref *ref);
/* One of the planner's own values, from 0 to `most`. */
const Fact *facts_counter(Facts *facts, const void *topic, uint64_t detail, int64_t most);
static inline const Fact *facts_flag(Facts *facts, const void *topic, uint64_t detail) {
    return facts_counter(facts, topic, detail, 1);
}

static inline bool fact_admits_value(const Fact *fact, Cell value) {
    const GroundVariable *range = &fact->range;
    return !(range->has_min && relation_holds(RELATION_LESS, range->is_float, value, range->min)) &&
           !(range->has_max &&
             relation_holds(RELATION_GREATER, range->is_float, value, range->max));
}

/* `reads` has a cell for each of the residual's. `is_absent` marks those that have no value, and
 * may be NULL. */
EvaluationStatus facts_compute(Facts *facts, const Residual *residual, const Cell *reads,
                               const bool *is_absent, Cell *result);

/* Takes two places. */
extern const Function distance_between_locations;

static inline Cell state_get(const PlanState *state, const Fact *fact) {
    return fact->number < state->count ? state->items[fact->number] : fact->value;
}
static inline PlanState state_copy(Arena *arena, const PlanState *state) {
    PlanState copy = {0};
    RESERVE_IN(arena, copy, state->count);
    for (size_t i = 0; i < state->count; i++) PUSH_IN(arena, copy, state->items[i]);
    return copy;
}
void state_set(const Facts *facts, Arena *arena, PlanState *state, const Fact *fact, Cell value);

/* ---- counts.c ---- */

/* Reads what count_change needs, for a count that has a value. */
const struct CountedList *counted_list_read(Facts *facts, const Ref *count);
/* What the count gains once `other` is no longer as it was read: 0 unless that is a member of its
 * list. It may bind the count's roles. */
int64_t count_change(Facts *facts, const Fact *count, const Fact *other);

/* ---- roles.c ---- */

/* Its parents must be bound. It has up to one more than the role's `among`, or if `is_wide` than
 * MAX_CANDIDATES, which shows that some are left out. */
const Candidates *role_candidates(Facts *facts, const PlanRole *role, bool is_wide);
/* Whether the entity that it is bound to still has its list's tag, and passes its `where`. */
bool role_still_fits(Facts *facts, const PlanRole *role);
/* After the agent's step with this entity failed or was interrupted. */
void role_note_failure(Tick *tick, unsigned lane, const PlanRole *role, Handle entity);

/* ---- travel.c ---- */

/* The number of the spot where a place is now, or -1 if it is nowhere. */
int64_t location_of(Facts *facts, const Ref *place);
/* Infinite if there is no way. `most_work` is for all of the facts' work. */
double travel_cost(Facts *facts, size_t from, size_t to, uint64_t most_work);

/* The search log stores these numbers. */
typedef enum { LEG_NO_WAY = 0, LEG_WITHIN_REACH = 1, LEG_TO_WAYPOINT = 2 } LegStatus;

typedef struct {
    LegStatus status;
    Cell waypoint[VEC_WIDTH];
} Leg;

/* Finds the next point to go to on the way from `from` to a spot. */
Leg travel_leg(Facts *facts, const Cell *from, size_t to);

/* ---- simulate.c ---- */

/* How far the game may have got with a step that is running: it can make its predictions true
 * early or bit by bit, and take what the step uses up before it gives what it makes. */
typedef enum { STEP_WAITING, STEP_BEGUN, STEP_HAS_PAID, STEP_HAS_ADDED } StepProgress;

/* Takes the step in `state`, if it is possible. */
bool simulate(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move,
              StepProgress progress);
/* Marks as used the step's entities whose roles bind anew. */
void mark_entities_used(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move);

typedef struct {
    double total;     /* with travel; infinite if the step is not possible */
    bool is_negative; /* its own part is */
} StepCost;

StepCost step_cost(Facts *facts, Arena *arena, const PlanState *state, const PlanMove *move,
                   uint64_t most_work);

/* ---- fingerprint.c ---- */

/* Fingerprints of what says whether a problem has a plan: of the part that needs no roles and no
 * places, for many agents at once, and of the rest. */
void fingerprint_plain_facts(Tick *tick, const Problem *problem, Lanes lanes,
                             uint64_t *fingerprints);
uint64_t fingerprint_roles_and_places(Facts *facts, const Problem *problem);
/* Adds to `fingerprints` the places, and the facts of the entities that `bindings` has by role. */
void fingerprint_bound_facts(Tick *tick, const Problem *problem, const Values *bindings,
                             Lanes lanes, uint64_t *fingerprints);

#endif
