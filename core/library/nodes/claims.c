/* `claim` and `claim_first`, and the functions that read the ledger. */
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "eval/call.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"
#include "state/claim_choices.h"

enum { FLAG_ASKING, FLAG_GRANTED, FLAG_HOLDING };
enum { CELL_ENTITY, CELL_AMOUNT, CELL_ID, CELL_EVICTIONS, CELL_CHOICES };

/* A claim's `data`. */
typedef struct {
    const Pool *pool;
    int64_t capacity;
    const Expr *amount; /* NULL means an amount of 1 */
    const Expr *into;   /* of `claim_first` */
} ClaimSettings;

static Claim claim_of(const Tick *tick, const Node *node, unsigned lane) {
    const ClaimSettings *terms = node->data;
    return (Claim){terms->pool,
                   node_cells(tick, node, CELL_ENTITY)[lane].entity,
                   node_cells(tick, node, CELL_AMOUNT)[lane].i,
                   terms->capacity,
                   node_cells(tick, node, CELL_ID)[lane].bits,
                   node_cells(tick, node, CELL_EVICTIONS)[lane].i};
}

/* The claims that the agent has released in this think, and those that it would release if this
 * node interrupted the agent's other branches. */
static Claims claims_to_give_up(const Tick *tick, const Node *node, unsigned lane) {
    const Tree *tree = tick->cursor.block->tree;
    const IdRecords *releases = &tick->outbox->releases;
    Claims own = {0};
    for (size_t i = 0; i < tree->removal_watchers.count; i++) {
        const Node *other = tree->removal_watchers.items[i];
        if (other->type->tick != node->type->tick) continue;
        bool is_above = other->id < node->id && node->id <= other->last_id;
        if (!is_above && has_lane(*node_flag(tick, other, FLAG_HOLDING), lane))
            PUSH_IN(tick->temporaries, own, claim_of(tick, other, lane));
    }
    for (size_t i = tick->output.first_release;
         has_lane(tick->output.has_released, lane) && i < releases->count; i++) {
        if (releases->items[i].id == tick_agent_id(tick, lane))
            PUSH_IN(tick->temporaries, own, *(const Claim *)releases->items[i].data);
    }
    return own;
}

static bool has_choices(const Node *node) { return ((const ClaimSettings *)node->data)->into; }

static Object *choices_of(const Tick *tick, const Node *node, unsigned lane) {
    return node_cells(tick, node, CELL_CHOICES)[lane].object;
}

/* Whether the claim could be granted, if the agent gave up its other claims. */
static bool could_be_granted(Tick *tick, const Node *node, unsigned lane) {
    Claim claim = claim_of(tick, node, lane);
    Claims own = claims_to_give_up(tick, node, lane);
    return has_choices(node) ? choices_any(tick, choices_of(tick, node, lane), claim, &own)
                             : claim_fits_without(tick->world, &claim, &own);
}

static void claim_settle(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    Lanes *flags = node_flag(tick, node, 0);
    if (!has_lane(flags[FLAG_ASKING], lane)) return;
    flags[FLAG_ASKING] &= ~lane_bit(lane);
    Claim claim = claim_of(tick, node, lane);
    if (has_choices(node)) claim.entity = choices_first(tick, choices_of(tick, node, lane), claim);
    if (claim.entity && claim_fits(tick->world, &claim)) {
        claim_grant(world, tick, tick_agent_id(tick, lane), &claim);
        node_cells(tick, node, CELL_ENTITY)[lane].entity = claim.entity;
        node_cells(tick, node, CELL_ID)[lane].bits = claim.id;
        node_cells(tick, node, CELL_EVICTIONS)[lane].i = claim.evictions;
        flags[FLAG_GRANTED] |= lane_bit(lane);
        flags[FLAG_HOLDING] |= lane_bit(lane);
    }
    if (has_choices(node))
        value_store(tick->shared.heap, &entity_list_type,
                    &node_cells(tick, node, CELL_CHOICES)[lane], (Cell[MAX_WIDTH]){0});
}

static void release(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *holding = node_flag(tick, node, FLAG_HOLDING);
    FOR_EACH_LANE (lane, lanes & *holding) {
        Claim claim = claim_of(tick, node, lane);
        claim_release(tick, lane, &claim);
    }
    *holding &= ~lanes;
}

