/* One large world on two threads, beside the same world on one. */
#include <inttypes.h>
#include <stdatomic.h>

#include "base/task_pool.h"
#include "benchmarks.h"
#include "common/comparison.h"
#include "large_tree/large_tree_script.h"
#include "space/crowd.h"

enum { AGENTS = 100000, TICKS = 50, THREADS = 2 };

/* Lends the threads of the daemon's pool, and measures the processor time around them. */
typedef struct {
    thk_workers pool;
    thk_task *task;
    void *argument;
    int64_t started_at;
    int64_t caller_ns;         /* of the calling thread, from each start to its finish */
    _Atomic int64_t others_ns; /* of the other threads */
} TimedWorkers;

static void run_timed(void *argument) {
    TimedWorkers *timed = argument;
    int64_t began = thread_time_ns();
    timed->task(timed->argument);
    timed->others_ns += thread_time_ns() - began;
}

static void *start_timed(void *context, thk_task *task, void *argument, uint32_t threads) {
    TimedWorkers *timed = context;
    timed->task = task;
    timed->argument = argument;
    void *started = timed->pool.start(timed->pool.context, run_timed, timed, threads);
    timed->started_at = thread_time_ns();
    return started;
}

static void finish_timed(void *context, void *started) {
    TimedWorkers *timed = context;
    timed->caller_ns += thread_time_ns() - timed->started_at;
    timed->pool.finish(timed->pool.context, started);
}

/* All are per agent and tick. */
typedef struct {
    Samples alone, together;              /* elapsed time */
    Samples alone_work, serial, parallel; /* processor time */
} Measurements;

static bool measure_round(const Simulation *simulation, TaskPool *pool, Measurements *all) {
    const double agent_ticks = (double)simulation->agents * simulation->ticks;
    TimedWorkers timed = {task_pool_workers(pool, THREADS)};
    EngineRun alone, together;
    if (!run_engine_with_workers(simulation, &(thk_workers){0}, &alone) ||
        !run_engine_with_workers(
            simulation, &(thk_workers){THREADS, 0, start_timed, finish_timed, &timed}, &together))
        return false;
    samples_add(&all->alone, alone.think_ns / agent_ticks);
    samples_add(&all->together, together.think_ns / agent_ticks);
    samples_add(&all->alone_work, alone.think_processor_ns / agent_ticks);
    samples_add(&all->serial,
                (together.think_processor_ns - (double)timed.caller_ns) / agent_ticks);
    samples_add(&all->parallel, (double)(timed.caller_ns + timed.others_ns) / agent_ticks);
    return true;
}

static void report_all(const Measurements *all) {
    static const char *const unit = PER_AGENT_TICK;
    double alone = samples_median(&all->alone), together = samples_median(&all->together);
    double alone_work = samples_median(&all->alone_work), serial = samples_median(&all->serial),
           parallel = samples_median(&all->parallel);
    report((Figure){"thinking, one thread", alone, .unit = unit});
    report((Figure){"thinking, two threads", together, .unit = unit});
    report((Figure){"speed-up", alone / together, "x", .target = 1.7, .is_least = true});
    report((Figure){"processor time, one thread", alone_work, .unit = unit});
    report((Figure){"processor time, two: serial part", serial, .unit = unit});
    report((Figure){"processor time, two: shared part", parallel, .unit = unit});
    report((Figure){"speed-up, from processor time", alone_work / (serial + parallel / THREADS),
                    .unit = "x"});
}

static bool measure(const Settings *settings, const char *title, Simulation simulation) {
    report_heading("%s, %" PRIu32 " agents", title, simulation.agents);
    simulation.callbacks->floor(&simulation);
    TaskPool *pool = task_pool_create(THREADS - 1, NULL);
    Measurements all = {0};
    bool right = true;
    for (uint64_t run = 0; right && run < settings->runs; run++)
        right = measure_round(&simulation, pool, &all);
    task_pool_destroy(pool);
    if (right) report_all(&all);
    return right;
}

bool bench_cores(const Settings *settings) {
    static const CrowdRules weakest = {WEAKEST, .clustered = false};
    uint32_t agents = settings->brief ? AGENTS / BRIEF_DIVISOR : AGENTS;
    return measure(settings, "the large tree",
                   script_simulation(&large_tree_script, 1, agents, TICKS)) &&
           measure(settings, "space", crowd_simulation(&weakest, agents, TICKS));
}
