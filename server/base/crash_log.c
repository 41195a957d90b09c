#include "base/crash_log.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <thicket/replay.h>
#include <thicket/wire/file.h>
#include <thicket/wire/hash.h>
#include <thicket/wire/text.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 128 * KIB, MOST_FRAMES = 64, HANDLER_SECONDS = 5 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/* The file is a row of these. Only the same build reads them, so their layout may change. */
typedef struct {
    uint64_t build;
    int64_t world;
    uint64_t position;
    char plugin[64]; /* empty if no plugin's code was running */
} Crash;

/* A signal handler can reach only globals. */
static struct {
    const PluginSet *plugins;
    uint64_t build;
    char path[PATH_MAX]; /* empty without a data folder */
    thk_buffer earlier;  /* of Crash */
    bool has_match;
    atomic_bool is_recording;
    struct sigaction previous[THK_LENGTH(fatal_signals)];
} crashes;

static _Thread_local const CrashSuspect *suspect_of_thread;
static _Thread_local void *signal_stack;

/* ---- At a crash ---- */

static void *library_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* The name of the innermost plugin on the stack, or empty text. */
static thk_value find_running_plugin(void) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    for (int frame = 0; frame < count; frame++) {
        for (size_t i = 0; i < crashes.plugins->count; i++) {
            if (library_of(frames[frame]) == library_of(crashes.plugins->descriptions[i]))
                return crashes.plugins->names[i];
        }
    }
    return thk_string("");
}

/* The process is damaged, so any step here may crash or hang. The steps go from the safest and
 * most important to the least, and an alarm ends a hang. */
static void record_crash(const char *cause) {
    const CrashSuspect *suspect = suspect_of_thread;
    if (!suspect) return;
    suspect_of_thread = NULL;
    /* Several threads of one tick may crash at once. The first records that, and ends the process.
     */
    if (atomic_exchange(&crashes.is_recording, true)) {
        sleep(HANDLER_SECONDS);
        return;
    }
    alarm(HANDLER_SECONDS);
    Crash crash = {crashes.build, suspect->id, suspect->position};
    int file = open(crashes.path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    off_t end = lseek(file, 0, SEEK_END) / (off_t)sizeof crash * (off_t)sizeof crash;
    bool is_noted = pwrite(file, &crash, sizeof crash, end) == sizeof crash;
    thk_wire_escape(crash.plugin, sizeof crash.plugin, find_running_plugin());
    is_noted = is_noted && pwrite(file, &crash, sizeof crash, end) == sizeof crash;
    if (file >= 0) close(file);
    log_error("crashing (%s) while running world %s, %s%s%s", cause,
              thk_wire_show(suspect->name).text,
              crash.plugin[0] ? "in the plugin " : "outside any plugin", crash.plugin,
              is_noted ? "; a second crash at this tick sets the world aside" : "");
}

static void restore_handlers(void) {
    for (size_t i = 0; i < THK_LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &crashes.previous[i], NULL);
}

static void on_fatal_signal(int number) {
    record_crash(strsignal(number));
    restore_handlers();
    raise(number);
}

static void on_exit_call(void) { record_crash("a call of exit"); }

/* ---- Setting up ---- */

static uint64_t identify_build(const Config *config) {
    uint64_t build = thk_engine_revision();
    for (size_t i = 0; i < config->plugin_count; i++) {
        enum { MOST_MEBIBYTES = 1024 };
        thk_buffer library = {0};
        thk_file_read(config->plugin_paths[i], MOST_MEBIBYTES, &library, &(thk_error){0});
        build += thk_hash(library.data, library.size);
        thk_buffer_free(&library);
    }
    return build;
}

void crash_log_open(const Config *config, const PluginSet *plugins) {
    crashes.plugins = plugins;
    crashes.build = identify_build(config);
    if (config->data_dir) {
        snprintf(crashes.path, sizeof crashes.path, "%s/thicket.crashes", config->data_dir);
        thk_file_read(crashes.path, 1, &crashes.earlier, &(thk_error){0});
    }
    backtrace(&(void *){NULL}, 1); /* its first call loads a library, which a handler must not */
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < THK_LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &crashes.previous[i]);
    atexit(on_exit_call);
}

void crash_log_forget_unmatched(void) {
    if (!crashes.has_match) unlink(crashes.path);
}

void crash_log_close(void) {
    restore_handlers();
    thk_buffer_free(&crashes.earlier);
}

void crash_log_enter_thread(void) {
    stack_t stack;
    /* A sanitizer has given the thread such a stack already. */
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
    signal_stack = thk_wire_allocate(SIGNAL_STACK_BYTES);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

void crash_log_leave_thread(void) {
    if (!signal_stack) return;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(signal_stack);
    signal_stack = NULL;
}

void crash_log_set_suspect(const CrashSuspect *suspect) { suspect_of_thread = suspect; }

const CrashSuspect *crash_log_suspect(void) { return suspect_of_thread; }

bool crash_log_find(const CrashSuspect *suspect, thk_error *cause) {
    const Crash *earlier = (const Crash *)crashes.earlier.data;
    size_t count = 0;
    for (size_t i = 0; i < crashes.earlier.size / sizeof *earlier; i++) {
        const Crash *crash = &earlier[i];
        if (crash->build != crashes.build || crash->world != suspect->id ||
            crash->position != suspect->position)
            continue;
        crashes.has_match = true;
        if (++count < 2) continue;
        thk_wire_fail(cause, THK_STORAGE,
                      "it crashed the daemon twice, %s%.63s; fix the cause and start again, "
                      "reload its brain, or drop it",
                      crash->plugin[0] ? "in the plugin " : "outside any plugin", crash->plugin);
        return true;
    }
    return false;
}
