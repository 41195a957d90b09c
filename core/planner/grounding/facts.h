/* What the planner knows of the world while it plans for one agent. Each value is read when it is
 * first needed, and then kept. So a search that takes several ticks sees one consistent world.
 *
 * This header also declares the other code that reads the world through the facts: roles, travel,
 * simulation and fingerprints. */
#ifndef THICKET_PLANNER_GROUNDING_FACTS_H
#define THICKET_PLANNER_GROUNDING_FACTS_H

#include "geometry/path.h"
#include "planner/domain/domain.h"
#include "program/function.h"
#include "state/tick.h"
#include "value/stream.h"

/* A Ref with its roles bound, and the value that was read for it. For example, `beast.hp` with
 * `beast` bound to entity 7 is the fact "hp of entity 7". Two refs that name the same stored value
 * share one Fact. */
typedef struct {
    /* The index in Facts.all, and in a PlanState. */
    uint32_t number;
    const Ref *ref; /* NULL for an auxiliary fact, which starts at 0 */
    bool has_value;
    bool is_narrowed; /* the entity has narrowed the variable's range */
    Cell value;
    GroundVariable range;
    uint64_t owner_id; /* if the ref has an owner */
    uint64_t stored;   /* the same for all facts of one entity's variable */
    union {
        Cell key;
        const struct CountedList *counted_list; /* of a count */
    };
} Fact;

/* Such a ref always has a fact with a value. */
static inline bool ref_is_false_without_value(const Ref *ref) {
    return ref->kind == REF_INPUT && ref->type == &bool_type;
}

/* The values of the facts after some steps, by Fact.number. A fact beyond the end still has the
 * value that was read, so an empty state is the present. */
typedef VECTOR(Cell) PlanState;

/* An entity that could play a role. */
typedef struct {
    Handle entity;
    uint64_t id;
    uint32_t rank; /* 0 is the most preferred; equally preferred entities share a rank */
    bool is_avoided;
} Candidate;

/* By rank, then nearest first, then by id. */
typedef VECTOR(Candidate) Candidates;

/* A point or a polygon that the agent can travel to. `point` is the point of the shape that is
 * nearest to where the agent starts. */
typedef struct {
    Shape shape;
    Cell point[VEC_WIDTH];
} Location;

/* One step of a plan: a schema, and an entity for each of its roles, in order of role number. For
 * example, `lead_ox` with `beast` bound to entity 7 and `plot` bound to entity 12. */
typedef struct {
    const StepSchema *schema;
    Candidate bindings[MAX_STEP_ROLES];
    double cost;
    /* How many expansions the move is inside. The moves of an expansion come before the step that
     * expands. */
    uint32_t depth;
} PlanMove;

typedef VECTOR(PlanMove) PlanMoves;

/* The entity that the move binds to a role. The move's schema must have that role. */
static inline Candidate move_candidate(const PlanMove *move, size_t role) {
    return move->bindings[count_lanes(move->schema->roles & (lane_bit(role) - 1))];
}

/* One value that was read from the world. `work` is the facts' work at that moment. */
typedef struct {
    const Type *type;
    bool has_value;
    Cell value[MAX_WIDTH];
    uint64_t work;
} FactReading;

/* Everything that a long search has read, in order. An image stores only this log. A restore runs
 * the search again, and takes each value from the log instead of the world. */
typedef struct {
    bool is_kept;
    unsigned depth; /* above 0 inside a computation of which only the result is logged */
    VECTOR(FactReading) readings;
    /* One of these two is set while the search is run again: from an image, or in a reload. */
    StreamReader *source;
    const FactReading *earlier;
    size_t left; /* readings in either */
} ReadingLog;

/* The circle within which all obstacles have been added to Facts.terrain. */
typedef struct {
    Cell centre[VEC_WIDTH];
    double radius; /* negative until the first path is needed */
} LoadedArea;

