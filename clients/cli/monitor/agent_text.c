#include "monitor/agent_text.h"

#include <stdlib.h>

#include "monitor/reply.h"
#include "support/plan_text.h"
#include "support/system.h"
#include "support/terminal.h"

static void print_text(thk_value map, const char *key) {
    terminal_print(stdout, thk_get(map, key));
}

static void print_value(thk_value map, const char *key) {
    terminal_print_value(stdout, thk_get(map, key));
}

static bool has(thk_value map, const char *key) { return thk_get(map, key).kind != THK_NIL; }

/* ---- The tree ---- */

typedef enum { IDLE, RUNNING, SUCCEEDED, FAILED } Status;

typedef struct {
    Status status;
    thk_value state; /* its entry in `running` or `remembered` */
    bool is_hidden;
} Row;

/* The status that a child must have returned if this parent runs a later child. */
static Status status_of_passed_child(thk_value parent) {
    thk_value kind = thk_get(parent, "node");
    if (thk_is_text(thk_get(parent, "family"), "tree")) return IDLE;
    if (thk_is_text(kind, "sequence") || thk_is_text(kind, "reactive_sequence")) return SUCCEEDED;
    return thk_is_text(kind, "selector") || thk_is_text(kind, "reactive_selector") ? FAILED : IDLE;
}

static void mark_passed_siblings(thk_value nodes, Row *rows, uint32_t running) {
    double depth = number_at(thk_item(nodes, running), "depth");
    uint32_t parent = running;
    while (parent > 0 && number_at(thk_item(nodes, parent), "depth") >= depth) {
        parent--;
        /* Siblings run side by side here, so none of them was passed. */
        if (rows[parent].status == RUNNING && number_at(thk_item(nodes, parent), "depth") == depth)
            return;
    }
    for (uint32_t i = parent + 1; i < running; i++) {
        if (number_at(thk_item(nodes, i), "depth") == depth)
            rows[i].status = status_of_passed_child(thk_item(nodes, parent));
    }
}

/* Both lists are in the same order. The caller frees the result. */
static Row *match_rows(thk_value nodes, thk_value running) {
    Row *rows = thk_wire_allocate_array(nodes.count, sizeof *rows);
    for (uint32_t i = 0, next = 0; i < nodes.count && next < running.count; i++) {
        if (number_at(thk_item(nodes, i), "id") != number_at(thk_item(running, next), "id"))
            continue;
        rows[i] = (Row){RUNNING, thk_item(running, next++)};
        mark_passed_siblings(nodes, rows, i);
    }
    return rows;
}

static void add_remembered(thk_value nodes, Row *rows, thk_value remembered) {
    double first_id = nodes.count ? number_at(thk_item(nodes, 0), "id") : 0;
    for (uint32_t i = 0; i < remembered.count; i++) {
        double row = number_at(thk_item(remembered, i), "id") - first_id; /* ids have no gaps */
        if (row >= 0 && row < nodes.count) rows[(uint32_t)row].state = thk_item(remembered, i);
    }
}

/* The index after the last node that is under this one. */
static uint32_t end_of_branch(thk_value nodes, uint32_t top) {
    double depth = number_at(thk_item(nodes, top), "depth");
    uint32_t end = top + 1;
    while (end < nodes.count && number_at(thk_item(nodes, end), "depth") > depth) end++;
    return end;
}

/* The children of an `achieve` are all the actions that it might use, which would look like its
 * plan. Only those that run or remember something are worth a row. */
static void hide_idle_steps(thk_value nodes, Row *rows, uint32_t achieve) {
    for (uint32_t step = achieve + 1, end = end_of_branch(nodes, achieve); step < end;) {
        uint32_t next = end_of_branch(nodes, step);
        bool is_idle = true;
        for (uint32_t i = step; i < next; i++) is_idle &= rows[i].state.kind == THK_NIL;
        for (; step < next; step++) rows[step].is_hidden = is_idle;
    }
}

static bool is_achieve(thk_value node) {
    return thk_is_text(thk_get(node, "node"), "achieve") &&
           !thk_is_text(thk_get(node, "family"), "tree");
}

static void print_memory(thk_value memory, double now) {
    for (uint32_t i = 0; i < memory.count; i++) {
        thk_entry entry = memory.as.entries[i];
        fputs("  ", stdout);
        terminal_print(stdout, entry.key);
        fputs(" = ", stdout);
        terminal_print_value(stdout, entry.value);
        bool is_deadline = thk_is_text(entry.key, "until") || thk_is_text(entry.key, "due");
        if (is_deadline && number_of(entry.value) > now)
            printf(" (in %.6gs)", number_of(entry.value) - now);
    }
}

