/* Plays a trial's tape through each interface. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <thicket/wire/methods.h>

#include "programs.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/own_daemon.h"
#include "support/system.h"
#include "trial.h"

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
    if (is_tick) thk_read_params(thk_world_tick_params, method, params, &tick, &reply.error);

    int64_t began = now_ns();
    if (is_tick) thk_client_tick(client, "w", &tick.tick, &reply);
    else thk_client_call(client, method, params, &reply);
    if (thk_item(request, 2).as.boolean) timing->ns += (double)(now_ns() - began);

    timing->starts += reply.tick.start.count + thk_get(reply.result, "steps").count;
    thk_value saved = thk_get(reply.result, "image");
    if (saved.count) memcpy(thk_buffer_refill(image, saved.count), saved.as.text, saved.count);
    return succeeded(&reply, method);
}

static bool play_tape(const Trial *trial, const char *address, bool only_untimed, Timing *timing) {
    thk_client *client = connect_or_complain(client_def_for(address));
    thk_buffer arena = {0}, image = {0};
    bool played = client;
    for (size_t at = 0; played && at < trial->tape.size;) {
        thk_scanner scanner = {0};
        thk_frame frame;
        thk_error error;
        thk_scan(&scanner, trial->tape.data + at, trial->tape.size - at,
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

bool play_in_c(const Trial *trial, Timing *timing) {
    return play_tape(trial, getenv("THICKET_ADDRESS"), false, timing);
}

/* The player prints "NANOSECONDS STARTS". */
static bool play_elsewhere(const Trial *trial, const char *player, Timing *timing) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "%s '%s/tape'", player, trial->folder);
    uint64_t numbers[2];
    if (!trial_write(trial, "tape", trial->tape.data, trial->tape.size) ||
        !run_for_numbers(command, numbers, COUNT_OF(numbers)))
        return false;
    *timing = (Timing){(double)numbers[0], numbers[1]};
    return true;
}

bool play_in_python(const Trial *trial, Timing *timing) {
    return play_elsewhere(trial, PYTHON "features/play.py", timing);
}

bool play_in_typescript(const Trial *trial, Timing *timing) {
    return play_elsewhere(trial, NODE "features/play.js", timing);
}

bool play_by_command(const Trial *trial, Timing *timing) {
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "cd '%s' && exec '" PROGRAMS "/thicket' %s >/dev/null",
             trial->folder, trial->command);
    if (!play_tape(trial, getenv("THICKET_ADDRESS"), true, &(Timing){0})) return false;
    int64_t began = now_ns();
    bool ran = run_for_numbers(command, NULL, 0);
    timing->ns = (double)(now_ns() - began);
    return ran;
}

static bool wake_world(const char *address) {
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return false;
    thk_reply reply;
    thk_client_tick(client, "w", &(thk_tick_input){.dt = 0.05}, &reply);
    bool answered = succeeded(&reply, "ticking after a crash");
    thk_client_close(client);
    return answered;
}

bool play_and_recover(const Trial *trial, Timing *timing) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/data", trial->folder);
    OwnDaemon daemon;
    if (!own_daemon_start_storing(&daemon, folder, 0)) return false;
    bool right = play_tape(trial, daemon.address, false, timing);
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