typedef struct Facts {
    Arena arena;
    Heap heap;
    const thk_brain *brain;
    Tick *tick; /* NULL while a brain is compiled, when nothing has a value yet */
    unsigned lane;
    uint64_t work;
    uint64_t fuel; /* the fuel that evaluating expressions has used */
    /* Past either limit, long loops stop early and give incomplete answers: see
     * facts_are_exhausted. */
    uint64_t work_limit;
    size_t memory_limit;
    size_t copied_bytes; /* of lists, polygons and plans in the arena */

    bool is_from_key; /* all facts were given by search_key_load, and the world must not be read */
    ReadingLog reading_log;
    /* A cache, by hash, of facts, locations, candidates and path lengths. */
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

/* Buffers that have grown beyond this size are freed after use. Smaller ones are kept. */
enum { MOST_KEPT_PLANNING_BYTES = 4 << 20 };

/* Forgets everything, and removes the limits. It also initializes a zeroed struct. */
void facts_reset(Facts *facts, const thk_brain *brain);
/* Makes later reads use the agent in this lane. */
void facts_attach(Facts *facts, Tick *tick, unsigned lane);
void facts_free(Facts *facts);

/* An estimate of the facts' memory. The estimate depends only on what was read, never on the
 * allocator or on an earlier use. So a search reaches its limit at the same point on every
 * machine. */
static inline size_t facts_bytes(const Facts *facts) {
    /* A vector in an arena leaves its smaller copies behind, and a map is about a third full. */
    return facts->copied_bytes + facts->all.count * (sizeof(Fact) + 3 * sizeof(Fact *)) +
           facts->known.count * 3 * sizeof(IdEntry) +
           facts->reading_log.readings.capacity * 2 * sizeof(FactReading);
}

/* Whether a limit has been passed. From then on, answers may be incomplete and must not be
 * trusted. */
static inline bool facts_are_exhausted(const Facts *facts) {
    return facts->work > facts->work_limit || facts_bytes(facts) > facts->memory_limit;
}

/* Whether the agent has narrowed any range. This reading is not logged. */
static inline bool agent_has_own_ranges(const Facts *facts) {
    const Tick *tick = facts->tick;
    return entity_field(tick->entities, facts->brain->columns.items[COLUMN_RANGES],
                        tick->cursor.block->slots[facts->lane])
        ->object;
}

/* Counts the memory of an object that was copied into the facts' arena. `object` may be NULL. */
void facts_count_copy(Facts *facts, const Type *type, const Object *object);

/* Makes the role's name mean this entity in later reads. */
void facts_bind(Facts *facts, uint32_t role, Handle entity);
void facts_bind_move(Facts *facts, const PlanMove *move);

/* Adds a value to the reading log, and returns `has_value`. Every value that is read from the world
 * must pass through here. During a restore, the logged value replaces `value` and the result. */
bool facts_log_reading(Facts *facts, const Type *type, Cell *value, bool has_value);
/* Returns false if the expression has no value or gives an error. Its fuel is charged as work. */
bool facts_evaluate(Facts *facts, const Expr *expr, Cell *out);
/* Whether the item passes every `where` of a list expression. The item need not be in the list. */
bool facts_pass_filters(Facts *facts, const Expr *list, Cell item);
/* The fact for a ref, with the roles as they are bound now. */
const Fact *facts_get(Facts *facts, const Ref *ref);
/* Adds the fact for a ref without roles, with a value that was read earlier. */
Fact *facts_give(Facts *facts, const Ref *ref, Cell value);
/* Makes a ref without roles another name of a fact. */
void facts_give_name(Facts *facts, const Ref *ref, const Fact *fact);
/* An auxiliary fact (auxiliary_facts.c) with the range 0 to `most`. The same arguments give the
 * same fact. */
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

/* Evaluates a residual. `reads` has a cell for each of the residual's reads. `is_absent` says which
 * of them have no value, and may be NULL. */
EvaluationStatus facts_compute(Facts *facts, const Residual *residual, const Cell *reads,
                               const bool *is_absent, Cell *result);

/* Replaces `distance` in a residual. Its arguments are indexes into Facts.locations. */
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
/* How much the count changes when the fact `other` differs from what was read. The result is 0
 * unless `other` is a member of the counted list. This may bind the count's roles. */
int64_t count_change(Facts *facts, const Fact *count, const Fact *other);
/* Gives count_change its result, for facts from facts_give. For any other two of those it is 0. */
void count_give_change(Facts *facts, const Fact *count, const Fact *member, int64_t change);

/* ---- roles.c ---- */

/* The role's best candidates. The role's parents must be bound. The list has at most `among`
 * entities, or MAX_CANDIDATES if `is_wide`, and then one more if some were left out. */
const Candidates *role_candidates(Facts *facts, const PlanRole *role, bool is_wide);
/* Whether the entity that is bound to the role still has the role's tag, and passes its `where`. */
bool role_still_fits(Facts *facts, const PlanRole *role);

/* ---- travel.c ---- */

/* The index in Facts.locations of where a place is now, or -1 if the place has no value. */
int64_t location_of(Facts *facts, const Ref *place);
/* The cost of travel between two locations, or infinity if there is no way. `most_work` limits the
 * facts' total work. */
double travel_cost(Facts *facts, size_t from, size_t to, uint64_t most_work);

/* The search log stores these numbers. */
typedef enum { LEG_NO_WAY = 0, LEG_WITHIN_REACH = 1, LEG_TO_WAYPOINT = 2 } LegStatus;

typedef struct {
    LegStatus status;
    Cell waypoint[VEC_WIDTH];
} Leg;

/* Finds the next waypoint on the way from the point `from` to the location `to`. */
Leg travel_leg(Facts *facts, const Cell *from, size_t to);

/* ---- simulate.c ---- */

/* How much of a running step the game may have applied already. For example, the game may take a
 * step's wood (STEP_HAS_PAID) before it gives the plank (STEP_HAS_ADDED). */
typedef enum { STEP_WAITING, STEP_BEGUN, STEP_HAS_PAID, STEP_HAS_ADDED } StepProgress;

/* Applies the move to `state`. Returns false if the move is not possible there. */
bool simulate(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move,
              StepProgress progress);
/* Applies only what the game must make true for the move: its effects on fields and globals, and
 * the new place of what it brings. */
void simulate_predictions(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move,
                          StepProgress progress);
/* Records in `state` that the move has used the entities of its `each` roles. */
void mark_entities_used(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move);

typedef struct {
    double total;     /* with travel; infinite if the step is not possible */
    bool is_negative; /* the step's own cost, without travel, is below 0 */
} StepCost;

StepCost step_cost(Facts *facts, Arena *arena, const PlanState *state, const PlanMove *move,
                   uint64_t most_work);

/* ---- fingerprint.c ---- */

/* Hashes the values that decide whether the problem has a plan and that involve no role or place.
 * `fingerprints` has an entry for each lane. */
void fingerprint_plain_facts(Tick *tick, const Problem *problem, Lanes lanes,
                             uint64_t *fingerprints);
/* Hashes the other deciding values for one agent: the roles' candidates, their facts, and the
 * places. */
uint64_t fingerprint_roles_and_places(Facts *facts, const Problem *problem);
/* Adds to `fingerprints` the places, and the facts of the entities in `bindings`, which is indexed
 * by role. */
void fingerprint_bound_facts(Tick *tick, const Problem *problem, const Values *bindings,
                             Lanes lanes, uint64_t *fingerprints);

#endif
