/* Parses and runs the scripts that scenario.h describes. */
#include "scenario.h"

#include <ctype.h>

enum { MOST_TICKETS = 4096, MOST_WORDS = 512 };

const char usual_declarations[] =
    "enum Mood { calm, wary, angry }  tag raider, well\n"
    "field a: bool  field b: bool  field c: bool  field hp: int = 100  field x: float  field "
    "stock: int\n"
    "global night: bool  var n: int  var m: int  var score: float  var target: entity  var mood: "
    "Mood\n"
    "action walk  action run  action eat  action go(to: int)  action attack(who: entity)\n"
    "event say(what: int)  event show(what: float)  event point(at: entity)  event ok  event no\n";

typedef struct {
    Fixture fixture;
    Text source;
    struct {
        uint64_t agent;
        char action[24];
    } tickets[MOST_TICKETS];
    Text updates, globals, results[2], removals, more, seen;
    char discard[32]; /* for the next reload */
    int repeats;
    bool restores; /* before every tick */
} Play;

/* Steps over `7.`, and returns that id, or 1. */
static uint64_t take_id(char **word) {
    if (!isdigit((unsigned char)**word)) return 1;
    uint64_t id = strtoull(*word, word, 10);
    ++*word;
    return id;
}

static size_t newest_ticket(const Play *play, uint64_t agent, const char *action) {
    size_t ticket = MOST_TICKETS - 1;
    while (ticket && (play->tickets[ticket].agent != agent ||
                      strcmp(play->tickets[ticket].action, action) != 0))
        ticket--;
    if (!ticket) fail_msg("'%s' was never started", action);
    return ticket;
}

static const char *comma(const Text *list) { return list->size ? "," : ""; }

/* Reloads the brain with some replacements. `edit` is OLD/NEW&OLD/NEW, with _ for a space and ^ for
 * an underscore. A refused reload appears in the output as a rejection. */
static void reload(Play *play, char *edit) {
    for (char *at = edit; *at; at++) *at = (char)(*at == '_' ? ' ' : *at == '^' ? '_' : *at);
    Text source = {0};
    text_add(&source, "%s", play->source.bytes);
    while (edit) {
        char *new = strsep(&edit, "&");
        const char *old = strsep(&new, "/"), *at = strstr(source.bytes, old);
        if (!at) fail_msg("the brain has no '%s'", old);
        Text edited = {0};
        text_add(&edited, "%.*s%s%s", (int)(at - source.bytes), source.bytes, new,
                 at + strlen(old));
        text_free(&source);
        source = edited;
    }
    thk_error error;
    thk_value discard = thk_string(play->discard);
    thk_reload_def def = {thk_array(&discard, 1)};
    bool is_taken = fixture_reload_with(&play->fixture, source.bytes, &def, &error) == THK_OK;
    if (!is_taken) text_add(&play->seen, "rejected:%s\n", error.message);
    text_free(is_taken ? &play->source : &source);
    if (is_taken) play->source = source;
    *play->discard = 0;
    if (play->restores) fixture_save_and_restore(&play->fixture);
}

