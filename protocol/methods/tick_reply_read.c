#include <thicket/wire/tick_reply.h>

#include <thicket/wire/text.h>

/* ---- Columns ---- */

/* Widens a typed array of `count` unsigned numbers into `storage`; NULL if it is anything else. */
static const uint64_t *read_column(thk_buffer *storage, thk_value column, size_t count) {
    if (column.kind != THK_PACKED || column.count != count) return NULL;
    uint64_t *restrict numbers = thk_buffer_refill(storage, count * sizeof *numbers);
    const uint8_t *bytes = column.as.packed;
    switch (column.element) {
    case THK_U8:
        for (size_t i = 0; i < count; i++) numbers[i] = bytes[i];
        return numbers;
    case THK_U32:
        for (size_t i = 0; i < count; i++) {
            uint32_t number;
            memcpy(&number, bytes + 4 * i, 4);
            numbers[i] = number;
        }
        return numbers;
    case THK_U64: return memcpy(numbers, bytes, count * sizeof *numbers);
    default: return NULL;
    }
}

static bool read_action_table(thk_tick_reader *reader, thk_value table, thk_tick_output *output) {
    if (table.kind != THK_ARRAY) return false;
    thk_action *actions = thk_buffer_refill(&reader->actions, table.count * sizeof *actions);
    for (uint32_t i = 0; i < table.count; i++) {
        thk_value names = table.as.items[i];
        if (names.kind != THK_ARRAY || names.count == 0) return false;
        for (uint32_t n = 0; n < names.count; n++) {
            if (names.as.items[n].kind != THK_TEXT) return false;
        }
        actions[i] = (thk_action){names.as.items[0], names.count - 1, names.as.items + 1};
    }
    output->actions = actions;
    output->action_count = table.count;
    return true;
}

static bool read_start_columns(thk_starts_buffers *storage, thk_value columns,
                               const thk_tick_output *output, thk_starts *start) {
    thk_value agents = thk_get(columns, "agent"), arguments = thk_get(columns, "args");
    size_t count = start->count = agents.count;
    /* The agents' buffer is free until the actions have been narrowed out of it. */
    const uint64_t *wide = read_column(&storage->agents, thk_get(columns, "action"), count);
    if (!wide || arguments.kind != THK_ARRAY) return false;
    uint32_t *actions = thk_buffer_refill(&storage->actions, count * sizeof *actions);
    size_t argument_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (wide[i] >= output->action_count) return false;
        actions[i] = (uint32_t)wide[i];
        argument_count += output->actions[wide[i]].parameter_count;
    }
    start->action = actions;
    start->agent = read_column(&storage->agents, agents, count);
    start->ticket = read_column(&storage->tickets, thk_get(columns, "ticket"), count);
    start->arguments = arguments.as.items;
    start->argument_count = arguments.count;
    return start->agent && start->ticket && argument_count == arguments.count;
}

static bool read_cancel_columns(thk_tick_reader *reader, thk_value columns, thk_cancels *cancel) {
    thk_value agents = thk_get(columns, "agent"), tickets = thk_get(columns, "ticket");
    cancel->count = agents.count;
    cancel->agent = read_column(&reader->cancel_agents, agents, cancel->count);
    cancel->ticket = read_column(&reader->cancel_tickets, tickets, cancel->count);
    return cancel->agent && cancel->ticket;
}

static bool read_columns(thk_tick_reader *reader, thk_value result, thk_tick_output *output) {
    thk_value amend = thk_get(result, "amend");
    return read_action_table(reader, thk_get(result, "actions"), output) &&
           read_cancel_columns(reader, thk_get(result, "cancel"), &output->cancel) &&
           read_start_columns(&reader->start, thk_get(result, "start"), output, &output->start) &&
           (amend.kind == THK_NIL ||
            read_start_columns(&reader->amend, amend, output, &output->amend));
}

/* ---- Rows ---- */

/* thk_get, but quick when the key is at the `position` where the daemon writes it. */
static inline thk_value get_at(thk_value row, uint32_t position, const char *key) {
    if (row.kind == THK_MAP && position < row.count) {
        const thk_entry *entry = &row.as.entries[position];
        size_t size = strlen(key);
        if (entry->key.kind == THK_TEXT && entry->key.count == size &&
            memcmp(entry->key.as.text, key, size) == 0)
            return entry->value;
    }
    return thk_get(row, key);
}

