#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "support/connect.h"
#include "support/files.h"
#include "support/system.h"
#include <replay/archive.h>
#include <replay/bytes.h>

/* A world that keeps ticking may drop its oldest history while that history is being read. */
enum { MOST_TRIES = 10 };

static bool fetch(thk_client *client, const char *world, uint64_t from, thk_buffer *recording) {
    thk_value page = thk_nil();
    for (int tries = 0;;) {
        if (page.kind == THK_NIL) {
            tries++;
            recording->size = 0;
            recording_begin(recording);
        }
        thk_entry params[] = {thk_pair("world", thk_string(world)),
                              thk_pair("from", thk_uint(from)), thk_pair("page", page)};
        thk_reply reply;
        thk_status status = thk_client_call(client, "world.history", MAP_OF(params), &reply);
        page = thk_nil();
        if (status == THK_NOT_FOUND && tries < MOST_TRIES) continue;
        if (!succeeded(&reply, "reading the history")) return false;
        thk_value entries = thk_get(reply.result, "entries");
        if (entries.kind != THK_TEXT) return complain("the daemon's history has no entries");
        thk_buffer_append(recording, entries.as.text, entries.count);
        page = thk_get(reply.result, "next");
        if (page.kind == THK_NIL) break;
    }
    recording_end(recording);
    return true;
}

static void print_contents(const char *path, thk_buffer bytes) {
    size_t counts[ENTRY_RELOAD + 1] = {0};
    Recording recording;
    Entry entry = {.kind = ENTRY_IMAGE};
    thk_error error;
    thk_status status = recording_open(&recording, bytes.data, bytes.size, &error);
    for (; status == THK_OK && entry.kind != ENTRY_END; counts[entry.kind]++)
        status = recording.history.next(&recording.history, &entry, &error);
    fprintf(stderr, "wrote %s: %zu bytes; ticks: %zu, reloads: %zu\n", path, bytes.size,
            counts[ENTRY_TICK], counts[ENTRY_RELOAD]);
}

static int run(int argc, char **argv) {
    const char *address;
    uint64_t from = 0;
    Option options[] = {
        DAEMON_OPTIONS(&address),
        {"from", "TICK", "leave out what isn't needed for the ticks after this one", .count = &from,
         .max = 1e15},
        {0},
    };
    Operands operands = parse_options(&record_command.usage, options, argc, argv);
    const char *world = operands.items[0], *path = operands.items[1];
    thk_client *client = connect_or_complain(client_def_for(address));
    thk_buffer recording = {0};
    bool is_written = client && fetch(client, world, from, &recording) &&
                      write_file(path, recording.data, recording.size);
    if (is_written) print_contents(path, recording);
    thk_buffer_free(&recording);
    thk_client_close(client);
    return is_written ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command record_command = {
    {"thicket record", "WORLD FILE", "Write a world's stored history to a file.", .min_operands = 2,
     .max_operands = 2},
    run,
};
