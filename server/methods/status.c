/* hello and stats: what the daemon says about itself. */
#include "methods/methods.h"
#include "monitoring/figures.h"

static thk_status run_hello(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    if (thk_peek_param(call->params, "text_errors").kind != THK_NIL)
        call->peer->wants_text_errors = params->text_errors;
    const Limits *limits = &call->service->config.limits;
    const PluginSet *plugins = call->service->plugins;
#define LIMIT_ENTRY(name, flag, standard, help) thk_pair(#name, thk_uint(limits->name)),
    thk_entry limit_entries[] = {LIMITS(LIMIT_ENTRY)};
#undef LIMIT_ENTRY
    thk_entry result[] = {thk_pair("version", thk_string(THICKET_VERSION)),
                          thk_pair("protocol", thk_uint(THK_PROTOCOL_VERSION)),
                          thk_pair("limits", thk_map(limit_entries, THK_LENGTH(limit_entries))),
                          thk_pair("plugins", thk_array(plugins->names, plugins->count))};
    thk_pack(&call->reply, thk_map(result, THK_LENGTH(result)));
    return THK_OK;
}

const MethodHandler hello_handler = {.start = call_start_on_loop, .run = run_hello};

static thk_status run_stats(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    const Service *service = call->service;
    thk_entry result[MOST_FIGURES + 2];
    size_t count = 0;
    result[count++] =
        thk_pair("uptime", thk_float((double)(uv_hrtime() - service->started_at) / 1e9));
    Figures figures = figures_read(service);
    for (const Figure *figure = figures.items; figure->key; figure++)
        result[count++] = thk_pair(figure->key, thk_uint(figure->value));

    const Durations *ticks = &service->totals.requests[THK_METHOD_WORLD_TICK];
    thk_value bounds[DURATION_BOUND_COUNT], counts[THK_LENGTH(ticks->buckets)];
    for (size_t i = 0; i < THK_LENGTH(bounds); i++) bounds[i] = thk_uint(duration_bound_ns(i));
    for (size_t i = 0; i < THK_LENGTH(counts); i++) counts[i] = thk_uint(ticks->buckets[i]);
    thk_entry latency[] = {thk_pair("bounds_ns", thk_array(bounds, THK_LENGTH(bounds))),
                           thk_pair("counts", thk_array(counts, THK_LENGTH(counts)))};
    result[count++] = thk_pair("tick_latency", thk_map(latency, THK_LENGTH(latency)));
    thk_pack(&call->reply, thk_map(result, count));
    return THK_OK;
}

const MethodHandler stats_handler = {.start = call_start_on_loop, .run = run_stats};
