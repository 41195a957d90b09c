/* hello and stats: what the daemon says about itself. */
#include "call.h"

static thk_status run_hello(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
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

const Method hello_method = {.name = "hello", .params = thk_hello_params, .run = run_hello};

static thk_status run_stats(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    const Service *service = call->service;
    const Totals *totals = &service->totals;
    size_t entities = 0, agents = 0, world_bytes = 0, resend_bytes = 0, set_aside = 0;
    for (const World *world = service->worlds; world; world = world->hh.next) {
        entities += world->mark.stats.entities;
        agents += world->mark.stats.agents;
        world_bytes += world->bytes;
        set_aside += world->listed_problem != NULL;
        resend_bytes += world->resend_bytes;
    }
    thk_entry result[] = {
        thk_pair("uptime", thk_float((double)(uv_hrtime() - service->started_at) / 1e9)),
        thk_pair("threads", thk_uint(service->config.threads)),
        thk_pair("connections", thk_uint(service->connection_count)),
        thk_pair("brains", thk_uint(HASH_COUNT(service->brains))),
        thk_pair("worlds", thk_uint(HASH_COUNT(service->worlds))),
        thk_pair("worlds_in_memory", thk_uint(service->resident_count)),
        thk_pair("worlds_set_aside", thk_uint(set_aside)),
        thk_pair("entities", thk_uint(entities)),
        thk_pair("agents", thk_uint(agents)),
        thk_pair("world_bytes", thk_uint(world_bytes)),
        thk_pair("resend_bytes", thk_uint(resend_bytes)),
        thk_pair("requests", thk_uint(totals->requests)),
        thk_pair("errors", thk_uint(totals->errors)),
        thk_pair("bytes_in", thk_uint(totals->bytes_in)),
        thk_pair("bytes_out", thk_uint(totals->bytes_out)),
        thk_pair("ticks", thk_uint(totals->ticks)),
        thk_pair("resends", thk_uint(totals->resends)),
        thk_pair("agent_ticks", thk_uint(totals->agent_ticks)),
        thk_pair("commits", thk_uint(totals->commits)),
        thk_pair("images", thk_uint(totals->images)),
        thk_pair("storage_errors", thk_uint(totals->storage_errors)),
        thk_pair("plans", thk_uint(totals->plans)),
        thk_pair("searches", thk_uint(service->searches.places)),
        thk_pair("waiting_searches", thk_uint(service->searches.count - service->searches.places)),
        thk_pair("apply_ns", thk_uint(totals->apply_ns)),
        thk_pair("think_ns", thk_uint(totals->think_ns)),
    };
    thk_pack(&call->reply, thk_map(result, THK_LENGTH(result)));
    return THK_OK;
}

const Method stats_method = {
    .name = "stats", .params = thk_no_params, .turn = AFTER_EARLIER, .run = run_stats};
