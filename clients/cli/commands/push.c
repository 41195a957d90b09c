#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>
#include <time.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/folders.h"
#include "support/system.h"

enum { LOOK_NS = NS_PER_SECOND / 20, RETRY_NS = NS_PER_SECOND };

/* "ai/guards.brain" and the folder "ai/guards/" both give "guards". The caller frees it. */
static char *brain_name_of(const char *path) {
    char *folder = is_folder(path) ? realpath(path, NULL) : NULL;
    if (folder) path = folder;
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    const char *dot = folder ? NULL : strrchr(base, '.');
    size_t size = dot && dot != base ? (size_t)(dot - base) : strlen(base);
    char *name = memcpy(thk_wire_allocate(size + 1), base, size);
    free(folder);
    return name;
}

static void print_names(const char *what, thk_value names) {
    printf("  %s:", what);
    for (uint32_t i = 0; i < names.count; i++) {
        thk_value name = thk_item(names, i);
        printf(" %.*s", (int)name.count, name.as.text);
    }
    putchar('\n');
}

typedef struct {
    const char *address, *name;
    Operands paths;
    LoadOptions options;
} Push;

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* Begins the line of an entry that is about a node. */
static void print_place(thk_value entry) {
    thk_value file = thk_get(entry, "file"), node = thk_get(entry, "node");
    printf("    %.*s%s%" PRIu64 ": %.*s:", (int)file.count, file.count ? file.as.text : "",
           file.count ? ":" : "line ", thk_get(entry, "line").as.uint, (int)node.count,
           node.as.text);
}

static void print_disturbance(thk_value entry) {
    uint64_t interrupted = thk_get(entry, "interrupted").as.uint,
             forgotten = thk_get(entry, "forgotten").as.uint;
    print_place(entry);
    if (interrupted) printf(" %" PRIu64 " interrupted%s", interrupted, forgotten ? "," : "");
    if (forgotten) printf(" kept memory of %" PRIu64 " forgotten", forgotten);
    putchar('\n');
}

static void print_agents_by_node(const char *heading, thk_value entries) {
    if (entries.count) printf("  %s\n", heading);
    for (uint32_t i = 0; i < entries.count; i++) {
        uint64_t agents = thk_get(thk_item(entries, i), "agents").as.uint;
        print_place(thk_item(entries, i));
        printf(" %" PRIu64 " agent%s\n", agents, plural(agents));
    }
}

static void print_loss(FILE *stream, const char *verb, thk_value loss) {
    uint64_t count = thk_get(loss, "count").as.uint;
    fprintf(stream, "  %s %" PRIu64 " %.*s%s of '%.*s', which %.*s\n", verb, count,
            TEXT(thk_get(loss, "unit")), plural(count), TEXT(thk_get(loss, "name")),
            TEXT(thk_get(loss, "cause")));
}

static void print_refusal(const Push *push, thk_value losses) {
    complain("brain '%s' was not loaded, to keep written values", push->name);
    for (uint32_t i = 0; i < losses.count; i++) {
        thk_value loss = thk_item(losses, i);
        print_loss(stderr, "it would lose", loss);
        fprintf(stderr, "    %.*s, or pass --discard %.*s\n", TEXT(thk_get(loss, "advice")),
                TEXT(thk_get(loss, "name")));
    }
}

static void print_result(const Push *push, thk_value result) {
    uint64_t moved = thk_get(result, "worlds_moved").as.uint,
             interrupted = thk_get(result, "interrupted").as.uint;
    bool is_dry_run = push->options.is_dry_run;
    printf("%s brain '%s'", is_dry_run ? "would load" : "loaded", push->name);
    if (moved)
        printf(", and %s %" PRIu64 " world%s to it", is_dry_run ? "move" : "moved", moved,
               plural(moved));
    putchar('\n');
    print_names("trees", thk_get(result, "trees"));
    print_names("actions", thk_get(result, "actions"));
    if (!moved) return;
    printf("  %s %" PRIu64 " agent%s\n", is_dry_run ? "would interrupt" : "interrupted",
           interrupted, plural(interrupted));
    thk_value disturbed = thk_get(result, "disturbed");
    for (uint32_t i = 0; i < disturbed.count; i++) print_disturbance(thk_item(disturbed, i));
    print_agents_by_node("plans that are checked again, and may be interrupted",
                         thk_get(result, "rechecked"));
    print_agents_by_node("kept memory whose match is doubtful; give the node a 'name:' to decide",
                         thk_get(result, "doubtful"));
    thk_value discarded = thk_get(result, "discarded");
    for (uint32_t i = 0; i < discarded.count; i++)
        print_loss(stdout, is_dry_run ? "would discard" : "discarded", thk_item(discarded, i));
}