static inline bool read_row_head(thk_value row, uint64_t *agent, uint64_t *ticket) {
    thk_value number = get_at(row, 1, "ticket");
    *ticket = 0;
    return thk_to_uint(get_at(row, 0, "agent"), agent) &&
           (number.kind == THK_NIL || thk_to_uint(number, ticket));
}

static bool read_cancel_rows(thk_tick_reader *reader, thk_value rows, thk_cancels *cancel) {
    if (rows.kind != THK_ARRAY) return false;
    uint64_t *agents = thk_buffer_refill(&reader->cancel_agents, rows.count * sizeof *agents);
    uint64_t *tickets = thk_buffer_refill(&reader->cancel_tickets, rows.count * sizeof *tickets);
    for (uint32_t i = 0; i < rows.count; i++) {
        if (!read_row_head(rows.as.items[i], &agents[i], &tickets[i])) return false;
    }
    *cancel = (thk_cancels){rows.count, agents, tickets};
    return true;
}

/* The actions that the rows have named so far. `guess` is a cache of indexes by a hash of the name,
 * which avoids nearly every search. */
typedef struct {
    thk_tick_reader *reader;
    uint32_t count;
    uint32_t guess[256];
} SeenActions;

static bool add_action(SeenActions *seen, thk_value name, thk_value arguments) {
    thk_action action = {name, arguments.count, NULL};
    thk_buffer_append(&seen->reader->actions, &action, sizeof action);
    seen->count++;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const thk_value *parameter = &arguments.as.entries[i].key;
        if (parameter->kind != THK_TEXT) return false;
        thk_buffer_append(&seen->reader->parameters, parameter, sizeof *parameter);
    }
    return true;
}

static bool find_action(SeenActions *seen, thk_value name, thk_value arguments, uint32_t *index) {
    if (name.kind != THK_TEXT || name.count == 0 || arguments.kind != THK_MAP) return false;
    const thk_action *actions = (const thk_action *)seen->reader->actions.data;
    const uint8_t *bytes = (const uint8_t *)name.as.text;
    uint32_t *guess =
        &seen->guess[(uint8_t)(bytes[0] * 31 + bytes[name.count - 1] * 7 + name.count)];
    if (*guess >= seen->count || !thk_wire_same_text(actions[*guess].name, name)) {
        *guess = 0;
        while (*guess < seen->count && !thk_wire_same_text(actions[*guess].name, name)) ++*guess;
    }
    *index = *guess;
    if (*index == seen->count) return add_action(seen, name, arguments);
    return actions[*index].parameter_count == arguments.count;
}

/* The parameters' buffer has stopped moving, so the actions can now point into it. */
static void finish_actions(const SeenActions *seen, thk_tick_output *output) {
    thk_action *actions = (thk_action *)seen->reader->actions.data;
    const thk_value *names = (const thk_value *)seen->reader->parameters.data;
    for (uint32_t i = 0; i < seen->count; i++) {
        actions[i].parameters = names;
        names += actions[i].parameter_count;
    }
    output->actions = actions;
    output->action_count = seen->count;
}

static bool read_start_rows(thk_starts_buffers *storage, thk_value rows, SeenActions *seen,
                            thk_starts *start) {
    if (rows.kind != THK_ARRAY) return false;
    uint64_t *agents = thk_buffer_refill(&storage->agents, rows.count * sizeof *agents);
    uint64_t *tickets = thk_buffer_refill(&storage->tickets, rows.count * sizeof *tickets);
    uint32_t *actions = thk_buffer_refill(&storage->actions, rows.count * sizeof *actions);
    thk_buffer *values = &storage->arguments;
    thk_buffer_refill(values, 0);
    for (uint32_t i = 0; i < rows.count; i++) {
        thk_value row = rows.as.items[i], arguments = get_at(row, 3, "args");
        if (!read_row_head(row, &agents[i], &tickets[i]) ||
            !find_action(seen, get_at(row, 2, "action"), arguments, &actions[i]))
            return false;
        for (uint32_t a = 0; a < arguments.count; a++)
            thk_buffer_append(values, &arguments.as.entries[a].value, sizeof(thk_value));
    }
    *start = (thk_starts){rows.count,
                          agents,
                          tickets,
                          actions,
                          (const thk_value *)values->data,
                          values->size / sizeof(thk_value)};
    return true;
}