static void claim_release_removed(Tick *tick, const Node *node) {
    FOR_EACH_LANE (lane, *node_flag(tick, node, FLAG_HOLDING)) {
        if (!entity_if_alive(tick->entities, node_cells(tick, node, CELL_ENTITY)[lane].entity))
            release(tick, node, lane_bit(lane));
    }
}

/* Requests the claim, unless it clearly cannot be granted. In that case the node fails at once, and
 * so does not interrupt a branch of lower priority. */
static Lanes request_claim(Tick *tick, const Node *node, Lanes lanes) {
    const ClaimSettings *terms = node->data;
    Cell buffer[LANE_COUNT];
    Values wanted = expr_eval(tick, node->arguments[0], lanes, buffer);
    lanes = block_store(tick, node->cells.items[terms->into ? CELL_CHOICES : CELL_ENTITY], wanted,
                        &node->site);
    FOR_EACH_LANE (lane, terms->into ? lanes : 0)
        tick_spend(tick, lane, object_count(wanted.cells[lane].object), &node->site);
    Values amounts = terms->amount
                         ? expr_eval(tick, terms->amount, lanes & ~tick->errors.lanes, buffer)
                         : (Values){NULL, lanes & ~tick->errors.lanes};
    Lanes asking = 0;
    FOR_EACH_LANE (lane, amounts.valid) {
        int64_t amount = node_cells(tick, node, CELL_AMOUNT)[lane].i =
            amounts.cells ? amounts.cells[lane].i : 1;
        if (amount > 0 && could_be_granted(tick, node, lane)) asking |= lane_bit(lane);
    }
    node_request_settle(tick, node, asking);
    return asking;
}

static Outcome claim_tick(Tick *tick, const Node *node, Lanes lanes) {
    const ClaimSettings *terms = node->data;
    Lanes *flags = node_flag(tick, node, 0), gone = 0, evicted = 0;
    FOR_EACH_LANE (lane, lanes & flags[FLAG_GRANTED]) {
        Claim claim = claim_of(tick, node, lane);
        if (!entity_if_alive(tick->entities, claim.entity)) gone |= lane_bit(lane);
        else if (claim_is_evicted(tick->world, &claim)) evicted |= lane_bit(lane);
    }
    Lanes granted = lanes & flags[FLAG_GRANTED] & ~evicted;
    Lanes busy = granted & running(tick, node->first), starting = granted & ~(busy | gone);
    if (terms->into)
        starting = target_write(tick, terms->into,
                                (Values){node_cells(tick, node, CELL_ENTITY), starting});
    Outcome outcome = node_tick(tick, node->first, busy | starting);
    release(tick, node, lanes & ~outcome.running);
    flags[FLAG_ASKING] |= request_claim(tick, node, entering(tick, node, lanes));
    outcome.running |= lanes & flags[FLAG_ASKING];
    return outcome;
}

static void claim_inspect(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    if (!has_lane(*node_flag(tick, node, FLAG_HOLDING), lane)) return;
    Claim claim = claim_of(tick, node, lane);
    wire_put(tick->results, entry, "holds", thk_uint(claim.id));
    if (claim.pool->is_amount) wire_put(tick->results, entry, "amount", thk_int(claim.amount));
}

/* ---- Compiling ---- */

static bool is_number_field(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE && expr->variable->role == ROLE_FIELD &&
           type_is_number(expr->type);
}

static bool claim_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    size_t last = builder->signature->count - 1;
    const Expr *of = node->arguments[last];
    ClaimSettings *terms = NEW(compiler->arena, ClaimSettings);
    node->data = terms;
    terms->amount = node->arguments[last - 1];
    if (node->arguments[0]->type->element) {
        terms->into = node->arguments[1];
        builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &entity_list_type});
        if (!builder_require_var(builder, 1)) return false;
    }
    if (terms->amount && !of)
        return builder_error(
            builder, node->site,
            "an amount needs 'of': the field that says how much there is, or a number");
    bool is_fixed = of && of->kind == EXPR_CONSTANT && of->type == &int_type;
    if (of && !is_fixed && !is_number_field(of))
        return of->kind != EXPR_UNKNOWN &&
               builder_error(
                   builder, term_start(builder->terms[last]),
                   "'of' is a field of the claimed entity that holds a number, or a constant int");
    terms->pool = declare_pool(compiler, of && !is_fixed ? of->variable : NULL, of != NULL);
    node->subject = terms->pool->by_agents->key;
    terms->capacity = is_fixed ? of->constant->i : 0;
    if (is_fixed && (!terms->pool->least_number || terms->capacity < terms->pool->least_number))
        ((Pool *)terms->pool)->least_number = terms->capacity;
    return builder_refuse_negative(builder, last - 1);
}

