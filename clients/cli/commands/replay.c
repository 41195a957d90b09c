#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/commands.h"
#include "commands/replay_difference.h"
#include "support/brain_files.h"
#include "support/files.h"
#include "support/plugins.h"
#include "support/system.h"
#include <replay/archive.h>
#include <replay/bytes.h>

enum { EXIT_DIFFERS = 3 };

/* A recording holds only ticks that its daemon accepted, whatever limit that had. */
enum { MOST_ENTITIES = 1 << 30 };

/* One run through the recording. The struct points into itself, so it must not be moved. */
typedef struct {
    Recording recording;
    TickResources resources;
    Replay replay;
} Replayer;

static void replayer_open(Replayer *replayer, Recording recording, const thk_registry *registry) {
    *replayer = (Replayer){
        recording,
        {registry, MOST_ENTITIES, {.ticks = 1}, .workspace = thk_workspace_create()},
        {.history = &replayer->recording.history, .resources = &replayer->resources},
    };
}

static void replayer_close(Replayer *replayer) {
    replay_free(&replayer->replay);
    tick_resources_free(&replayer->resources);
}

/* The source that the world ends with, which is the one that people go on to edit. */
static thk_value last_source(Recording recording) {
    thk_value source = thk_nil();
    Entry entry;
    thk_error error;
    while (recording.history.next(&recording.history, &entry, &error) == THK_OK &&
           entry.kind != ENTRY_END) {
        if (entry.kind != ENTRY_TICK) source = entry.source;
    }
    return source;
}

/* `edited` may be NULL. */
static bool advance(const char *path, Replay *recorded, Replay *edited, uint64_t tick) {
    thk_error error;
    if (replay_until(recorded, tick, &error))
        return complain("%s: %s%s", path, error.message,
                        error.status == THK_COMPILE ? " (is a --plugin missing?)" : "");
    return !edited || replay_until(edited, tick, &error) == THK_OK ||
           complain("with the edited brain: %s", error.message);
}

static int play(const char *path, Replay *recorded, Replay *edited) {
    if (!advance(path, recorded, edited, 0)) return EXIT_BAD_INPUT;
    const uint64_t first = replay_tick(recorded);
    for (uint64_t tick = first + 1; !recorded->has_ended; tick++) {
        if (!advance(path, recorded, edited, tick)) return EXIT_BAD_INPUT;
        if (edited && !recorded->has_ended &&
            !thk_wire_same_text(recorded->last_tick.result, edited->last_tick.result) &&
            print_difference(tick, &recorded->last_tick.output, &edited->last_tick.output))
            return EXIT_DIFFERS;
    }
    const uint64_t last = replay_tick(recorded);
    if (last == first) printf("the recording has no ticks after tick %" PRIu64 "\n", first);
    else
        printf("ticks %" PRIu64 " to %" PRIu64 ": %s\n", first + 1, last,
               edited ? "the edited brain decides the same" : "every reply is as recorded");
    return EXIT_SUCCESS;
}

static int replay_bytes(const char *path, const char *bytes, size_t size,
                        const thk_registry *registry, thk_brain *edited_brain) {
    Recording recording;
    thk_error error;
    if (recording_open(&recording, bytes, size, &error)) {
        complain("%s: %s", path, error.message);
        return EXIT_BAD_INPUT;
    }
    Replayer recorded, edited;
    replayer_open(&recorded, recording, registry);
    replayer_open(&edited, recording, registry);
    edited.replay.known_source = last_source(recording);
    edited.replay.known_brain = edited_brain;
    edited.replay.is_edited = true;
    int status = play(path, &recorded.replay, edited_brain ? &edited.replay : NULL);
    replayer_close(&edited);
    replayer_close(&recorded);
    return status;
}

/* Returns a file in memory with the rest of `stream`, which it closes; or -1, with errno. */
static int copy_of(int stream) {
    int copy = memfd_create("recording", MFD_CLOEXEC);
    char chunk[BUFSIZ];
    for (ssize_t size; copy >= 0 && (size = read(stream, chunk, sizeof chunk)) != 0;) {
        if (size > 0 && write(copy, chunk, (size_t)size) == size) continue;
        close(copy);
        copy = -1;
    }
    close(stream);
    return copy;
}

/* A pipe cannot be mapped, so it is copied. */
static int open_recording(const char *path) {
    int descriptor = is_standard_input(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    bool is_pipe = descriptor >= 0 && fstat(descriptor, &file) == 0 &&
                   (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
    return is_pipe ? copy_of(descriptor) : descriptor;
}

/* The file is mapped, since a recording may be far larger than the world in it. */
static int replay_file(const char *path, const thk_registry *registry, thk_brain *edited_brain) {
    int descriptor = open_recording(path), status = EXIT_BAD_INPUT;
    path = file_title(path);
    struct stat file;
    char *bytes = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, &file) == 0) {
        if (S_ISREG(file.st_mode) && file.st_size > 0)
            bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        else errno = 0;
    }
    if (bytes == MAP_FAILED) {
        complain("%s: %s", path, errno ? strerror(errno) : "this is not a Thicket recording");
    } else {
        status = replay_bytes(path, bytes, (size_t)file.st_size, registry, edited_brain);
        munmap(bytes, (size_t)file.st_size);
    }
    if (descriptor >= 0) close(descriptor);
    return status;
}

static int run(int argc, char **argv) {
    TextList plugin_paths, brain_paths = {0};
    Option options[] = {
        {"brain", "FILE", "show where this edited brain first decides differently; may be repeated",
         .list = &brain_paths},
        plugin_option(&plugin_paths),
        {0},
    };
    const char *path = parse_options(&replay_command.usage, options, argc, argv).items[0];
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    BrainFiles files = {0};
    int status = EXIT_BAD_INPUT;
    if (brain_paths.count == 0 ||
        (brain_files_read(&files, (char *const *)brain_paths.items, brain_paths.count) &&
         brain_files_compile_with(&files, plugins->registry)))
        status = replay_file(path, plugins->registry, files.brain);
    brain_files_free(&files);
    plugin_set_destroy(plugins);
    return status;
}

const Command replay_command = {
    {"thicket replay", "FILE", "Run a recording again, and confirm each reply.", .min_operands = 1,
     .max_operands = 1},
    run,
};
