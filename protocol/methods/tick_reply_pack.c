#include <thicket/wire/tick_reply.h>

#include <thicket/wire/packer.h>

/* The actions, renumbered so that a reply names only those that it uses. */
typedef struct {
    const uint64_t *of_start, *of_amend; /* each indexes `original` */
    uint32_t *original;                  /* indexes thk_tick_output.actions */
    uint32_t *new_indexes; /* by original index: 1 more than the new one, or 0 if it is unused */
    uint32_t count;
} UsedActions;

static void renumber(UsedActions *used, const thk_starts *starts, uint64_t *renumbered) {
    for (size_t i = 0, count = starts->count; i < count; i++) {
        uint32_t action = starts->action[i];
        if (used->new_indexes[action] == 0) {
            used->original[used->count++] = action;
            used->new_indexes[action] = used->count;
        }
        renumbered[i] = used->new_indexes[action] - 1;
    }
}

static UsedActions find_used_actions(thk_tick_packer *packer, const thk_tick_output *output) {
    size_t table_size = output->action_count * sizeof(uint32_t);
    uint64_t *of_start = thk_buffer_refill(
        &packer->actions, (output->start.count + output->amend.count) * sizeof *of_start);
    uint64_t *of_amend = of_start + output->start.count;
    UsedActions used = {
        .of_start = of_start,
        .of_amend = of_amend,
        .original = thk_buffer_refill(&packer->used, table_size),
        .new_indexes = memset(thk_buffer_refill(&packer->new_indexes, table_size), 0, table_size)};
    renumber(&used, &output->start, of_start);
    renumber(&used, &output->amend, of_amend);
    return used;
}

/* ---- Columns ---- */

/* Packs a typed array of the narrowest type that holds every number. */
static inline void pack_column(thk_buffer *out, const char *key, const uint64_t *numbers,
                               size_t count) {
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

static void pack_start_columns(thk_buffer *out, const char *key, const thk_starts *starts,
                               const uint64_t *renumbered) {
    pack_key(out, key);
    msgpack_pack_map(out, 4);
    pack_column(out, "agent", starts->agent, starts->count);
    pack_column(out, "ticket", starts->ticket, starts->count);
    pack_column(out, "action", renumbered, starts->count);
    pack_key(out, "args");
    thk_pack(out, thk_array(starts->arguments, starts->argument_count));
}

static void pack_columns(thk_buffer *out, const thk_tick_output *output, UsedActions used) {
    const thk_cancels *cancel = &output->cancel;
    pack_key(out, "cancel");
    msgpack_pack_map(out, 2);
    pack_column(out, "agent", cancel->agent, cancel->count);
    pack_column(out, "ticket", cancel->ticket, cancel->count);
    pack_start_columns(out, "start", &output->start, used.of_start);
    if (output->amend.count > 0) pack_start_columns(out, "amend", &output->amend, used.of_amend);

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
} RowPart;

/* Fills `row_parts` with one RowPart per used action, and then their bytes. */
static void pack_row_parts(thk_buffer *row_parts, const thk_tick_output *output, UsedActions used) {
    thk_buffer_refill(row_parts, used.count * sizeof(RowPart));
    for (size_t i = 0; i < used.count; i++) {
        const thk_action *action = &output->actions[used.original[i]];
        size_t offset = row_parts->size;
        pack_key(row_parts, "action");
        thk_pack(row_parts, action->name);
        pack_key(row_parts, "args");
        msgpack_pack_map(row_parts, action->parameter_count);
        ((RowPart *)row_parts->data)[i] = (RowPart){offset, row_parts->size - offset};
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

static void pack_start_rows(thk_buffer *out, const char *key, const thk_starts *starts,
                            const uint64_t *renumbered, const thk_action *actions,
                            const thk_buffer *row_parts) {
    pack_key(out, key);
    msgpack_pack_array(out, starts->count);
    const thk_value *argument = starts->arguments;
    for (size_t i = 0; i < starts->count; i++) {
        const thk_action *action = &actions[starts->action[i]];
        RowPart part = ((const RowPart *)row_parts->data)[renumbered[i]];
        pack_row_head(out, 4, starts->agent[i], starts->ticket[i]);
        thk_buffer_append(out, row_parts->data + part.offset, part.size);
        for (uint32_t p = 0; p < action->parameter_count; p++) {
            thk_pack(out, action->parameters[p]);
            thk_pack(out, *argument++);
        }
    }
}

static void pack_rows(thk_buffer *out, const thk_tick_output *output, UsedActions used,
                      const thk_buffer *row_parts) {
    const thk_cancels *cancel = &output->cancel;
    pack_key(out, "cancel");
    msgpack_pack_array(out, cancel->count);
    for (size_t i = 0; i < cancel->count; i++)
        pack_row_head(out, 2, cancel->agent[i], cancel->ticket[i]);
    pack_start_rows(out, "start", &output->start, used.of_start, output->actions, row_parts);
    if (output->amend.count > 0)
        pack_start_rows(out, "amend", &output->amend, used.of_amend, output->actions, row_parts);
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
    /* With this estimate, most replies need only one allocation. */
    size_t command_bytes = columns ? 12 : 52;
    size_t commands = output->cancel.count + output->start.count + output->amend.count;
    thk_buffer_reserve(out, 200 + command_bytes * commands);

    bool has_claims = output->claims.kind != THK_NIL;
    msgpack_pack_map(out, 3 + columns + (output->amend.count > 0) + has_claims +
                              (output->error_count > 0) + (output->errors_omitted > 0) +
                              (output->rejected_count > 0) + (output->rejected_omitted > 0));
    pack_count(out, "seq", seq);
    UsedActions used = find_used_actions(packer, output);
    if (columns) {
        pack_columns(out, output, used);
    } else {
        pack_row_parts(&packer->row_parts, output, used);
        pack_rows(out, output, used, &packer->row_parts);
    }
    if (has_claims) {
        pack_key(out, "claims");
        thk_pack(out, output->claims);
    }
    if (output->error_count > 0) pack_errors(out, output);
    if (output->errors_omitted > 0) pack_count(out, "errors_omitted", output->errors_omitted);
    if (output->rejected_count > 0) pack_rejected(out, output);
    if (output->rejected_omitted > 0) pack_count(out, "rejected_omitted", output->rejected_omitted);
}

void thk_tick_packer_free(thk_tick_packer *packer) {
    thk_buffer_free(&packer->new_indexes);
    thk_buffer_free(&packer->used);
    thk_buffer_free(&packer->actions);
    thk_buffer_free(&packer->row_parts);
}
