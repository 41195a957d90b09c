/* The game and the floor of the tree that generate.py writes. */
#include "varied_tree/varied_tree_script.h"

#include "load/floor.h"
#include "support/system.h"

extern const char varied_tree_brain[];

static const ScriptField fields[] = {
    {"value0", 97, 100}, {"value1", 40, 100}, {"value2", 14, 100}, {"value3", 20, 100},
    {"value4", 16, 100}, {"value5", 64, 100}, {"value6", 50, 100}, {"value7", 30, 100},
};

#define ACTION(number)                                                                             \
    { "act" #number, .ticks = 2 + (number) % 8 }
static const ScriptAction actions[] = {
    ACTION(0),  ACTION(1),  ACTION(2),  ACTION(3),  ACTION(4),  ACTION(5),  ACTION(6),  ACTION(7),
    ACTION(8),  ACTION(9),  ACTION(10), ACTION(11), ACTION(12), ACTION(13), ACTION(14), ACTION(15),
    ACTION(16), ACTION(17), ACTION(18), ACTION(19), ACTION(20), ACTION(21),
};

/* The action's argument is the field plus the offset. */
typedef struct {
    uint8_t action, field, offset;
} Step;

typedef struct {
    uint8_t step_count;
    Step steps[3];
} Routine;

/* Defines `routines` and `choose_routine`. */
#include "varied_tree_choice.inc"

/* No action is open while `steps_begun` is 0. */
typedef struct {
    uint8_t routine, steps_begun;
} Progress;

static void decide(Floor *floor) {
    const uint32_t agents = floor->game->agents;
    Progress *memory = floor->memory;
    size_t cancels = 0, starts = 0;
    for (uint32_t i = 0; i < agents; i++) {
        Progress *progress = &memory[i];
        const uint32_t chosen = choose_routine(floor->field, i);
        if (chosen != progress->routine) {
            if (progress->steps_begun && !floor->finished[i]) floor->cancelled_agent[cancels++] = i;
            *progress = (Progress){(uint8_t)chosen, 0};
        } else if (progress->steps_begun && !floor->finished[i]) continue;

        floor->finished[i] = false;
        if (progress->steps_begun == routines[chosen].step_count) {
            progress->steps_begun = 0;
            continue;
        }
        const Step step = routines[chosen].steps[progress->steps_begun++];
        floor->started_agent[starts] = i;
        floor->started_action[starts] = step.action;
        floor->arguments[starts++] = thk_int(floor->field[step.field][i] + step.offset);
    }
    floor->cancel_count = cancels;
    floor->start_count = starts;
}

const Script varied_tree_script = {
    .name = "varied",
    .brain = varied_tree_brain,
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .actions = actions,
    .action_count = COUNT_OF(actions),
    .channel_count = 1,
    .parameter_count = 1,
    .decide = decide,
    .memory_size = sizeof(Progress),
};
