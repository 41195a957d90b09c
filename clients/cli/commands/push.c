#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/system.h"

enum { LOOK_NS = NS_PER_SECOND / 20, RETRY_NS = NS_PER_SECOND };

/* "ai/guards.brain" gives "guards". The caller frees it. */
static char *stem_of(const char *path) {
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    size_t size = dot && dot != base ? (size_t)(dot - base) : strlen(base);
    return memcpy(thk_wire_allocate(size + 1), base, size);
}

static void print_names(const char *what, thk_value names) {
    printf("  %s:", what);
    for (uint32_t i = 0; i < names.count; i++) {
        thk_value name = thk_item(names, i);
        printf(" %.*s", (int)name.count, name.as.text);
    }
    putchar('\n');
}

static thk_status send_files(const char *address, const char *name, const BrainFiles *files) {
    thk_client *client = connect_or_complain(client_def_for(address));
    if (!client) return THK_CONNECTION;
    thk_reply reply;
    thk_status status = brain_send(client, name, files->sources, files->count, &reply);
    if (status == THK_COMPILE) complain("brain '%s' was not loaded", name);
    else if (succeeded(&reply, "loading the brain")) {
        uint64_t moved = thk_get(reply.result, "worlds_moved").as.uint;
        printf("loaded brain '%s'", name);
        if (moved) printf(", and moved %" PRIu64 " world%s to it", moved, moved == 1 ? "" : "s");
        putchar('\n');
        print_names("trees", thk_get(reply.result, "trees"));
        print_names("actions", thk_get(reply.result, "actions"));
    }
    thk_client_close(client);
    return status;
}

static thk_status push(const char *address, const char *name, Operands paths) {
    BrainFiles files;
    thk_status status = brain_files_read(&files, paths.items, paths.count)
                            ? send_files(address, name, &files)
                            : THK_BAD_REQUEST;
    brain_files_free(&files);
    fflush(stdout);
    return status;
}

/* ---- Watching. It asks about the paths, not about open files, so it follows an editor that saves
 * by renaming, and a link that is turned to another file. ---- */

typedef struct {
    uint64_t inode, size, seconds, nanoseconds;
} FileStamp;

/* Returns whether any differs from what `stamps` had. A missing file's is all zero. */
static bool take_stamps(Operands paths, FileStamp *stamps) {
    bool has_changed = false;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat file;
        FileStamp stamp = {0};
        if (stat(paths.items[i], &file) == 0)
            stamp = (FileStamp){file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_ctim.tv_sec,
                                (uint64_t)file.st_ctim.tv_nsec};
        has_changed |= memcmp(&stamp, &stamps[i], sizeof stamp) != 0;
        stamps[i] = stamp;
    }
    return has_changed;
}

static void watch(const char *address, const char *name, Operands paths) {
    FileStamp *stamps = thk_wire_allocate_array(paths.count, sizeof *stamps);
    catch_interrupts();
    for (int64_t due = 0; !interrupted(); nanosleep(&(struct timespec){0, LOOK_NS}, NULL)) {
        if (take_stamps(paths, stamps)) {
            due = 0; /* wait until the files stop changing: the editor may still be writing */
        } else if (now_ns() >= due) {
            thk_status status = push(address, name, paths);
            bool may_pass = status == THK_CONNECTION || status == THK_TIMEOUT;
            due = may_pass ? now_ns() + RETRY_NS : INT64_MAX;
        }
    }
    free(stamps);
}

static int run(int argc, char **argv) {
    const char *address, *name = NULL;
    bool watches = false;
    Option options[] = {
        DAEMON_OPTIONS(&address),
        {"name", "NAME", "the brain's name (default the first file's, less its extension)",
         .text = &name},
        {"watch", NULL, "load it again whenever a file changes, until Ctrl-C", .flag = &watches},
        {0},
    };
    Operands paths = parse_options(&push_command.usage, options, argc, argv);
    if (!name && is_standard_input(paths.items[0]))
        usage_error(&push_command.usage, "a brain from standard input needs --name");
    for (size_t i = 0; watches && i < paths.count; i++) {
        if (is_standard_input(paths.items[i]))
            usage_error(&push_command.usage, "--watch cannot watch standard input");
    }
    char *stem = stem_of(paths.items[0]);
    bool pushed = true;
    if (watches) watch(address, name ? name : stem, paths);
    else pushed = push(address, name ? name : stem, paths) == THK_OK;
    free(stem);
    return pushed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command push_command = {
    {"thicket push", "FILE...", "Load the files into a daemon as one brain.", .min_operands = 1,
     .max_operands = -1},
    run,
};