static void read_word(Play *play, char *word) {
    if (strncmp(word, "edit:", 5) == 0) {
        reload(play, word + 5);
        return;
    }
    if (strncmp(word, "discard:", 8) == 0) {
        (void)snprintf(play->discard, sizeof play->discard, "%s", word + 8);
        return;
    }
    if (strncmp(word, "report:", 7) == 0) {
        for (char *space = word; (space = strchr(space, '_'));) *space = ' ';
        const char *report = text_of(&play->fixture.reload_report);
        if (!strstr(report, word + 7)) fail_msg("expected %s in %s", word + 7, report);
        return;
    }
    if (*word == ',') {
        text_add(&play->more, "%s", word);
        return;
    }
    uint64_t id = take_id(&word);
    char *value = strchr(word, '=');
    if (value) *value++ = '\0';
    if (strncmp(word, "ok:", 3) == 0 || strncmp(word, "no:", 3) == 0) {
        Text *list = &play->results[*word == 'n'];
        size_t ticket = newest_ticket(play, id, word + 3);
        if (value)
            text_add(list, "%s{'ticket':%zu,'%s':%s}", comma(list), ticket,
                     *word == 'n' ? "reason" : "value", value);
        else text_add(list, "%s%zu", comma(list), ticket);
    } else if (strncmp(word, "rm:", 3) == 0) {
        text_add(&play->removals, "%s%s", comma(&play->removals), word + 3);
    } else if (!value) {
        assert_int_equal(*word, 'x');
        play->repeats = (int)strtol(word + 1, NULL, 10);
    } else if (*word == '@') {
        text_add(&play->globals, "%s'%s':%s", comma(&play->globals), word + 1, value);
    } else {
        text_add(&play->updates, "%s{'id':%llu,'%s':%s}", comma(&play->updates),
                 (unsigned long long)id, word, value);
    }
}

static void begin_entry(Text *seen, uint64_t agent) {
    if (agent != 1) text_add(seen, "%llu.", (unsigned long long)agent);
}

static void note_starts(Play *play, const thk_starts *starts, const char *mark) {
    const thk_value *argument = starts->arguments;
    for (size_t i = 0; i < starts->count; i++) {
        const thk_action *action = &play->fixture.output.actions[starts->action[i]];
        assert_true(starts->ticket[i] < MOST_TICKETS);
        play->tickets[starts->ticket[i]].agent = starts->agent[i];
        (void)snprintf(play->tickets[starts->ticket[i]].action, sizeof play->tickets->action, "%s",
                       action->name.as.text);
        begin_entry(&play->seen, starts->agent[i]);
        text_add(&play->seen, "%s%.*s", starts->ticket[i] ? mark : "", (int)action->name.count,
                 action->name.as.text);
        for (size_t k = 0; k < action->parameter_count; k++) {
            text_add(&play->seen, k ? "," : "(");
            text_add_value(&play->seen, *argument++);
        }
        text_add(&play->seen, action->parameter_count ? ")\n" : "\n");
    }
}

/* One line per word that the script must have. */
static void note_output(Play *play) {
    const thk_tick_output *output = &play->fixture.output;
    Text *seen = &play->seen;
    for (size_t i = 0; i < output->cancel.count; i++) {
        assert_int_equal(play->tickets[output->cancel.ticket[i]].agent, output->cancel.agent[i]);
        begin_entry(seen, output->cancel.agent[i]);
        text_add(seen, "-%s\n", play->tickets[output->cancel.ticket[i]].action);
    }
    note_starts(play, &output->start, "+");
    note_starts(play, &output->amend, "~");
    for (size_t i = 0; i < output->claims.count; i++) {
        thk_value news = output->claims.as.items[i];
        begin_entry(seen, thk_get(news, "agent").as.uint);
        text_add(seen, "%s(%llu)\n", thk_get(news, "held").as.boolean ? "hold" : "free",
                 (unsigned long long)thk_get(news, "entity").as.uint);
    }
    for (size_t i = 0; i < output->error_count; i++) {
        begin_entry(seen, output->errors[i].agent);
        text_add(seen, "error:%.*s\n", (int)output->errors[i].message.count,
                 output->errors[i].message.as.text);
    }
    for (size_t i = 0; i < output->rejected_count; i++)
        text_add(seen, "rejected:%.*s\n", (int)output->rejected[i].message.count,
                 output->rejected[i].message.as.text);
}

