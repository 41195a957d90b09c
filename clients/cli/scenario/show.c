/* Reports, in the words of a scenario file. */
#include <inttypes.h>

#include "scenario/runner.h"
#include "support/terminal.h"

enum { MOST_SHOWN_ORDERS = 20 };

void show_text(const char *text) { terminal_print(stdout, thk_string(text)); }

void show_entity(const Runner *runner, uint64_t id) {
    const NamedEntities *setup = &runner->suite->setup.entities;
    show_text(id <= setup->count ? setup->items[id - 1]->name
                                 : runner->scenario->entities.items[id - 1 - setup->count]->name);
}

static void show_items(const Runner *runner, const thk_type *element, thk_value list,
                       uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (i) fputs(", ", stdout);
        show_value(runner, element, thk_item(list, i));
    }
}

static void show_map(const Runner *runner, const thk_type *type, thk_value map) {
    putchar('{');
    for (uint32_t i = 0; i < map.count; i++) {
        if (i) fputs(", ", stdout);
        show_value(runner, type->key, map.as.entries[i].key);
        fputs(": ", stdout);
        show_value(runner, type->element, map.as.entries[i].value);
    }
    putchar('}');
}

static void show_record(const Runner *runner, const thk_type *type, thk_value record) {
    show_text(type->name);
    for (size_t i = 0; i < type->field_count; i++) {
        fputs(i ? ", " : "(", stdout);
        show_text(type->fields[i].name);
        fputs(": ", stdout);
        show_value(runner, type->fields[i].type, thk_get(record, type->fields[i].name));
    }
    putchar(')');
}

void show_value(const Runner *runner, const thk_type *type, thk_value value) {
    if (value.kind == THK_NIL) {
        fputs("none", stdout);
    } else if (type->kind == THK_TYPE_ENTITY) {
        show_entity(runner, value.as.uint);
    } else if (value.kind == THK_TEXT && (type->kind != THK_TYPE_STRING ||
                                          type == &tree_name_type || type == &tag_name_type)) {
        terminal_print(stdout, value);
    } else if (type->kind == THK_TYPE_VEC) {
        fputs("vec(", stdout);
        show_items(runner, &float_value_type, value, thk_item(value, 2).as.real == 0 ? 2 : 3);
        putchar(')');
    } else if (type->kind == THK_TYPE_MAP) {
        show_map(runner, type, value);
    } else if (type->kind == THK_TYPE_RECORD) {
        show_record(runner, type, value);
    } else if (type->element) {
        fputs(type->kind == THK_TYPE_POLYGON ? "polygon([" : "[", stdout);
        show_items(runner, type->element, value, value.count);
        fputs(type->kind == THK_TYPE_POLYGON ? "])" : "]", stdout);
    } else {
        terminal_print_value(stdout, value);
    }
}

void show_command(const Runner *runner, const Command *command) {
    printf("    %s %.9gs: ", command->verb == RUNS ? "since" : "at", command->time);
    show_entity(runner, command->agent);
    printf(" %s ", verb_words[command->verb]);
    show_text(command->action->name);
    for (size_t i = 0; i < command->action->count; i++) {
        fputs(i ? ", " : "(", stdout);
        show_text(command->action->parameters[i]);
        fputs(": ", stdout);
        show_value(runner, command->action->types[i], command->arguments[i]);
    }
    puts(command->action->count ? ")" : "");
}

void show_commands(const Runner *runner, uint64_t agent, Verb verb) {
    const Commands *commands =
        verb == RUNS ? &runner->states[agent].open : &runner->states[agent].recent;
    size_t count = 0;
    for (size_t i = 0; i < commands->count; i++) {
        if (commands->items[i].verb == verb && count++ < MOST_SHOWN_ORDERS)
            show_command(runner, &commands->items[i]);
    }
    if (count > MOST_SHOWN_ORDERS) printf("    and %zu more\n", count - MOST_SHOWN_ORDERS);
    if (count) return;
    fputs("    ", stdout);
    show_entity(runner, agent);
    printf(" %s nothing\n", verb_words[verb]);
}

void show_failure(const Runner *runner, const Step *step) {
    const char *text = runner->source->text;
    size_t begin = step->range.offset, end = begin + step->range.size;
    while (begin > text_bom_size(text, runner->source->size) && !strchr("\r\n", text[begin - 1]))
        begin--;
    end += strcspn(text + end, "#\r\n");
    show_text(runner->source->name);
    printf(":%" PRIu32 ": failed: ", step->range.line);
    show_text(runner->scenario->title);
    while (begin < end) {
        begin += strspn(text + begin, " \t\r\n");
        size_t size = strcspn(text + begin, "\r\n");
        if (size > end - begin) size = end - begin;
        fputs("\n    ", stdout);
        terminal_print(stdout, thk_text(text + begin, size));
        begin += size;
    }
    printf("\n  but by %.9gs:\n", thk_world_get_stats(runner->world).now);
}

bool fail_step(const Runner *runner, const Step *step, const char *what) {
    show_failure(runner, step);
    printf("    %s\n", what);
    return false;
}
