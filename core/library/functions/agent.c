/* Functions of the agent that is thinking, and of its world. */
#include "eval/call.h"
#include "program/function.h"
#include "state/dependencies.h"
#include "state/random.h"

static Values self(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    (void)expr;
    FOR_EACH_LANE (lane, lanes)
        out[lane].entity = entity_handle(tick->entities, tick->cursor.block->slots[lane]);
    return (Values){out, lanes};
}

static Values now(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    (void)expr;
    keep_awake(tick, lanes);
    fill_lanes(out, &(Cell){.f = time_to_seconds(tick->now)}, 1, lanes);
    return (Values){out, lanes};
}

static bool random_float(const FunctionCall *call) {
    double low = call->in[0]->f, high = call->in[1]->f;
    call->out->f = low + (high - low) * tick_random_fraction(call->tick, call->lane);
    return true;
}

static bool random_int(const FunctionCall *call) {
    int64_t low = call->in[0]->i, high = call->in[1]->i;
    if (low > high) return call_fail(call, "random_int was given a 'low' above its 'high'");
    uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    call->out->bits = (uint64_t)low + (choices ? tick_random_below(call->tick, call->lane, choices)
                                               : tick_random(call->tick, call->lane));
    return true;
}

static bool tag_names(const FunctionCall *call) {
    const WorldView *world = call->tick->world;
    Arena *arena = call->tick->temporaries;
    size_t count = world->brain->tags.count;
    if (!call->in[0]->entity || !call_spend(call, count)) return false;
    Object *names = list_temporary(arena, &string_type, count);
    names->count = 0;
    for (uint32_t tag = 0; tag < count; tag++) {
        const char *name = world->brain->tags.items[tag];
        if (tags_has(world, handle_slot(call->in[0]->entity), tag))
            names->cells[names->count++].object = string_temporary(arena, name, strlen(name));
    }
    call->out->object = names;
    return true;
}

const Function agent_functions[] = {
    {"self -> entity", "The agent that is thinking.", .eval = {self, self}, .reads_world = true,
     .opcode = OP_SELF, .operands_without_agent = ALWAYS_OF_AGENT},
    {"now -> float", "The world's clock, in seconds.", .eval = {now, now}, .reads_world = true},
    {"random(low: float = 0, high: float = 1) -> float",
     "A fresh draw from `low` up to `high`. It depends only on the world's seed, the agent's id "
     "and how often that agent has drawn.",
     .call = random_float, .reads_world = true, .draws = true},
    {"random_int(low: int, high: int) -> int", "A fresh draw that may be `low`, `high` or between.",
     .call = random_int, .reads_world = true, .draws = true},
    {"`.tags`(e: entity) -> list<string>", .call = tag_names, .opcode = OP_TAGS,
     .reads_world = true},
    {0}};