static void print_state(thk_value state, double now) {
    print_memory(map_at(state, "memory"), now);
    if (has(state, "holds")) {
        fputs("  holds ", stdout);
        if (has(state, "amount")) printf("%.0f of ", number_at(state, "amount"));
        fputs("entity ", stdout);
        print_value(state, "holds");
    }
    thk_value stack = list_at(state, "stack");
    for (uint32_t i = 0; i < stack.count; i++) {
        fputs(i ? " > " : "  tasks: ", stdout);
        print_text(thk_item(stack, i), has(thk_item(stack, i), "name") ? "name" : "node");
    }
    if (has(state, "next_turn")) printf("  next turn in %.6gs", number_at(state, "next_turn"));
}

static void print_tree(thk_value report, AgentView view) {
    static const struct {
        const char *word, *color;
    } styles[] = {[IDLE] = {"", "\033[2m"},
                  [RUNNING] = {"running", "\033[1;33m"},
                  [SUCCEEDED] = {"success", "\033[32m"},
                  [FAILED] = {"failure", "\033[31m"}};
    enum { MOST_INDENT = 1000 };
    thk_value nodes = list_at(report, "outline");
    Row *rows = match_rows(nodes, list_at(report, "running"));
    add_remembered(nodes, rows, list_at(report, "remembered"));
    if (nodes.count) puts("\nline  status   node");
    for (uint32_t i = 0; i < nodes.count; i++) {
        thk_value node = thk_item(nodes, i);
        Status status = rows[i].status;
        if (rows[i].is_hidden || (view.only_running && status != RUNNING)) continue;
        if (is_achieve(node)) hide_idle_steps(nodes, rows, i);
        double indent = 2 * number_at(node, "depth");
        printf("%s%4.0f  %-7s  %*s", view.has_color ? styles[status].color : "",
               number_at(node, "line"), styles[status].word,
               indent >= 0 && indent < MOST_INDENT ? (int)indent : 0, "");
        print_text(node, "text");
        if (view.has_color) fputs("\033[0m", stdout);
        print_state(rows[i].state, number_at(report, "now"));
        putchar('\n');
    }
    free(rows);
}

/* ---- The rest ---- */

static void print_values(thk_value report, const char *key, const char *title) {
    thk_value values = map_at(report, key);
    if (values.count) printf("\n%s\n", title);
    for (uint32_t i = 0; i < values.count; i++) {
        fputs("  ", stdout);
        terminal_print(stdout, values.as.entries[i].key);
        fputs(" = ", stdout);
        terminal_print_value(stdout, values.as.entries[i].value);
        putchar('\n');
    }
}

static void print_ticket(thk_value ticket) {
    fputs("  #", stdout);
    print_value(ticket, "ticket");
    putchar(' ');
    print_text(ticket, "action");
    putchar('\n');
}

static void print_claim(thk_value claim) {
    if (has(claim, "amount")) printf("  %.0f", number_at(claim, "amount"));
    else fputs("  whole", stdout);
    if (has(claim, "of")) fputs(" of ", stdout);
    print_text(claim, "of");
    puts(thk_is_text(thk_get(claim, "by"), "game") ? ", by the game" : ", by agents");
}

static void print_plan(thk_value plan) {
    printf("  line %.0f: ", number_at(plan, "line"));
    if (has(plan, "steps")) {
        printf("what is left costs %.7g\n", number_at(plan, "cost"));
        plan_print_steps(stdout, list_at(plan, "steps"));
        return;
    }
    if (!has(plan, "reason")) fputs("searching", stdout);
    else fputs(thk_is_text(thk_get(plan, "status"), "none") ? "no plan: " : "gave up: ", stdout);
    print_text(plan, "reason");
    putchar('\n');
}

static void print_list(thk_value report, const char *key, void (*print_item)(thk_value item)) {
    thk_value items = list_at(report, key);
    if (items.count) printf("\n%s\n", key);
    for (uint32_t i = 0; i < items.count; i++) print_item(thk_item(items, i));
}

static void print_heading(thk_value report) {
    fputs(has(report, "tree") ? "agent " : "entity ", stdout);
    print_value(report, "agent");
    printf(" at %.9gs", number_at(report, "now"));
    if (has(report, "tree")) fputs(", tree ", stdout);
    print_text(report, "tree");
    if (number_at(report, "think") > 0) printf(", thinks every %gs", number_at(report, "think"));
    thk_value tags = list_at(report, "tags");
    for (uint32_t i = 0; i < tags.count; i++) {
        fputs(i ? " " : ", tags ", stdout);
        terminal_print(stdout, thk_item(tags, i));
    }
    putchar('\n');
}

void agent_print(thk_value report, AgentView view) {
    print_heading(report);
    print_tree(report, view);
    print_list(report, "tickets", print_ticket);
    print_list(report, "plans", print_plan);
    print_list(report, "claimed", print_claim);
    print_values(report, "signals", "waiting signals");
    print_values(report, "cooldowns", "cooldowns end at");
    static const char *const stores[] = {"vars", "fields", "shared", "globals"};
    for (size_t i = 0; i < COUNT_OF(stores); i++) print_values(report, stores[i], stores[i]);
}
