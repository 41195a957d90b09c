/* A generic game for the fuzz targets. It derives its input from the brain's description. */
#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/tick_reply.h>

enum { AGENTS = 6, ENTITIES = 10, MOST_SIGNALS = 4, MOST_ANSWERS = 16 };

extern const char forms_brain[], fuzzed_colony_brain[], fuzzed_village_brain[], fuzzed_zone_brain[];

void require(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "broken: %s\n", promise);
    abort();
}

thk_registry *fuzz_registry(void) {
    static thk_registry *registry;
    if (!registry) registry = thk_registry_create();
    return registry;
}

thk_workspace *fuzz_workspace(void) {
    static thk_workspace *workspace;
    if (!workspace) workspace = thk_workspace_create();
    return workspace;
}

thk_brain *compile_text(const char *text, size_t size) {
    thk_diagnostics diagnostics;
    thk_brain *brain =
        thk_brain_compile(fuzz_registry(), &(thk_source){"fuzz", text, size}, 1, &diagnostics);
    bool has_error = false;
    for (size_t i = 0; i < diagnostics.count; i++) has_error |= diagnostics.items[i].is_error;
    require(has_error == !brain, "a source gives either a brain or an error");
    thk_diagnostics_free(&diagnostics);
    return brain;
}

thk_brain *sample_brain(size_t index) {
    static const char *const sources[SAMPLE_BRAINS] = {forms_brain, fuzzed_colony_brain,
                                                       fuzzed_village_brain, fuzzed_zone_brain};
    static thk_brain *brains[SAMPLE_BRAINS];
    if (!brains[index]) brains[index] = compile_text(sources[index], strlen(sources[index]));
    require(brains[index], "the sample brains compile");
    return brains[index];
}

thk_world_def fuzz_world_def(void) {
    thk_world_def def = thk_world_def_default();
    def.max_entities = 256;
    return def;
}

static thk_value item_in_turn(thk_value list, size_t turn) {
    return list.count ? thk_item(list, turn % list.count) : thk_nil();
}

typedef struct {
    thk_value pos[2], tag;
    thk_entry entries[5];
} Row;

/* One field in turn gets a small number, which suits ints, floats and entities. */
static thk_value fill_row(Row *row, thk_value description, size_t id, unsigned tick) {
    thk_value field = thk_get(item_in_turn(thk_get(description, "fields"), id + tick), "name");
    thk_value tree = id <= AGENTS ? item_in_turn(thk_get(description, "trees"), id) : thk_nil();
    *row = (Row){
        .pos = {thk_uint(id * 3 + tick), thk_uint(id % 3)},
        .tag = item_in_turn(thk_get(description, "tags"), id),
        .entries = {thk_pair("id", thk_uint(id)),
                    thk_pair("tree", tree),
                    thk_pair("pos", thk_array(row->pos, 2)),
                    thk_pair("tags", thk_array(&row->tag, thk_get(description, "tags").count > 0)),
                    {field, thk_uint(1 + (id + 1) % ENTITIES)}}};
    return thk_map(row->entries, THK_LENGTH(row->entries) - (field.kind == THK_NIL));
}

typedef struct {
    uint64_t tickets[MOST_ANSWERS];
    size_t count;
} Answers;

/* Packing reads every byte of the output, so the sanitizers see all of it. */
static void read_output(const thk_tick_output *output, Answers *answers) {
    static thk_tick_packer packer;
    static thk_buffer reply;
    reply.size = 0;
    thk_pack_tick_reply(&packer, &reply, 1, output, false);
    answers->count = 0;
    for (size_t i = 0; i < output->start.count && answers->count < MOST_ANSWERS; i++) {
        if (output->start.ticket[i] % 4)
            answers->tickets[answers->count++] = output->start.ticket[i];
    }
}

static void play_tick(thk_world *world, thk_value description, unsigned tick, Answers *answers) {
    Row rows[ENTITIES];
    thk_value updates[ENTITIES], signals[MOST_SIGNALS], removed = thk_uint(1 + tick % ENTITIES);
    for (size_t i = 0; i < ENTITIES; i++) updates[i] = fill_row(&rows[i], description, i + 1, tick);
    thk_entry signal_entries[MOST_SIGNALS][2];
    for (size_t i = 0; i < MOST_SIGNALS; i++) {
        signal_entries[i][0] =
            thk_pair("signal", item_in_turn(thk_get(description, "signals"), i + tick));
        signal_entries[i][1] = thk_pair("to", thk_uint(i + 1));
        signals[i] = thk_map(signal_entries[i], 2);
    }
    size_t failures = answers->count / 3;
    thk_tick_input input = {
        .dt = 0.5,
        .failed = thk_packed(THK_U64, answers->tickets, failures),
        .succeeded = thk_packed(THK_U64, answers->tickets + failures, answers->count - failures),
        .remove = thk_array(&removed, tick % 3 == 2),
        .update = thk_array(updates, ENTITIES),
        .signals = thk_array(signals, MOST_SIGNALS)};
    thk_tick_output output;
    thk_error error;
    thk_status status = thk_world_tick(world, fuzz_workspace(), &input, &output, &error);
    require(status == THK_OK || status == THK_LIMIT, "a well-formed tick is accepted");
    if (status == THK_OK) read_output(&output, answers);
}

void exercise(thk_world *world, const thk_brain *brain, unsigned ticks) {
    Answers answers = {0};
    for (unsigned tick = 0; tick < ticks; tick++)
        play_tick(world, thk_brain_describe(brain), tick, &answers);
    for (uint64_t id = 1; id <= AGENTS; id++)
        thk_world_inspect(world, fuzz_workspace(), id, &(thk_value){0}, &(thk_error){0});
}

void require_restorable(thk_world *world, thk_brain *brain) {
    thk_world_def def = fuzz_world_def();
    thk_image image = thk_world_save(world, fuzz_workspace());
    thk_world *copy = NULL;
    thk_error error = {0};
    require(thk_world_restore(brain, &def, fuzz_workspace(), image, &copy, &error) == THK_OK,
            error.message);
    thk_world_destroy(copy);
    free((void *)image.bytes);
}