static thk_status send_files(const Push *push, const BrainFiles *files) {
    thk_client *client = connect_or_complain(client_def_for(push->address));
    if (!client) return THK_CONNECTION;
    thk_reply reply;
    thk_status status = brain_send(client, push->name, files, push->options, &reply);
    thk_value refused = thk_get(reply.details, "values");
    if (status == THK_COMPILE) {
        complain("brain '%s' was not loaded", push->name);
    } else if (refused.kind == THK_ARRAY) {
        print_refusal(push, refused);
    } else if (succeeded(&reply, "loading the brain")) {
        print_result(push, reply.result);
    }
    thk_client_close(client);
    return status;
}

/* Replaces `files` by what the paths hold now. */
static thk_status push_files(const Push *push, BrainFiles *files) {
    brain_files_free(files);
    thk_status status = brain_files_read(files, push->paths.items, push->paths.count)
                            ? send_files(push, files)
                            : THK_BAD_REQUEST;
    fflush(stdout);
    return status;
}

/* ---- Watching ---- */

/* Returns whether a brain file has been saved, added or removed. `known` has the path and the stamp
 * of each file, and is brought up to date. */
static bool have_sources_changed(Operands paths, thk_buffer *known) {
    Arena arena = {0};
    FileList list = list_files(&arena, paths.items, paths.count, BRAIN_EXTENSION);
    thk_buffer seen = {0};
    for (size_t i = 0; i < list.files.count; i++) {
        FileStamp stamp = file_stamp(list.files.items[i]);
        thk_buffer_append(&seen, list.files.items[i], strlen(list.files.items[i]) + 1);
        thk_buffer_append(&seen, &stamp, sizeof stamp);
    }
    scratch_free(&arena);
    bool has_changed =
        seen.size != known->size || (seen.size && memcmp(seen.data, known->data, seen.size) != 0);
    thk_buffer_free(known);
    *known = seen;
    return has_changed;
}

/* The same for the spreadsheets that the last push has read. */
static bool have_sheets_changed(BrainFiles *files) {
    bool has_changed = false;
    for (size_t i = 0; i < files->sheet_files.count; i++) {
        WatchedFile *file = &files->sheet_files.items[i];
        FileStamp stamp = file_stamp(file->path);
        has_changed |= memcmp(&stamp, &file->stamp, sizeof stamp) != 0;
        file->stamp = stamp;
    }
    return has_changed;
}

static void watch(Push *push, BrainFiles *files) {
    thk_buffer known = {0};
    catch_interrupts();
    for (int64_t due = 0; !interrupted(); nanosleep(&(struct timespec){0, LOOK_NS}, NULL)) {
        if (have_sources_changed(push->paths, &known) || have_sheets_changed(files)) {
            due = 0; /* wait until the files stop changing: the editor may still be writing */
        } else if (now_ns() >= due) {
            thk_status status = push_files(push, files);
            /* The permission is for one edit. A later save must not lose values unasked. */
            if (status == THK_OK && !push->options.is_dry_run) push->options.discard = thk_nil();
            bool may_pass = status == THK_CONNECTION || status == THK_TIMEOUT;
            due = may_pass ? now_ns() + RETRY_NS : INT64_MAX;
        }
    }
    thk_buffer_free(&known);
}

static int run(int argc, char **argv) {
    const char *address, *name = NULL;
    bool watches = false, is_dry_run = false;
    TextList discarded = {0};
    Option options[] = {
        DAEMON_OPTIONS(&address),
        {"name", "NAME",
         "the brain's name (default that of the first folder, or file less its extension)",
         .text = &name},
        {"watch", NULL, "load it again whenever a file changes, until Ctrl-C", .flag = &watches},
        {"discard", "NAME", "let the reload lose this name's written values; may be repeated",
         .list = &discarded},
        {"dry-run", NULL, "only report what the reload would disturb", .flag = &is_dry_run},
        {0},
    };
    Operands paths = parse_options(&push_command.usage, options, argc, argv);
    if (!name && is_standard_input(paths.items[0]))
        usage_error(&push_command.usage, "a brain from standard input needs --name");
    for (size_t i = 0; watches && i < paths.count; i++) {
        if (is_standard_input(paths.items[i]))
            usage_error(&push_command.usage, "--watch cannot watch standard input");
    }
    char *stem = brain_name_of(paths.items[0]);
    thk_value names[MAX_REPEATS];
    for (size_t i = 0; i < discarded.count; i++) names[i] = thk_string(discarded.items[i]);
    Push push = {
        address, name ? name : stem, paths, {thk_array(names, discarded.count), is_dry_run}};
    bool pushed = true;
    BrainFiles files = {0};
    if (watches) watch(&push, &files);
    else pushed = push_files(&push, &files) == THK_OK;
    brain_files_free(&files);
    free(stem);
    return pushed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command push_command = {
    {"thicket push", "FILE...", "Load files and folders into a daemon as one brain.",
     .min_operands = 1, .max_operands = -1},
    run,
};
