#include <thicket/wire/tick_reply.h>

#include "packer.h"

/* The starts' actions, renumbered so that a reply names only those that it uses. */
typedef struct {
    const uint64_t *of_start; /* indexes `original` */
    const uint32_t *original; /* indexes thk_tick_output.actions */
    size_t count;
} UsedActions;

static UsedActions find_used_actions(thk_tick_packer *packer, const thk_tick_output *output) {
    size_t table_size = output->action_count * sizeof(uint32_t), starts = output->start.count;
    uint32_t *places = memset(thk_buffer_refill(&packer->places, table_size), 0, table_size);
    uint32_t *original = thk_buffer_refill(&packer->used, table_size);
    uint64_t *of_start = thk_buffer_refill(&packer->actions, starts * sizeof *of_start);
    uint32_t count = 0;
    for (size_t i = 0; i < starts; i++) {
        uint32_t action = output->start.action[i];
        if (places[action] == 0) {
            original[count++] = action;
            places[action] = count;
        }
        of_start[i] = places[action] - 1;
    }
    return (UsedActions){of_start, original, count};
}

/* ---- Columns ---- */

/* Packs a typed array of the narrowest type that holds every number. */
static void pack_column(thk_buffer *out, const char *key, const uint64_t *numbers, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) bits |= numbers[i];
    thk_element element = bits <= UINT8_MAX ? THK_U8 : bits <= UINT32_MAX ? THK_U32 : THK_U64;
    size_t size = count * thk_element_size(element);
    pack_key(out, key);
    msgpack_pack_ext(out, size, (int8_t)element);
    uint8_t *restrict bytes = thk_buffer_extend(out, size);
    if (element == THK_U8) {
        for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)numbers[i];
    } else if (element == THK_U32) {
        for (size_t i = 0; i < count; i++) memcpy(bytes + 4 * i, &(uint32_t){numbers[i]}, 4);
    } else {
        memcpy(bytes, numbers, size);
    }
}

static void pack_columns(thk_buffer *out, const thk_tick_output *output, UsedActions used) {
    const thk_cancels *cancel = &output->cancel;
    const thk_starts *start = &output->start;
    pack_key(out, "cancel");
    msgpack_pack_map(out, 2);
    pack_column(out, "agent", cancel->agent, cancel->count);
    pack_column(out, "ticket", cancel->ticket, cancel->count);

    pack_key(out, "start");
    msgpack_pack_map(out, 4);
    pack_column(out, "agent", start->agent, start->count);
    pack_column(out, "ticket", start->ticket, start->count);
    pack_column(out, "action", used.of_start, start->count);
    pack_key(out, "args");
    thk_pack(out, thk_array(start->arguments, start->argument_count));

    pack_key(out, "actions");
    msgpack_pack_array(out, used.count);
    for (size_t i = 0; i < used.count; i++) {
        const thk_action *action = &output->actions[used.original[i]];
        msgpack_pack_array(out, 1 + (size_t)action->parameter_count);
        thk_pack(out, action->name);
        for (uint32_t p = 0; p < action->parameter_count; p++) thk_pack(out, action->parameters[p]);
    }
}

/* ---- Rows ---- */

/* The part of a start's row that depends only on its action, packed once per reply. */
typedef struct {
    size_t offset, size;
} Label;

/* Fills `labels` with one Label per used action, and then their bytes. */
static void pack_labels(thk_buffer *labels, const thk_tick_output *output, UsedActions used) {
    thk_buffer_refill(labels, used.count * sizeof(Label));
    for (size_t i = 0; i < used.count; i++) {
        const thk_action *action = &output->actions[used.original[i]];
        size_t offset = labels->size;
        pack_key(labels, "action");
        thk_pack(labels, action->name);
        pack_key(labels, "args");
        msgpack_pack_map(labels, action->parameter_count);
        ((Label *)labels->data)[i] = (Label){offset, labels->size - offset};
    }
}

