/* Sends the recorded requests of a feature through each interface. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <thicket/wire/methods.h>

#include "common/clients.h"
#include "common/subprocess.h"
#include "feature_run.h"
#include "support/files.h"
#include "support/own_daemon.h"
#include "support/system.h"

static bool send_request(thk_client *client, thk_value request, thk_buffer *image, Timing *timing) {
    char method[32];
    snprintf(method, sizeof method, "%.*s", TEXT(thk_item(request, 0)));
    thk_value params = thk_item(request, 1);
    thk_entry restoring[] = {thk_pair("world", thk_get(params, "world")),
                             thk_pair("image", thk_text(image->data, image->size))};
    if (strcmp(method, "world.restore") == 0) params = MAP_OF(restoring);
    thk_params tick = {0};
    thk_reply reply = {0};
    bool is_tick = strcmp(method, "world.tick") == 0;
    if (is_tick)
        thk_read_params(thk_methods[THK_METHOD_WORLD_TICK].params, method, params, &tick,
                        &reply.error);

    int64_t began = now_ns();
    if (is_tick) thk_client_tick(client, "w", &tick.tick, &reply);
    else thk_client_call(client, method, params, &reply);
    if (thk_item(request, 2).as.boolean) timing->ns += (double)(now_ns() - began);

    timing->starts += reply.tick.start.count + thk_get(reply.result, "steps").count;
    thk_value saved = thk_get(reply.result, "image");
    if (saved.count) memcpy(thk_buffer_refill(image, saved.count), saved.as.text, saved.count);
    return succeeded(&reply, method);
}

static bool send_requests(const FeatureRun *run, const char *address, bool only_untimed,
                          Timing *timing) {
    thk_client *client = connect_or_complain(bench_client_def(address));
    thk_buffer arena = {0}, image = {0};
    bool played = client;
    for (size_t at = 0; played && at < run->requests.size;) {
        thk_scanner scanner = {0};
        thk_frame frame;
        thk_error error;
        thk_scan(&scanner, run->requests.data + at, run->requests.size - at,
                 (thk_frame_limits){UINT32_MAX, UINT32_MAX}, &frame, &error);
        at += frame.size;
        thk_value request = thk_unpack(frame, &arena);
        if (only_untimed && thk_item(request, 2).as.boolean) break;
        played = send_request(client, request, &image, timing);
    }
    thk_buffer_free(&arena);
    thk_buffer_free(&image);
    thk_client_close(client);
    return played;
}

bool time_c_client(const FeatureRun *run, Timing *timing) {
    return send_requests(run, getenv("THICKET_ADDRESS"), false, timing);
}

/* The program prints "NANOSECONDS STARTS". */
static bool play_in_subprocess(const FeatureRun *run, const char *program, Timing *timing) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "%s '%s/requests'", program, run->folder);
    uint64_t numbers[2];
    if (!feature_run_write(run, "requests", run->requests.data, run->requests.size) ||
        !run_for_numbers(command, numbers, COUNT_OF(numbers)))
        return false;
    *timing = (Timing){(double)numbers[0], numbers[1]};
    return true;
}

bool time_python_client(const FeatureRun *run, Timing *timing) {
    return play_in_subprocess(run, PYTHON "features/send_requests.py", timing);
}

bool time_typescript_client(const FeatureRun *run, Timing *timing) {
    return play_in_subprocess(run, NODE "features/send_requests.js", timing);
}

bool time_command(const FeatureRun *run, Timing *timing) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "cd '%s' && exec '%s/thicket' %s >/dev/null", run->folder,
             run->programs, run->command);
    if (!send_requests(run, getenv("THICKET_ADDRESS"), true, &(Timing){0})) return false;
    int64_t began = now_ns();
    bool ran = run_for_numbers(command, NULL, 0);
    timing->ns = (double)(now_ns() - began);
    return ran;
}

static bool wake_world(const char *address) {
    thk_client *client = connect_or_complain(bench_client_def(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_tick(client, "w", &(thk_tick_input){.dt = 0.05}, &reply);
    bool answered = succeeded(&reply, "ticking after a crash");
    thk_client_close(client);
    return answered;
}

bool time_recovery(const FeatureRun *run, Timing *timing) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/data", run->folder);
    OwnDaemon daemon;
    if (!own_daemon_start_storing(&daemon, folder, 0)) return false;
    bool right = send_requests(run, daemon.address, false, timing);
    kill(daemon.pid, SIGKILL);
    waitpid(daemon.pid, NULL, 0);
    fclose(daemon.log);

    int64_t began = now_ns();
    if (!own_daemon_start_storing(&daemon, folder, 0)) return false;
    right = right && wake_world(daemon.address);
    timing->ns = (double)(now_ns() - began);
    right &= own_daemon_stop(&daemon);
    remove_folder(folder);
    return right;
}