static bool read_rows(thk_tick_reader *reader, thk_value result, thk_tick_output *output) {
    thk_value amend = thk_get(result, "amend");
    thk_buffer_refill(&reader->actions, 0);
    thk_buffer_refill(&reader->parameters, 0);
    SeenActions seen = {.reader = reader};
    bool valid =
        read_cancel_rows(reader, thk_get(result, "cancel"), &output->cancel) &&
        read_start_rows(&reader->start, thk_get(result, "start"), &seen, &output->start) &&
        (amend.kind == THK_NIL || read_start_rows(&reader->amend, amend, &seen, &output->amend));
    if (valid) finish_actions(&seen, output);
    return valid;
}

/* ---- What both forms share ---- */

static uint64_t get_number(thk_value map, const char *key) {
    uint64_t number;
    return thk_to_uint(thk_get(map, key), &number) ? number : 0;
}

static bool read_errors(thk_tick_reader *reader, thk_value rows, thk_tick_output *output) {
    if (rows.kind != THK_ARRAY) return rows.kind == THK_NIL;
    thk_agent_error *errors = thk_buffer_refill(&reader->errors, rows.count * sizeof *errors);
    for (uint32_t i = 0; i < rows.count; i++) {
        thk_value row = rows.as.items[i];
        errors[i] = (thk_agent_error){get_number(row, "agent"), (uint32_t)get_number(row, "line"),
                                      thk_get(row, "file"), thk_get(row, "message")};
        if (errors[i].message.kind != THK_TEXT) return false;
    }
    output->errors = errors;
    output->error_count = rows.count;
    return true;
}

static bool read_rejected(thk_tick_reader *reader, thk_value rows, thk_tick_output *output) {
    if (rows.kind != THK_ARRAY) return rows.kind == THK_NIL;
    thk_rejection *rejected = thk_buffer_refill(&reader->rejected, rows.count * sizeof *rejected);
    for (uint32_t i = 0; i < rows.count; i++) {
        thk_value row = rows.as.items[i];
        rejected[i] =
            (thk_rejection){thk_get(row, "id"), thk_get(row, "field"), thk_get(row, "message")};
        if (rejected[i].message.kind != THK_TEXT) return false;
    }
    output->rejected = rejected;
    output->rejected_count = rows.count;
    return true;
}

static bool read_commands(thk_tick_reader *reader, thk_value result, thk_tick_output *output) {
    bool has_rows = thk_get(result, "start").kind == THK_ARRAY;
    return has_rows ? read_rows(reader, result, output) : read_columns(reader, result, output);
}

bool thk_read_tick_reply(thk_tick_reader *reader, thk_value result, uint64_t *seq,
                         thk_tick_output *output) {
    *output = (thk_tick_output){.claims = thk_get(result, "claims"),
                                .errors_omitted = get_number(result, "errors_omitted"),
                                .rejected_omitted = get_number(result, "rejected_omitted")};
    return thk_to_uint(thk_get(result, "seq"), seq) && read_commands(reader, result, output) &&
           read_errors(reader, thk_get(result, "errors"), output) &&
           read_rejected(reader, thk_get(result, "rejected"), output);
}

static void free_starts_buffers(thk_starts_buffers *storage) {
    thk_buffer *buffers[] = {&storage->agents, &storage->tickets, &storage->actions,
                             &storage->arguments};
    for (size_t i = 0; i < THK_LENGTH(buffers); i++) thk_buffer_free(buffers[i]);
}

void thk_tick_reader_free(thk_tick_reader *reader) {
    thk_buffer *buffers[] = {&reader->cancel_agents, &reader->cancel_tickets, &reader->actions,
                             &reader->parameters,    &reader->errors,         &reader->rejected};
    for (size_t i = 0; i < THK_LENGTH(buffers); i++) thk_buffer_free(buffers[i]);
    free_starts_buffers(&reader->start);
    free_starts_buffers(&reader->amend);
}