static inline void pack_row_head(thk_buffer *out, size_t entries, uint64_t agent, uint64_t ticket) {
    msgpack_pack_map(out, entries);
    pack_key(out, "agent");
    msgpack_pack_uint64(out, agent);
    pack_key(out, "ticket");
    if (ticket == 0) msgpack_pack_nil(out);
    else msgpack_pack_uint64(out, ticket);
}

static void pack_rows(thk_buffer *out, const thk_tick_output *output, UsedActions used,
                      const thk_buffer *labels) {
    const thk_cancels *cancel = &output->cancel;
    const thk_starts *start = &output->start;
    pack_key(out, "cancel");
    msgpack_pack_array(out, cancel->count);
    for (size_t i = 0; i < cancel->count; i++)
        pack_row_head(out, 2, cancel->agent[i], cancel->ticket[i]);

    pack_key(out, "start");
    msgpack_pack_array(out, start->count);
    const thk_value *argument = start->arguments;
    for (size_t i = 0; i < start->count; i++) {
        const thk_action *action = &output->actions[start->action[i]];
        Label label = ((const Label *)labels->data)[used.of_start[i]];
        pack_row_head(out, 4, start->agent[i], start->ticket[i]);
        thk_buffer_append(out, labels->data + label.offset, label.size);
        for (uint32_t p = 0; p < action->parameter_count; p++) {
            thk_pack(out, action->parameters[p]);
            thk_pack(out, *argument++);
        }
    }
}

/* ---- What both forms share ---- */

static void pack_errors(thk_buffer *out, const thk_tick_output *output) {
    pack_key(out, "errors");
    msgpack_pack_array(out, output->error_count);
    for (size_t i = 0; i < output->error_count; i++) {
        const thk_agent_error *error = &output->errors[i];
        thk_entry row[] = {thk_pair("agent", thk_uint(error->agent)), thk_pair("file", error->file),
                           thk_pair("line", thk_uint(error->line)),
                           thk_pair("message", error->message)};
        thk_pack(out, thk_map(row, THK_LENGTH(row)));
    }
}

static void pack_rejected(thk_buffer *out, const thk_tick_output *output) {
    pack_key(out, "rejected");
    msgpack_pack_array(out, output->rejected_count);
    for (size_t i = 0; i < output->rejected_count; i++) {
        const thk_rejection *rejection = &output->rejected[i];
        thk_entry row[] = {thk_pair("id", rejection->id), thk_pair("field", rejection->field),
                           thk_pair("message", rejection->message)};
        thk_pack(out, thk_map(row, THK_LENGTH(row)));
    }
}

static void pack_count(thk_buffer *out, const char *key, uint64_t count) {
    pack_key(out, key);
    msgpack_pack_uint64(out, count);
}

void thk_pack_tick_reply(thk_tick_packer *packer, thk_buffer *out, uint64_t seq,
                         const thk_tick_output *output, bool columns) {
    /* A guess that spares most replies a second allocation. */
    size_t command_bytes = columns ? 12 : 52;
    thk_buffer_reserve(out, 200 + command_bytes * (output->cancel.count + output->start.count));

    msgpack_pack_map(out, 3 + columns + (output->error_count > 0) + (output->errors_omitted > 0) +
                              (output->rejected_count > 0) + (output->rejected_omitted > 0));
    pack_count(out, "seq", seq);
    UsedActions used = find_used_actions(packer, output);
    if (columns) {
        pack_columns(out, output, used);
    } else {
        pack_labels(&packer->labels, output, used);
        pack_rows(out, output, used, &packer->labels);
    }
    if (output->error_count > 0) pack_errors(out, output);
    if (output->errors_omitted > 0) pack_count(out, "errors_omitted", output->errors_omitted);
    if (output->rejected_count > 0) pack_rejected(out, output);
    if (output->rejected_omitted > 0) pack_count(out, "rejected_omitted", output->rejected_omitted);
}

void thk_tick_packer_free(thk_tick_packer *packer) {
    thk_buffer_free(&packer->places);
    thk_buffer_free(&packer->used);
    thk_buffer_free(&packer->actions);
    thk_buffer_free(&packer->labels);
}
