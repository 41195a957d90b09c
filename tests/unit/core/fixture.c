/* Creates a world for a test, and converts its input and output from and to JSON. */
#include "fixture.h"

#include "support/json.h"

void text_add(Text *text, const char *format, ...) {
    va_list arguments;
    char *piece = NULL;
    va_start(arguments, format);
    int size = vasprintf(&piece, format, arguments);
    va_end(arguments);
    assert_true(size >= 0);
    if (text->size + (size_t)size >= text->room) {
        text->room = 2 * (text->size + (size_t)size) + 64;
        text->bytes = realloc(text->bytes, text->room);
    }
    if (!text->bytes) abort();
    memcpy(text->bytes + text->size, piece, (size_t)size + 1);
    text->size += (size_t)size;
    free(piece);
}

void text_add_value(Text *text, thk_value value) {
    switch (value.kind) {
    case THK_BOOL: text_add(text, value.as.boolean ? "true" : "false"); return;
    case THK_UINT: text_add(text, "%llu", (unsigned long long)value.as.uint); return;
    case THK_INT: text_add(text, "%lld", (long long)value.as.integer); return;
    case THK_FLOAT: text_add(text, "%.9g", value.as.real + 0.0); return;
    case THK_TEXT: text_add(text, "'%.*s'", (int)value.count, value.as.text); return;
    case THK_ARRAY:
    case THK_PACKED:
    case THK_MAP: break;
    default: text_add(text, "null"); return;
    }
    bool is_map = value.kind == THK_MAP;
    text_add(text, is_map ? "{" : "[");
    for (size_t i = 0; i < value.count; i++) {
        if (i) text_add(text, ",");
        if (is_map) text_add_value(text, value.as.entries[i].key);
        if (is_map) text_add(text, ":");
        text_add_value(text, is_map ? value.as.entries[i].value : thk_item(value, i));
    }
    text_add(text, is_map ? "}" : "]");
}

const char *text_of(const Text *text) { return text->size ? text->bytes : ""; }
void text_clear(Text *text) { text->size = 0; }

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

static thk_brain *compile(const thk_registry *registry, const char *source, Text *messages) {
    thk_diagnostics diagnostics;
    thk_brain *brain =
        thk_brain_compile(registry, &(thk_source){NULL, source, strlen(source)}, 1, &diagnostics);
    for (size_t i = 0; i < diagnostics.count; i++) {
        const thk_diagnostic *item = &diagnostics.items[i];
        text_add(messages, "%u:%u: %s: %s\n", item->line, item->column,
                 item->is_error ? "error" : "warning", item->message);
    }
    thk_diagnostics_free(&diagnostics);
    return brain;
}

Text diagnose(const thk_registry *registry, const char *source) {
    Text messages = {0};
    thk_brain_release(compile(registry, source, &messages));
    return messages;
}

Fixture fixture_open(thk_registry *registry, const char *source) {
    Fixture fixture = {.registry = registry ? registry : thk_registry_create()};
    Text messages = {0};
    thk_brain *brain = compile(fixture.registry, source, &messages);
    const char *error = strstr(text_of(&messages), "error:");
    if (!brain)
        fail_msg("%.400s\nin:\n%.600s", error,
                 source + (strlen(source) > 600 ? strlen(source) - 600 : 0));
    text_free(&messages);
    thk_world_def def = thk_world_def_default();
    def.seed = 1;
    fixture.world = thk_world_create(brain, &def);
    fixture.workspace = thk_workspace_create();
    fixture.brain = brain;
    return fixture;
}

void fixture_close(Fixture *fixture) {
    json_free(fixture->request);
    text_free(&fixture->reload_report);
    thk_world_destroy(fixture->world);
    thk_brain_release(fixture->brain);
    thk_workspace_destroy(fixture->workspace);
    thk_registry_destroy(fixture->registry);
}

void fixture_tick_input(Fixture *fixture, thk_tick_input input) {
    thk_error error;
    if (thk_world_tick(fixture->world, fixture->workspace, &input, &fixture->output, &error) !=
        THK_OK)
        fail_msg("%s", error.message);
}

void fixture_tick(Fixture *fixture, const char *parts, ...) {
    va_list arguments;
    char *json = NULL;
    va_start(arguments, parts);
    assert_true(vasprintf(&json, parts, arguments) >= 0);
    va_end(arguments);
    fixture_tick_input(fixture, fixture_read_input(fixture, json));
    free(json);
}

thk_tick_input fixture_read_input(Fixture *fixture, char *json) {
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    json_free(fixture->request);
    if (!json_parse(json, &fixture->request)) fail_msg("not JSON: %s", json);
    thk_value map = fixture->request;
    thk_tick_input input = {.full = thk_get(map, "full").as.boolean,
                            .resync = thk_get(map, "resync").as.boolean,
                            .succeeded = thk_get(map, "succeeded"),
                            .failed = thk_get(map, "failed"),
                            .remove = thk_get(map, "remove"),
                            .update = thk_get(map, "update"),
                            .globals = thk_get(map, "globals"),
                            .signals = thk_get(map, "signals"),
                            .claims = thk_get(map, "claims")};
    if (!thk_to_float(thk_get(map, "dt"), &input.dt)) input.dt = 0.1;
    return input;
}

void fixture_save_and_restore(Fixture *fixture) {
    thk_image image = thk_world_save(fixture->world, fixture->workspace);
    thk_world_def def = thk_world_def_default();
    thk_error error;
    thk_world_destroy(fixture->world);
    if (thk_world_restore(fixture->brain, &def, fixture->workspace, image, &fixture->world,
                          &error) != THK_OK)
        fail_msg("%s", error.message);
    free((void *)image.bytes);
}

thk_status fixture_reload_with(Fixture *fixture, const char *source, const thk_reload_def *def,
                               thk_error *error) {
    Text messages = {0};
    thk_brain *brain = compile(fixture->registry, source, &messages);
    if (!brain) fail_msg("%.400s", strstr(text_of(&messages), "error:"));
    text_free(&messages);
    thk_reload *reload = thk_reload_create(fixture->brain, brain, def);
    thk_world_stats expected;
    thk_status status =
        thk_reload_check(reload, fixture->world, fixture->workspace, &expected, error);
    text_clear(&fixture->reload_report);
    text_add_value(&fixture->reload_report, thk_reload_describe(reload, fixture->workspace));
    if (status == THK_OK) {
        thk_reload_apply(reload, fixture->world, fixture->workspace);
        assert_int_equal(thk_world_get_stats(fixture->world).open_tickets, expected.open_tickets);
        assert_int_equal(thk_world_get_stats(fixture->world).agents, expected.agents);
    }
    thk_reload_destroy(reload);
    thk_brain_release(status == THK_OK ? fixture->brain : brain);
    if (status == THK_OK) fixture->brain = brain;
    return status;
}

thk_status fixture_reload(Fixture *fixture, const char *source, thk_error *error) {
    return fixture_reload_with(fixture, source, &(thk_reload_def){0}, error);
}

thk_value fixture_inspect(Fixture *fixture, uint64_t agent) {
    thk_value report;
    assert_int_equal(thk_world_inspect(fixture->world, fixture->workspace, agent, &report, NULL),
                     THK_OK);
    return report;
}

uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state = *state * 6364136223846793005U + 1442695040888963407U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}
