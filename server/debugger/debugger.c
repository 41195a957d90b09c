#include "debugger/debugger.h"

#include <inttypes.h>
#include <utlist.h>

#include "base/log.h"
#include "debugger/session.h"

enum { MOST_SESSIONS = 4, MOST_ATTEMPTS = 4 };
#define SESSION_LIFE_NS (UINT64_C(90) * 1000 * 1000 * 1000)

struct Debugger {
    Service *service;
    LoopCalls *loop_calls;
    PluginSet *plugins; /* a registry of its own, whose brains can be traced */
    atomic_bool is_interrupted;
    uv_thread_t expiry_thread;
    Session *recording; /* NULL without one */
    json_t *recording_row;

    uv_mutex_t lock; /* guards the sessions, so the debugger uses at most one core */
    uv_cond_t changed;
    Session *sessions; /* the longest unused first */
    bool is_closing;
};

/* ---- Sessions ---- */

static Session *start_session(Debugger *debugger, thk_value name) {
    return session_create(name, debugger->plugins->registry, &debugger->service->config.limits,
                          &debugger->is_interrupted);
}

static void drop_oldest_session(Debugger *debugger) {
    Session *oldest = debugger->sessions;
    DL_DELETE(debugger->sessions, oldest);
    session_destroy(oldest);
}

static void expire_sessions(void *argument) {
    Debugger *debugger = argument;
    uv_mutex_lock(&debugger->lock);
    while (debugger->sessions || !debugger->is_closing) {
        uint64_t unused = debugger->sessions ? uv_hrtime() - debugger->sessions->used_at : 0;
        if (!debugger->sessions) uv_cond_wait(&debugger->changed, &debugger->lock);
        else if (debugger->is_closing || unused >= SESSION_LIFE_NS) drop_oldest_session(debugger);
        else uv_cond_timedwait(&debugger->changed, &debugger->lock, SESSION_LIFE_NS - unused);
    }
    uv_mutex_unlock(&debugger->lock);
}

static bool has_too_many_sessions(const Debugger *debugger, size_t most_bytes) {
    size_t count = 0, bytes = 0;
    for (const Session *session = debugger->sessions; session; session = session->next) {
        count++;
        bytes += session_bytes(session);
    }
    return count > MOST_SESSIONS || bytes > most_bytes;
}

/* Returns the world's session, brought up to date; or NULL, with `error`. */
static Session *find_session(Debugger *debugger, thk_value name, thk_error *error) {
    Session *session = debugger->recording;
    if (session && thk_wire_same_text(name, bytes_of(session->name))) return session;
    DL_FOREACH(debugger->sessions, session) {
        if (thk_wire_same_text(name, bytes_of(session->name))) break;
    }
    if (session) DL_DELETE(debugger->sessions, session);
    else session = start_session(debugger, name);

    const Limits *limits = &debugger->service->config.limits;
    size_t most_bytes = (size_t)limits->debugger_mebibytes * MIB;
    thk_status status = session_follow(session, debugger->service, debugger->loop_calls, error);
    if (status == THK_OK && session_bytes(session) > most_bytes)
        status =
            REFUSE_OVER_LIMIT(error, limits, debugger_mebibytes, "four times the world's memory");
    if (status != THK_OK) {
        session_destroy(session);
        return NULL;
    }
    session->used_at = uv_hrtime();
    if (!debugger->sessions) uv_cond_signal(&debugger->changed);
    DL_APPEND(debugger->sessions, session);
    while (has_too_many_sessions(debugger, most_bytes)) drop_oldest_session(debugger);
    return session;
}

/* ---- Queries ---- */

typedef struct {
    thk_value world, known_brain;
    TracedAgent traced;
    uint64_t tick, to;
} Query;

/* Leaves `number` as it is if the argument is absent. */
static thk_status read_number(Arguments arguments, const char *name, uint64_t *number,
                              thk_error *error) {
    thk_value text = arguments.find(arguments.context, name);
    if (text.kind == THK_NIL) return THK_OK;
    bool is_number = text.count > 0;
    *number = 0;
    for (uint32_t i = 0; is_number && i < text.count; i++) {
        unsigned digit = (unsigned)(text.as.text[i] - '0');
        is_number = digit <= 9 && *number <= (UINT64_MAX - digit) / 10;
        if (is_number) *number = *number * 10 + digit;
    }
    if (is_number) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST, "`%s` must be a whole number of 64 bits, not %s",
                         name, thk_wire_show(text).text);
}

static thk_status read_query(Arguments arguments, Query *query, thk_error *error) {
    *query = (Query){arguments.find(arguments.context, "world"),
                     arguments.find(arguments.context, "brain"),
                     {.is_chosen = arguments.find(arguments.context, "agent").kind != THK_NIL},
                     UINT64_MAX,
                     UINT64_MAX};
    if (query->world.kind == THK_NIL)
        return thk_wire_fail(error, THK_BAD_REQUEST, "`world` is missing");
    if (read_number(arguments, "agent", &query->traced.id, error) ||
        read_number(arguments, "tick", &query->tick, error))
        return error->status;
    return read_number(arguments, "to", &query->to, error);
}

/* A tick that is not stored gives the nearest stored tick, because history is trimmed while the
 * page looks at it. */
