/* Reports, in the words of a scenario file. */
#include <inttypes.h>

#include "scenario/stage.h"
#include "support/terminal.h"

enum { MOST_SHOWN_ORDERS = 20 };

void show_text(const char *text) { terminal_print(stdout, thk_string(text)); }

void show_actor(const Stage *stage, uint64_t id) {
    const Actors *opening = &stage->suite->opening.actors;
    show_text(id <= opening->count ? opening->items[id - 1]->name
                                   : stage->scenario->actors.items[id - 1 - opening->count]->name);
}

static void show_items(const Stage *stage, const thk_type *element, thk_value list,
                       uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (i) fputs(", ", stdout);
        show_value(stage, element, thk_item(list, i));
    }
}

static void show_map(const Stage *stage, const thk_type *type, thk_value map) {
    putchar('{');
    for (uint32_t i = 0; i < map.count; i++) {
        if (i) fputs(", ", stdout);
        show_value(stage, type->key, map.as.entries[i].key);
        fputs(": ", stdout);
        show_value(stage, type->element, map.as.entries[i].value);
    }
    putchar('}');
}

void show_value(const Stage *stage, const thk_type *type, thk_value value) {
    if (value.kind == THK_NIL) {
        fputs("none", stdout);
    } else if (type->kind == THK_TYPE_ENTITY) {
        show_actor(stage, value.as.uint);
    } else if (value.kind == THK_TEXT && (type->kind != THK_TYPE_STRING ||
                                          type == &tree_name_type || type == &tag_name_type)) {
        terminal_print(stdout, value);
    } else if (type->kind == THK_TYPE_VEC) {
        fputs("vec(", stdout);
        show_items(stage, &float_value_type, value, thk_item(value, 2).as.real == 0 ? 2 : 3);
        putchar(')');
    } else if (type->kind == THK_TYPE_MAP) {
        show_map(stage, type, value);
    } else if (type->element) {
        fputs(type->kind == THK_TYPE_POLYGON ? "polygon([" : "[", stdout);
        show_items(stage, type->element, value, value.count);
        fputs(type->kind == THK_TYPE_POLYGON ? "])" : "]", stdout);
    } else {
        terminal_print_value(stdout, value);
    }
}

void show_order(const Stage *stage, const Order *order) {
    printf("    %s %.9gs: ", order->verb == RUNS ? "since" : "at", order->time);
    show_actor(stage, order->agent);
    printf(" %s ", verb_words[order->verb]);
    show_text(order->action->name);
    for (size_t i = 0; i < order->action->count; i++) {
        fputs(i ? ", " : "(", stdout);
        show_text(order->action->parameters[i]);
        fputs(": ", stdout);
        show_value(stage, order->action->types[i], order->arguments[i]);
    }
    puts(order->action->count ? ")" : "");
}

void show_orders(const Stage *stage, uint64_t agent, Verb verb) {
    const Orders *orders = verb == RUNS ? &stage->parts[agent].open : &stage->parts[agent].told;
    size_t count = 0;
    for (size_t i = 0; i < orders->count; i++) {
        if (orders->items[i].verb == verb && count++ < MOST_SHOWN_ORDERS)
            show_order(stage, &orders->items[i]);
    }
    if (count > MOST_SHOWN_ORDERS) printf("    and %zu more\n", count - MOST_SHOWN_ORDERS);
    if (count) return;
    fputs("    ", stdout);
    show_actor(stage, agent);
    printf(" %s nothing\n", verb_words[verb]);
}

void show_failure(const Stage *stage, const Step *step) {
    const char *text = stage->source->text;
    size_t begin = step->range.offset, end = begin + step->range.size;
    while (begin > text_bom_size(text, stage->source->size) && !strchr("\r\n", text[begin - 1]))
        begin--;
    end += strcspn(text + end, "#\r\n");
    show_text(stage->source->name);
    printf(":%" PRIu32 ": failed: ", step->range.line);
    show_text(stage->scenario->title);
    while (begin < end) {
        begin += strspn(text + begin, " \t\r\n");
        size_t size = strcspn(text + begin, "\r\n");
        if (size > end - begin) size = end - begin;
        fputs("\n    ", stdout);
        terminal_print(stdout, thk_text(text + begin, size));
        begin += size;
    }
    printf("\n  but by %.9gs:\n", thk_world_get_stats(stage->world).now);
}

bool fail_step(const Stage *stage, const Step *step, const char *what) {
    show_failure(stage, step);
    printf("    %s\n", what);
    return false;
}