static void note_inspection(Play *play, const char *word) {
    char *copy = strndup(word + 1, strcspn(word + 1, "=")), *path = copy, *rest = NULL;
    text_add(&play->seen, "?%s=", copy);
    thk_value value = fixture_inspect(&play->fixture, take_id(&path));
    for (char *step = strtok_r(path, ".", &rest); step; step = strtok_r(NULL, ".", &rest)) {
        size_t index = strtoul(step, NULL, 10);
        value = value.kind != THK_ARRAY ? thk_get(value, step)
                : index < value.count   ? value.as.items[index]
                                        : thk_nil();
    }
    text_add_value(&play->seen, value);
    text_add(&play->seen, "\n");
    free(copy);
}

static bool matches(const char *word, char *line) {
    const char *message = strstr(word, "error:")               ? strstr(word, "error:") + 6
                          : strncmp(word, "rejected:", 9) == 0 ? word + 9
                                                               : NULL;
    for (char *space = line; (space = strchr(space, ' '));) *space = '_';
    return message ? strncmp(word, line, (size_t)(message - word)) == 0 && strstr(line, message)
                   : strcmp(word, line) == 0;
}

static void play_tick(Play *play, char *tick, int number) {
    char *words[MOST_WORDS], *rest = NULL, *word = strtok_r(tick, " \n", &rest);
    size_t count = 0;
    play->repeats = 1;
    for (; word && strcmp(word, ">") != 0; word = strtok_r(NULL, " \n", &rest))
        read_word(play, word);
    while ((word = strtok_r(NULL, " \n", &rest))) words[count++] = word;
    for (int i = 0; i < play->repeats; i++) {
        if (play->restores) fixture_save_and_restore(&play->fixture);
        fixture_tick(
            &play->fixture,
            "{'update':[%s],'globals':{%s},'succeeded':[%s],'failed':[%s],'remove':[%s]%s}",
            text_of(&play->updates), text_of(&play->globals), text_of(&play->results[0]),
            text_of(&play->results[1]), text_of(&play->removals), text_of(&play->more));
        note_output(play);
    }
    for (size_t i = 0; i < count; i++) {
        if (*words[i] == '?') note_inspection(play, words[i]);
    }
    char *lines = strdup(text_of(&play->seen)), *line = strtok_r(lines, "\n", &rest);
    size_t matched = 0;
    for (; line && matched < count && matches(words[matched], line); matched++)
        line = strtok_r(NULL, "\n", &rest);
    bool has_more = line != NULL;
    free(lines);
    if (has_more || matched < count)
        fail_msg("step %d: expected %s as word %zu, and got:\n%s", number,
                 matched < count ? words[matched] : "nothing", matched + 1, text_of(&play->seen));
    Text *texts[] = {&play->updates,  &play->globals, &play->results[0], &play->results[1],
                     &play->removals, &play->more,    &play->seen};
    for (size_t i = 0; i < LENGTH(texts); i++) text_free(texts[i]);
}

static void play_once(const Scenario *scenario, bool restores) {
    Text source = {0};
    text_add(&source, "%s%s\ntree main { selector { sequence { %s\nok } no } }", usual_declarations,
             scenario->declarations ? scenario->declarations : "", scenario->nodes);
    Play *play = test_calloc(1, sizeof *play);
    play->fixture = fixture_open(NULL, source.bytes);
    play->restores = restores;
    play->source = source;
    text_add(&play->updates, "{'id':1,'tree':'main'}");
    char *script = strdup(scenario->script), *rest = script;
    for (int number = 1; rest; number++) play_tick(play, strsep(&rest, "|"), number);
    free(script);
    text_free(&play->source);
    fixture_close(&play->fixture);
    test_free(play);
}

void scenario_play(const Scenario *scenario) {
    play_once(scenario, false);
    play_once(scenario, true);
}

static void run_one(void **state) { scenario_play(*state); }

int scenarios_run(const Scenario *scenarios, size_t count) {
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] =
            (struct CMUnitTest){scenarios[i].name, run_one, .initial_state = (void *)&scenarios[i]};
    int failures = _cmocka_run_group_tests("scenarios", tests, count, NULL, NULL);
    free(tests);
    return failures;
}
