/* What a load run prints at its end. */
#include <inttypes.h>
#include <math.h>

#include "load/load.h"
#include "support/json.h"
#include "support/system.h"
#include "support/terminal.h"

static double per_second(const LoadResult *result, double count) {
    return result->ticks ? count / result->seconds : 0;
}

static thk_value rounded(double number) { return thk_float(round(number * 1000) / 1000); }

static thk_value describe_latency(const LoadResult *result, thk_entry entries[static 3]) {
    entries[0] = thk_pair("p50", rounded(histogram_ms(&result->latency, 0.5)));
    entries[1] = thk_pair("p99", rounded(histogram_ms(&result->latency, 0.99)));
    entries[2] = thk_pair("max", rounded(histogram_ms(&result->latency, 1)));
    return thk_map(entries, 3);
}

/* Prints "2 worlds", and then `after`. */
static void print_count(uint64_t count, const char *singular, const char *plural,
                        const char *after) {
    printf("%" PRIu64 " %s%s", count, noun_for((double)count, singular, plural), after);
}

static void print_pace(const LoadSettings *settings, const LoadResult *result,
                       const char *requests) {
    if (settings->rate) printf("at %g Hz\n", settings->rate);
    else puts("flat out");
    printf("%-11s %" PRIu64 " in %.2f s", requests, result->ticks, result->seconds);
    if (result->unsent_ticks) printf("; fell behind by %" PRIu64, result->unsent_ticks);
    printf("\nthroughput  %.0f %s/s", per_second(result, (double)result->ticks), requests);
}

static void print_latency_and_traffic(const LoadResult *result) {
    printf("\nlatency     p50 %.3f ms, p99 %.3f ms, max %.3f ms\n",
           histogram_ms(&result->latency, 0.5), histogram_ms(&result->latency, 0.99),
           histogram_ms(&result->latency, 1));
    printf("traffic     %.2f MB/s sent, %.2f MB/s received",
           per_second(result, (double)result->request_bytes) / 1e6,
           per_second(result, (double)result->reply_bytes) / 1e6);
}

static double client_busy_share(const LoadResult *result) {
    return fmin(per_second(result, result->working_seconds), 1);
}

static const char *limit_name(const LoadSettings *settings, const LoadResult *result) {
    static const char *const names[] = {
        [LIMIT_RATE] = "rate", [LIMIT_DAEMON] = "daemon", [LIMIT_CLIENT] = "client"};
    return names[load_limit(settings, result)];
}

static void print_limit(const LoadSettings *settings, const LoadResult *result) {
    printf("limit       the %s; the client was busy for %.0f%% of the time\n",
           limit_name(settings, result), 100 * client_busy_share(result));
}

static void print_queries_json(const LoadSettings *settings, const LoadResult *result) {
    thk_entry latency[3];
    thk_entry report[] = {
        thk_pair("connections", thk_uint(settings->connections)),
        thk_pair("pipeline", thk_uint(settings->worlds)),
        thk_pair("rate", thk_float(settings->rate)),
        thk_pair("seconds", rounded(result->seconds)),
        thk_pair("queries", thk_uint(result->ticks)),
        thk_pair("unsent_queries", thk_uint(result->unsent_ticks)),
        thk_pair("queries_per_second", rounded(per_second(result, (double)result->ticks))),
        thk_pair("latency_ms", describe_latency(result, latency)),
        thk_pair("found", thk_uint(result->found)),
        thk_pair("none", thk_uint(result->no_plan)),
        thk_pair("budget", thk_uint(result->out_of_budget)),
        thk_pair("request_bytes", thk_uint(result->request_bytes)),
        thk_pair("reply_bytes", thk_uint(result->reply_bytes)),
        thk_pair("behind_seconds", rounded(result->behind_seconds)),
        thk_pair("client_busy", rounded(client_busy_share(result))),
        thk_pair("limit", thk_string(limit_name(settings, result))),
    };
    json_print(stdout, MAP_OF(report));
    putchar('\n');
}

