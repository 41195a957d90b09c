#include "support/own_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system.h"

#define PROGRAM "thicketd"

enum { MAX_ARGUMENTS = 64 };

static const char *chosen_folder; /* NULL unless own_daemon_use_folder was called */

void own_daemon_use_folder(const char *folder) { chosen_folder = folder; }

static _Noreturn void exec_in_chosen_folder(char **arguments) {
    char path[PATH_MAX + sizeof PROGRAM];
    snprintf(path, sizeof path, "%s/" PROGRAM, chosen_folder);
    execv(path, arguments);
    complain("cannot run %s: %s", path, strerror(errno));
    _exit(EXIT_BAD_INPUT);
}

static void exec_beside_this_program(char **arguments) {
    char path[PATH_MAX + sizeof PROGRAM] = "";
    if (readlink("/proc/self/exe", path, PATH_MAX - 1) <= 0) return;
    char *slash = strrchr(path, '/');
    if (!slash) return;
    memcpy(slash + 1, PROGRAM, sizeof PROGRAM);
    execv(path, arguments);
}

static _Noreturn void become_daemon(pid_t parent, int output, int log, const char *const *flags) {
    /* It ends even if the parent is killed, and Ctrl-C reaches only the parent. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_BAD_INPUT);
    setpgid(0, 0);
    dup2(output, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);

    char *arguments[MAX_ARGUMENTS] = {PROGRAM, "--listen=127.0.0.1:0", "--http=off"};
    size_t count = 0;
    while (arguments[count]) count++;
    for (; *flags; flags++) {
        if (count + 1 == MAX_ARGUMENTS) abort();
        arguments[count++] = (char *)*flags;
    }
    if (chosen_folder) exec_in_chosen_folder(arguments);
    exec_beside_this_program(arguments);
    execvp(PROGRAM, arguments);
    complain("cannot run " PROGRAM " from beside this program or from PATH: %s", strerror(errno));
    _exit(EXIT_BAD_INPUT);
}

/* Closes `input`. */
static bool read_address(OwnDaemon *daemon, int input) {
    FILE *stream = fdopen(input, "r");
    if (!stream) {
        close(input);
        return false;
    }
    bool found = fscanf(stream, "listening on %63s", daemon->address) == 1;
    fclose(stream);
    return found;
}

bool own_daemon_start_with(OwnDaemon *daemon, const char *const *flags) {
    int output[2];
    *daemon = (OwnDaemon){.log = tmpfile()};
    if (!daemon->log || pipe2(output, O_CLOEXEC) != 0) {
        complain("cannot open a file for " PROGRAM "'s output: %s", strerror(errno));
        if (daemon->log) fclose(daemon->log);
        return false;
    }
    pid_t parent = getpid();
    daemon->pid = fork();
    if (daemon->pid == 0) become_daemon(parent, output[1], fileno(daemon->log), flags);
    if (daemon->pid < 0) complain("cannot create a process: %s", strerror(errno));
    close(output[1]);
    if (read_address(daemon, output[0])) return true;
    own_daemon_stop(daemon);
    return complain(PROGRAM " did not start");
}

bool own_daemon_start(OwnDaemon *daemon, unsigned threads) {
    char count[32];
    snprintf(count, sizeof count, "--threads=%u", threads);
    return own_daemon_start_with(daemon, FLAGS("--in-memory", threads ? count : NULL));
}

bool own_daemon_start_storing(OwnDaemon *daemon, const char *folder, unsigned history_bytes) {
    char data[PATH_MAX + sizeof "--data="], limit[48];
    snprintf(data, sizeof data, "--data=%s", folder);
    snprintf(limit, sizeof limit, "--max-history-bytes=%u", history_bytes);
    return own_daemon_start_with(daemon, FLAGS(data, history_bytes ? limit : NULL));
}

bool own_daemon_start_debugging(OwnDaemon *daemon, const char *folder) {
    char data[PATH_MAX + sizeof "--data="], log[4096] = "";
    snprintf(data, sizeof data, "--data=%s", folder);
    if (!own_daemon_start_with(daemon, FLAGS(data, "--http=127.0.0.1:0"))) return false;
    /* It has logged the address by the time that it is ready. */
    const char *url =
        pread(fileno(daemon->log), log, sizeof log - 1, 0) > 0 ? strstr(log, "http://") : NULL;
    if (url && sscanf(url, "%79s", daemon->url) == 1) return true;
    own_daemon_stop(daemon);
    return complain(PROGRAM " did not say where its debugger is");
}

bool own_daemon_end(OwnDaemon *daemon, int signal_number) {
    int status = 0;
    if (daemon->pid > 0) {
        kill(daemon->pid, signal_number);
        while (waitpid(daemon->pid, &status, 0) < 0 && errno == EINTR) continue;
        daemon->pid = 0;
    }
    if (status != 0) {
        rewind(daemon->log);
        for (int byte; (byte = fgetc(daemon->log)) != EOF;) fputc(byte, stderr);
    }
    if (WIFSIGNALED(status)) complain(PROGRAM " ended: %s", strsignal(WTERMSIG(status)));
    else if (status != 0) complain(PROGRAM " ended with status %d", WEXITSTATUS(status));
    return status == 0;
}

bool own_daemon_stop(OwnDaemon *daemon) {
    bool is_clean = own_daemon_end(daemon, SIGTERM);
    fclose(daemon->log);
    return is_clean;
}
