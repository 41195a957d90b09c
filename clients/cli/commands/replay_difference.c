#include "commands/replay_difference.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/json.h"
#include "support/system.h"

static void write_starts(FILE *out, const char *verb, const thk_tick_output *output,
                         const thk_starts *starts, size_t *index, size_t *argument,
                         uint64_t agent) {
    for (; *index < starts->count && starts->agent[*index] == agent; ++*index) {
        const thk_action *action = &output->actions[starts->action[*index]];
        if (starts->ticket[*index]) fprintf(out, "    %s #%" PRIu64, verb, starts->ticket[*index]);
        else fputs("    event", out);
        fprintf(out, " %.*s", TEXT(action->name));
        for (uint32_t i = 0; i < action->parameter_count; i++) {
            fprintf(out, " %.*s=", TEXT(action->parameters[i]));
            json_print(out, starts->arguments[(*argument)++]);
        }
        fputc('\n', out);
    }
}

/* Goes through an output agent by agent. Its commands are in order of id already. */
typedef struct {
    const thk_tick_output *output;
    const thk_value **claims; /* in that order too, and then NULL */
    size_t cancel, start, start_argument, amend, amend_argument, claim;
} OutputCursor;

static uint64_t claimant(thk_value claim) { return thk_get(claim, "agent").as.uint; }

static int by_claimant(const void *left, const void *right) {
    const thk_value *a = *(const thk_value *const *)left, *b = *(const thk_value *const *)right;
    if (claimant(*a) != claimant(*b)) return claimant(*a) < claimant(*b) ? -1 : 1;
    return (a > b) - (a < b);
}

/* The caller frees its `claims`. */
static OutputCursor create_cursor(const thk_tick_output *output) {
    size_t count = output->claims.count;
    const thk_value **claims = thk_wire_allocate_array(count + 1, sizeof *claims);
    for (size_t i = 0; i < count; i++) claims[i] = &output->claims.as.items[i];
    qsort(claims, count, sizeof *claims, by_claimant);
    return (OutputCursor){.output = output, .claims = claims};
}

static void keep_lowest(uint64_t agent, uint64_t *lowest, bool *is_found) {
    if (!*is_found || agent < *lowest) *lowest = agent;
    *is_found = true;
}

static void find_next_agent(const OutputCursor *cursor, uint64_t *lowest, bool *is_found) {
    const thk_tick_output *output = cursor->output;
    if (cursor->cancel < output->cancel.count)
        keep_lowest(output->cancel.agent[cursor->cancel], lowest, is_found);
    if (cursor->start < output->start.count)
        keep_lowest(output->start.agent[cursor->start], lowest, is_found);
    if (cursor->amend < output->amend.count)
        keep_lowest(output->amend.agent[cursor->amend], lowest, is_found);
    if (cursor->claims[cursor->claim])
        keep_lowest(claimant(*cursor->claims[cursor->claim]), lowest, is_found);
}

/* Steps over the agent, and returns a line for each thing that it did. The caller frees them. */
static char *describe_agent(OutputCursor *cursor, uint64_t agent) {
    const thk_tick_output *output = cursor->output;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) abort();
    while (cursor->cancel < output->cancel.count && output->cancel.agent[cursor->cancel] == agent)
        fprintf(out, "    cancel #%" PRIu64 "\n", output->cancel.ticket[cursor->cancel++]);
    write_starts(out, "start", output, &output->start, &cursor->start, &cursor->start_argument,
                 agent);
    write_starts(out, "amend", output, &output->amend, &cursor->amend, &cursor->amend_argument,
                 agent);
    while (cursor->claims[cursor->claim] && claimant(*cursor->claims[cursor->claim]) == agent) {
        fputs("    claim ", out);
        json_print(out, *cursor->claims[cursor->claim++]);
        fputc('\n', out);
    }
    if (ftell(out) == 0) fputs("    nothing\n", out);
    fclose(out);
    return text;
}

bool print_difference(uint64_t tick, const thk_tick_output *recorded,
                      const thk_tick_output *edited) {
    OutputCursor old = create_cursor(recorded), new = create_cursor(edited);
    bool differs = false;
    while (!differs) {
        uint64_t agent = 0;
        bool is_found = false;
        find_next_agent(&old, &agent, &is_found);
        find_next_agent(&new, &agent, &is_found);
        if (!is_found) break;
        char *before = describe_agent(&old, agent), *after = describe_agent(&new, agent);
        differs = strcmp(before, after) != 0;
        if (differs)
            printf("tick %" PRIu64 ": agent %" PRIu64 " decides differently\n"
                   "  recorded:\n%s  edited:\n%s",
                   tick, agent, before, after);
        free(before);
        free(after);
    }
    free(old.claims);
    free(new.claims);
    return differs;
}
