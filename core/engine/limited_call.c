/* Runs a call under the memory limit, and estimates the size of its packed result. */
#include "engine/limited_call.h"
#include "base/error.h"
#include "engine/workspace.h"

/* Upper bounds for MessagePack: a number or the header of a text or a list, and the keys and
 * numbers of one command in a reply of rows. */
enum { PACKED_HEAD_BYTES = 9, PACKED_COMMAND_BYTES = 48 };
enum { MOST_ESTIMATED_BYTES = 1 << 20 };

void thk_workspace_limit_memory(thk_workspace *workspace, thk_memory_check *check, void *context) {
    workspace->limit.check = check;
    workspace->limit.context = context;
}

void limited_call_begin(thk_workspace *workspace, thk_world *world, WorldAccess access) {
    assert(!world->is_incomplete);
    MemoryLimit *limit = &workspace->limit;
    limit->world = &world->heap;
    limit->world_stays_intact = access == WORLD_STAYS_INTACT;
    limit->scratch_bytes = 0;
    limit->unchecked_scratch_limit = limit->bytes_between_checks;
    limit->is_refused = false;
}

thk_status limited_call_fail(thk_error *error) {
    return error_set(error, THK_LIMIT, "the request needs more memory than the limit allows");
}

thk_status limited_call_run(thk_workspace *workspace, LimitedFunction *function, void *context,
                            thk_error *error) {
    if (!workspace->limit.check) {
        function(context);
        return THK_OK;
    }
    if (memory_limit_run(&workspace->limit, function, context)) return THK_OK;
    workspace_recover(workspace);
    return limited_call_fail(error);
}

static size_t packed_bytes(thk_value value);

static size_t packed_items_bytes(const thk_value *items, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_scalar = items[i].kind < THK_TEXT;
        bytes += is_scalar ? PACKED_HEAD_BYTES : packed_bytes(items[i]);
    }
    return bytes;
}

static size_t packed_bytes(thk_value value) {
    size_t bytes = PACKED_HEAD_BYTES;
    if (value.kind == THK_TEXT) return bytes + value.count;
    if (value.kind == THK_ARRAY) return bytes + packed_items_bytes(value.as.items, value.count);
    for (size_t i = 0; value.kind == THK_MAP && i < value.count; i++)
        bytes += packed_bytes(value.as.entries[i].key) + packed_bytes(value.as.entries[i].value);
    return bytes;
}

/* A reply of rows repeats the names of the action and of its parameters in every command. */
static size_t packed_command_bytes(const thk_action *action) {
    size_t bytes = PACKED_COMMAND_BYTES + action->name.count;
    for (size_t i = 0; i < action->parameter_count; i++)
        bytes += PACKED_HEAD_BYTES + action->parameters[i].count;
    return bytes;
}

static size_t packed_commands_bytes(const thk_tick_output *output, const thk_starts *starts) {
    /* An ordinary tick skips the loop over its commands, and counts each as the longest kind. */
    size_t longest = 0, bytes = 0;
    for (size_t i = 0; output->action_count < starts->count && i < output->action_count; i++) {
        size_t size = packed_command_bytes(&output->actions[i]);
        if (size > longest) longest = size;
    }
    if (longest && longest * starts->count <= MOST_ESTIMATED_BYTES) return longest * starts->count;
    for (size_t i = 0; i < starts->count; i++)
        bytes += packed_command_bytes(&output->actions[starts->action[i]]);
    return bytes;
}

static size_t packed_starts_bytes(const thk_tick_output *output, const thk_starts *starts) {
    return packed_commands_bytes(output, starts) +
           packed_items_bytes(starts->arguments, starts->argument_count);
}

void limited_call_count_value(const thk_workspace *workspace, thk_value value) {
    if (workspace->limit.check) memory_limit_take(NULL, packed_bytes(value));
}

void limited_call_count_output(const thk_workspace *workspace, const thk_tick_output *output) {
    if (!workspace->limit.check) return;
    memory_limit_take(NULL, output->cancel.count * PACKED_COMMAND_BYTES +
                                packed_starts_bytes(output, &output->start) +
                                packed_starts_bytes(output, &output->amend) +
                                packed_bytes(output->claims));
}