static bool claim_prepare_reload(NodeEdit *edit) {
    const ClaimSettings *old = edit->from->data, *new = edit->to->data;
    return edit_variable(edit->brain, old->pool->by_agents) ==
           new->pool->by_agents &&reload_needs_same_variables(edit);
}

#define CLAIM                                                                                      \
    claim_tick, CHILDREN_BODY,                                                                     \
        .passes_success = true, .waits = true,                                                     \
        .flags = {{"asking", LIFE_RUNNING}, {"granted", LIFE_RUNNING}, {"holding", LIFE_RUNNING}}, \
        .cells = {{NULL, LIFE_RUNNING, &entity_type},                                              \
                  {NULL, LIFE_RUNNING, &int_type},                                                 \
                  {NULL, LIFE_RUNNING, &int_type},                                                 \
                  {NULL, LIFE_RUNNING, &int_type}},                                                \
        .prepare = claim_prepare, .interrupt = release, .settle = claim_settle,                    \
        .release_removed = claim_release_removed, .inspect = claim_inspect,                        \
        .reload.prepare = claim_prepare_reload, .simulated_as = SIMULATED_BODY

const NodeType claim_nodes[] = {
    {"claim(what: entity, amount?: int, of?: number)",
     "Holds an entity while its child runs; or, with `of`, an `amount`, by default 1, of one of "
     "that entity's fields or of a fixed number. It is running for the tick in which it is "
     "settled, where the lowest id wins. It fails if the entity is taken, or the game takes it. If "
     "the entity is removed, the claim ends and the child goes on.",
     "claim(target, amount: 2, of: stock) { attack(target) }", CLAIM},
    {"claim_first(choices: list<entity>, var into: entity, amount?: int, of?: number)",
     "Claims the first of the choices that can be had, and writes it to `into`. An agent that "
     "loses one gets its next in the same settlement.",
     "claim_first(near(raider, 30), into: target) { attack(target) }", CLAIM},
    {0}};

/* ---- Functions ---- */

static bool claimed(const FunctionCall *call) {
    call->out->i = claims_any(call->tick->world, handle_slot(call->in[0]->entity));
    return call->in[0]->entity != 0;
}

/* specialise_unclaimed adds the entity and the pool's index as operands. */
static bool unclaimed(const FunctionCall *call) {
    const WorldView *world = call->tick->world;
    uint32_t slot = handle_slot(call->in[1]->entity);
    int64_t held = claims_held(world->entities, world->brain->pools.items[call->in[2]->i], slot);
    bool is_taken = claims_held(world->entities, world->brain->pools.items[0], slot);
    if (call->expr->type == &int_type)
        call->out->i = !is_taken && call->in[0]->i > held ? call->in[0]->i - held : 0;
    else
        call->out->f =
            !is_taken && call->in[0]->f > (double)held ? call->in[0]->f - (double)held : 0;
    return true;
}

static const Expr *specialise_unclaimed(Compiler *compiler, Expr *call) {
    const Expr *field = call->operands[0];
    if (!is_number_field(field)) {
        if (field->kind != EXPR_UNKNOWN)
            compiler_error(compiler, field->site,
                           "'unclaimed' needs an entity's field, as in unclaimed(e.stock)");
        return NULL;
    }
    const Pool *pool = declare_pool(compiler, field->variable, true);
    if (!pool) return field;
    Cell pool_index = {0};
    while (compiler->brain->pools.items[pool_index.i] != pool) pool_index.i++;
    Expr *full = expr_new(compiler, EXPR_CALL, call->type, call->site, 3);
    full->function = call->function;
    full->operands[0] = field;
    full->operands[1] = field->operand_count ? field->operands[0]
                                             : check_function(compiler, NULL, "self",
                                                              &(SyntaxArguments){0}, call->site);
    full->operands[2] = expr_constant(compiler, &int_type, &pool_index, call->site);
    return expr_finish(compiler, full);
}

const Function claim_functions[] = {
    {"claimed(e: entity) -> bool", "Whether any agent, or the game, holds any of it.", claimed,
     .reads_world = true},
    {"unclaimed(field: number) -> number",
     "How much of an entity's field is free to claim, as in `unclaimed(e.stock)`.", unclaimed,
     .reads_world = true, .specialise = specialise_unclaimed},
    {0}};
