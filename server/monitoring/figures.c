#include "monitoring/figures.h"

#include "base/log.h"

typedef struct {
    uint64_t entities, agents, sleeping_agents, open_tickets, bytes, resend_bytes, set_aside,
        needing_resync;
} WorldSums;

static WorldSums sum_worlds(const Service *service) {
    WorldSums sums = {0};
    for (const World *world = service->catalog.worlds; world; world = world->hh.next) {
        sums.entities += world->head.stats.entities;
        sums.agents += world->head.stats.agents;
        sums.sleeping_agents += world->published.sleeping_agents;
        sums.open_tickets += world->head.stats.open_tickets;
        sums.bytes += world->published.bytes;
        sums.resend_bytes += world->published.resend_bytes;
        sums.set_aside += world->published.health.condition == WORLD_SET_ASIDE;
        sums.needing_resync += world->published.health.condition == WORLD_NEEDS_RESYNC;
    }
    return sums;
}

Figures figures_read(const Service *service) {
    const Totals *totals = &service->totals;
    const TickTotals *ticks = &totals->of_ticks;
    const Searches *searches = &service->searches;
    Store *store = service->store;
    WorldSums worlds = sum_worlds(service);
    uint64_t errors = 0;
    for (size_t status = THK_OK + 1; status < STATUS_COUNT; status++)
        errors += totals->outcomes[status];
    return (Figures){{
        {"threads", "threads", "Requests that can run at once.", service->config.threads},
        {"connections", "connections", "Open connections.", service->connection_count},
        {"brains", "brains", "Loaded brains.", HASH_COUNT(service->catalog.brains)},
        {"worlds", "worlds", "Worlds.", service->catalog.world_count},
        {"worlds_in_memory", "worlds_in_memory", "Worlds in memory.", service->resident_count},
        {"worlds_set_aside", "worlds_set_aside", "Worlds that could not be rebuilt.",
         worlds.set_aside},
        {"worlds_needing_resync", "worlds_needing_resync", "Worlds that take only a resync.",
         worlds.needing_resync},
        {"entities", "entities", "Entities of all worlds.", worlds.entities},
        {"agents", "agents", "Entities that have a tree.", worlds.agents},
        {"sleeping_agents", "sleeping_agents", "Agents that ticks skip for now.",
         worlds.sleeping_agents},
        {"open_tickets", "open_tickets", "Actions that games are running.", worlds.open_tickets},
        {"world_bytes", "worlds_memory_bytes", "Memory that the worlds hold.", worlds.bytes},
        {"resend_bytes", "resend_bytes", "Replies that are kept for resends.", worlds.resend_bytes},
        {"memory_bytes", "memory_bytes", "What counts towards memory_mebibytes.",
         service->memory_used},
        {"requests", NULL, NULL, totals->outcomes[THK_OK] + errors},
        {"errors", NULL, NULL, errors},
        {"bytes_in", "received_bytes_total", "Bytes read from clients.", totals->bytes_in},
        {"bytes_out", "sent_bytes_total", "Bytes of replies.", totals->bytes_out},
        {"ticks", "ticks_total", "Ticks run.", totals->ticks.count},
        {"resends", "resends_total", "Ticks answered from a stored reply.", totals->resends},
        {"agent_ticks", "agent_ticks_total", "Agents, summed over ticks.", totals->agent_ticks},
        {"starts", "starts_total", "Actions and events that agents started.", ticks->starts},
        {"cancels", "cancels_total", "Actions that agents cancelled.", ticks->cancels},
        {"amends", "amends_total", "Changes to the arguments of running actions.", ticks->amends},
        {"rejected", "rejected_total", "Values of games that were left out.", ticks->rejected},
        {"agent_errors", "agent_errors_total", "Errors that trees gave.", ticks->agent_errors},
        {"commits", NULL, NULL, totals->commits.count},
        {"syncs", "syncs_total", "Syncs that made commits durable.", store->syncs},
        {"failed_syncs", "failed_syncs_total", "Times that syncs began to fail.",
         store->failed_syncs},
        {"undurable_bytes", "undurable_bytes", "What is committed and not synced yet.",
         store->unsynced_bytes},
        {"repairs", "repairs_total", "Repairs of a damaged database.", store->repairs},
        {"images", "images_total", "Images of worlds that were stored.", totals->images},
        {"storage_errors", "storage_errors_total", "Writes that failed.", totals->storage_errors},
        {"storage_failing", "storage_failing", "1 if the last write or sync failed.",
         service_is_storage_failing(service)},
        {"storage_bytes", "storage_bytes", "Size of the database, with its log.",
         store->persistence ? store->persistence->file_bytes(store) : 0},
        {"plans", "plans_total", "Plan queries that got a result.", totals->plans},
        {"query_work", "query_planning_work_total", "Units of work of those queries.",
         totals->query_work},
        {"agent_work", "agent_planning_work_total", "Units of work that agents spent on plans.",
         ticks->agent_work},
        {"searches", "searches", "Long searches under way.", searches->permits},
        {"waiting_searches", "waiting_searches", "Long searches that wait for a permit.",
         searches->count - searches->permits},
        {"apply_ns", "apply_seconds_total", "Time spent applying updates.", ticks->apply_ns},
        {"think_ns", "think_seconds_total", "Time spent thinking.", ticks->think_ns},
        {"dropped_log_lines", "dropped_log_lines_total",
         "Lines that the log's reader had no room for.", log_dropped_lines()},
    }};
}