static void print_queries_text(const LoadSettings *settings, const LoadResult *result) {
    fputs("load        ", stdout);
    print_count(settings->connections, "connection", "connections", " x ");
    print_count(settings->worlds, "query", "queries", " in flight, ");
    print_pace(settings, result, "queries");
    print_latency_and_traffic(result);
    printf("\noutcomes    %" PRIu64 " found, %" PRIu64 " with no plan, %" PRIu64 " out of budget\n",
           result->found, result->no_plan, result->out_of_budget);
    print_limit(settings, result);
}

static void print_json(const LoadSettings *settings, uint64_t agents, const LoadResult *result) {
    double tick_rate = per_second(result, (double)result->ticks);
    thk_entry latency[3];
    thk_entry checksum[] = {
        thk_pair("value", thk_uint(result->checksum)),
        thk_pair("ticks", thk_uint(result->checksum_ticks)),
        thk_pair("right", thk_bool(result->checksums_right)),
    };
    thk_entry report[] = {
        thk_pair("connections", thk_uint(settings->connections)),
        thk_pair("worlds", thk_uint(settings->worlds)),
        thk_pair("agents", thk_uint(agents)),
        thk_pair("rate", thk_float(settings->rate)),
        thk_pair("reply", thk_string(settings->rows ? "rows" : "columns")),
        thk_pair("waiting", thk_bool(settings->waits)),
        thk_pair("seconds", rounded(result->seconds)),
        thk_pair("ticks", thk_uint(result->ticks)),
        thk_pair("unsent_ticks", thk_uint(result->unsent_ticks)),
        thk_pair("ticks_per_second", rounded(tick_rate)),
        thk_pair("agent_ticks_per_second", rounded(tick_rate * (double)agents)),
        thk_pair("latency_ms", describe_latency(result, latency)),
        thk_pair("starts", thk_uint(result->starts)),
        thk_pair("cancels", thk_uint(result->cancels)),
        thk_pair("agent_errors", thk_uint(result->agent_errors)),
        thk_pair("rejected", thk_uint(result->rejected)),
        thk_pair("request_bytes", thk_uint(result->request_bytes)),
        thk_pair("reply_bytes", thk_uint(result->reply_bytes)),
        thk_pair("behind_seconds", rounded(result->behind_seconds)),
        thk_pair("client_busy", rounded(client_busy_share(result))),
        thk_pair("limit", thk_string(limit_name(settings, result))),
        thk_pair("checksum", result->has_checksum ? MAP_OF(checksum) : thk_nil()),
    };
    json_print(stdout, MAP_OF(report));
    putchar('\n');
}

static void print_text(const LoadSettings *settings, uint64_t agents, const LoadResult *result) {
    double tick_rate = per_second(result, (double)result->ticks);
    fputs("load        ", stdout);
    print_count(settings->connections, "connection", "connections", " x ");
    print_count(settings->worlds, "world", "worlds", " x ");
    print_count(agents, "agent", "agents", ", ");
    print_pace(settings, result, "ticks");
    printf(", %.0f agent-ticks/s", tick_rate * (double)agents);
    print_latency_and_traffic(result);
    printf(", as %s%s\n", settings->rows ? "rows" : "columns",
           settings->waits ? ", to waiting clients" : "");
    fputs("commands    ", stdout);
    print_count(result->starts, "start", "starts", ", ");
    print_count(result->cancels, "cancel", "cancels", "\n");
    fputs("problems    ", stdout);
    print_count(result->agent_errors, "agent error", "agent errors", ", ");
    print_count(result->rejected, "rejected value", "rejected values", "\n");
    if (result->has_checksum) {
        printf("checksum    %" PRIu32 " after %" PRIu64 " ticks: %s\n", result->checksum,
               result->checksum_ticks, result->checksums_right ? "right in every world" : "WRONG");
    }
    print_limit(settings, result);
}

void load_report(const LoadSettings *settings, uint64_t agents, const LoadResult *result,
                 bool json) {
    if (settings->query) (json ? print_queries_json : print_queries_text)(settings, result);
    else (json ? print_json : print_text)(settings, agents, result);
}