static json_t *answer_query(Debugger *debugger, const Query *query, bool is_range,
                            thk_error *error) {
    Session *session = find_session(debugger, query->world, error);
    if (!session) return NULL;
    const HistorySource *world_history = &session->world_history;
    uint64_t tick = query->tick < world_history->first  ? world_history->first
                    : query->tick > world_history->last ? world_history->last
                                                        : query->tick;
    uint64_t to = query->to < world_history->last ? query->to : world_history->last;
    json_t *json =
        is_range ? describe_trace_range(&session->range_player, tick, to, query->traced, error)
                 : describe_frame(&session->frame_player, &session->thought, tick, query->traced,
                                  query->known_brain, error);
    if (!json) return NULL;
    json_object_set_new(json, "first", json_of_count(world_history->first));
    json_object_set_new(json, "last", json_of_count(world_history->last));
    /* A stored world is the same one for as long as it has its id. Other ids last only as long as
     * the daemon. */
    bool is_stored = world_history->store->persistence != NULL;
    uint64_t era =
        (uint64_t)world_history->world_id + (is_stored ? 0 : debugger->service->started_at);
    json_object_set_new(json, "era", json_of_count(era));
    json_object_set_new(json, "kept",
                        json_string(is_stored                     ? "stored"
                                    : world_history->is_recording ? "recording"
                                                                  : "watched"));
    return json;
}

typedef struct {
    const Service *service;
    thk_value part;
    json_t *json;
} Listing;

static void list_on_loop(LoopCall *call) {
    Listing *listing = call->context;
    listing->json = describe_worlds(listing->service, listing->part);
    loop_call_finish(call);
}

static json_t *list_worlds(Debugger *debugger, thk_value part) {
    Listing listing = {debugger->service, part, NULL};
    loop_call_run(debugger->loop_calls, list_on_loop, &listing);
    if (debugger->recording)
        json_array_insert_new(json_object_get(listing.json, "worlds"), 0,
                              json_deep_copy(debugger->recording_row));
    return listing.json;
}

thk_status debugger_answer(Debugger *debugger, const char *topic, Arguments arguments,
                           thk_buffer *json, thk_error *error) {
    if (strcmp(topic, "worlds") == 0) {
        json_write(list_worlds(debugger, arguments.find(arguments.context, "named")), json);
        return THK_OK;
    }
    bool is_range = strcmp(topic, "range") == 0;
    if (!is_range && strcmp(topic, "frame") != 0)
        return thk_wire_fail(error, THK_NOT_FOUND, "there is no such page");
    Query query;
    if (read_query(arguments, &query, error)) return error->status;
    if (is_range && !query.traced.is_chosen)
        return thk_wire_fail(error, THK_BAD_REQUEST, "`agent` is missing");
    uv_mutex_lock(&debugger->lock);
    json_t *answer = NULL;
    for (int attempt = 0; !answer && attempt < MOST_ATTEMPTS; attempt++) {
        answer = answer_query(debugger, &query, is_range, error);
        /* These mean that the history was trimmed while it was read, or that the world is gone. */
        if (!answer && error->status != THK_NOT_FOUND && error->status != THK_LIMIT) break;
    }
    uv_mutex_unlock(&debugger->lock);
    if (!answer) return error->status;
    json_write(answer, json);
    return THK_OK;
}

/* ---- Opening and closing ---- */

static thk_status open_recording(Debugger *debugger, const char *path, thk_error *error) {
    const char *slash = strrchr(path, '/');
    char name[256];
    thk_wire_escape(name, sizeof name, thk_string(slash ? slash + 1 : path));
    Session *session = debugger->recording = start_session(debugger, thk_string(name));
    if (session_read_recording(session, path, error)) return error->status;

    thk_world_stats stats = thk_world_get_stats(session->frame_player.replay.world.state);
    debugger->recording_row = json_pack(
        "{ss so so so sb}", "name", name, "ticks", json_of_count(stats.ticks), "entities",
        json_of_count(stats.entities), "agents", json_of_count(stats.agents), "is_recording", true);
    log_info("opened the recording %s: ticks %" PRIu64 " to %" PRIu64, name,
             session->world_history.first, session->world_history.last);
    return THK_OK;
}

Debugger *debugger_open(Service *service, LoopCalls *loop_calls) {
    const Config *config = &service->config;
    PluginProblem problem;
    PluginSet *plugins = plugin_set_load(config->plugin_paths, config->plugin_count, &problem);
    if (!plugins) {
        log_error("%s", problem.message);
        return NULL;
    }
    thk_registry_allow_tracing(plugins->registry);
    json_set_alloc_funcs(thk_wire_allocate, free);

    Debugger *debugger = thk_wire_allocate(sizeof *debugger);
    debugger->service = service;
    debugger->loop_calls = loop_calls;
    debugger->plugins = plugins;
    if (uv_mutex_init(&debugger->lock) || uv_cond_init(&debugger->changed) ||
        uv_thread_create(&debugger->expiry_thread, expire_sessions, debugger))
        thk_wire_out_of_memory();
    thk_error error;
    if (!config->recording || open_recording(debugger, config->recording, &error) == THK_OK)
        return debugger;
    log_error("cannot open the recording %s: %s", config->recording, error.message);
    debugger_close(debugger);
    return NULL;
}

void debugger_interrupt(Debugger *debugger) { debugger->is_interrupted = true; }

void debugger_close(Debugger *debugger) {
    uv_mutex_lock(&debugger->lock);
    debugger->is_closing = true;
    uv_cond_signal(&debugger->changed);
    uv_mutex_unlock(&debugger->lock);
    uv_thread_join(&debugger->expiry_thread);
    if (debugger->recording) session_destroy(debugger->recording);
    json_decref(debugger->recording_row);
    plugin_set_destroy(debugger->plugins);
    uv_cond_destroy(&debugger->changed);
    uv_mutex_destroy(&debugger->lock);
    free(debugger);
}
