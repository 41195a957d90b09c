/* The nodes that run several children at once. */
#include "lang/building.h"
#include "tree/library.h"

/* ---- parallel ---- */

enum { PARALLEL_SUCCEED, PARALLEL_FAIL, PARALLEL_REACTIVE };
enum { COUNT_ALL = WORD(0), COUNT_ANY = WORD(1) };

/* Counts down for 64 agents at once: `digits[n]` holds bit n of each one's count. */
typedef struct {
    Lanes digits[32];
    unsigned digit_count;
    Lanes reached;
} Countdown;

static void countdown_start(Countdown *countdown, uint32_t needed) {
    countdown->digit_count = 0;
    countdown->reached = 0;
    for (uint32_t left = needed - 1; left; left >>= 1)
        countdown->digits[countdown->digit_count++] = -(Lanes)(left & 1);
}

static void countdown_step(Countdown *countdown, Lanes lanes) {
    for (unsigned i = 0; i < countdown->digit_count; i++) {
        countdown->digits[i] ^= lanes;
        lanes &= countdown->digits[i];
    }
    countdown->reached |= lanes;
}

static uint32_t needed_count(const Node *node, size_t parameter) {
    int64_t count = constant_argument(node, parameter).i;
    return count == COUNT_ALL ? node->child_count : count == COUNT_ANY ? 1 : (uint32_t)count;
}

/* A flag per child says that it succeeded. One that has ended without it has failed. */
static Outcome parallel_tick(Tick *tick, const Node *node, Lanes lanes) {
    Countdown successes, defeats;
    countdown_start(&successes, needed_count(node, PARALLEL_SUCCEED));
    countdown_start(&defeats, needed_count(node, PARALLEL_FAIL));
    Lanes afresh =
        constant_argument(node, PARALLEL_REACTIVE).i ? lanes : lanes & ~running(tick, node);
    Lanes *succeeded = node_flag(tick, node, 0), busy = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes due = afresh | (lanes & running(tick, child));
        Outcome result = node_tick(tick, child, due);
        *succeeded = (*succeeded & ~due) | result.success;
        busy |= result.running;
        countdown_step(&successes, lanes & *succeeded);
        countdown_step(&defeats, lanes & ~(*succeeded | result.running));
        succeeded++;
    }
    return (Outcome){successes.reached & ~defeats.reached,
                     busy & ~(successes.reached | defeats.reached)};
}

static bool parallel_link(Building *building) {
    const Node *node = building->node;
    bool is_sound = true;
    for (size_t i = PARALLEL_SUCCEED; i <= PARALLEL_FAIL; i++) {
        int64_t count = constant_argument(node, i).i;
        if (count == COUNT_ALL || count == COUNT_ANY || (count > 0 && count <= node->child_count))
            continue;
        is_sound = building_error(building, node->arguments[i]->site,
                                  "'%s' is 'all', 'any' or a count from 1 to the number of "
                                  "children, which is %u",
                                  building->signature->parameters[i].name, node->child_count);
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        building_add_flag(building, (Slot){"succeeded", LIFE_RUNNING, NULL});
    return is_sound;
}

const NodeType concurrent_nodes[] = {
    {"parallel(succeed: all | any | int = all, fail: all | any | int = any, const reactive: bool = "
     "false)",
     "Ticks each child that hasn't ended, then counts: failure on enough failures, else success on "
     "enough successes, else failure if all have ended. With `reactive`, ended children are ticked "
     "again and only this tick's statuses count.",
     "parallel(succeed: any) { patrol  wait(5s) }", parallel_tick, CHILDREN_LIST,
     .is_concurrent = true, .link = parallel_link},
    {0}};
