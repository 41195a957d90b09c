/* Collects, sorts and reads the entries of a tick's search log. search_log.h gives the format. */
#include "library/achieve/search_log.h"

#include <thicket/replay.h>

enum { SEARCH_LOG_FORMAT = 1, MOST_KEPT_LOG_BYTES = 1 << 20 };

typedef struct {
    LogKind kind;
    bool is_placeholder;
    uint64_t agent, achieve_index;
    size_t start, end; /* of its content, in the log's `contents` */
} LogEntry;

typedef struct SearchLog {
    bool is_replaying;
    VECTOR(LogEntry) entries;
    StreamWriter contents;
    StreamWriter finished; /* the log of the last tick that searched */

    /* While replaying. Each cursor is the index of the next entry. */
    IdMap agent_cursors; /* by agent id; holds the index plus 1 */
    size_t queue_cursor;
    Heap heap;
} SearchLog;

static bool is_of_queue(const LogEntry *entry) { return entry->kind >= LOG_QUEUE; }

static SearchLog *workspace_log(Tick *tick) {
    if (!tick->planning->search_log)
        tick->planning->search_log = memory_zeroed(sizeof *tick->planning->search_log);
    return tick->planning->search_log;
}

static void clear_writer(StreamWriter *writer) {
    writer->bytes.count = 0;
    if (writer->bytes.capacity <= MOST_KEPT_LOG_BYTES) return;
    free(writer->bytes.items);
    *writer = (StreamWriter){0};
}

static void clear_entries(SearchLog *log) {
    clear_writer(&log->contents);
    idmap_clear(&log->agent_cursors, &log->heap);
    log->entries.count = log->queue_cursor = 0;
    log->is_replaying = false;
    if (log->entries.capacity * sizeof(LogEntry) <= MOST_KEPT_LOG_BYTES) return;
    free(log->entries.items);
    memset(&log->entries, 0, sizeof log->entries);
}

/* Starts the tick's log on its first use. `tick->planning->work` is 0 when a tick begins. From here
 * on it is 1 plus the work of the think phase. */
static SearchLog *tick_log(Tick *tick) {
    SearchLog *log = workspace_log(tick);
    if (tick->planning->work) return log;
    tick->planning->work = 1;
    clear_writer(&log->finished);
    if (!log->is_replaying) clear_entries(log);
    return log;
}

bool search_log_is_replaying(const Tick *tick) {
    return tick->planning->search_log && tick->planning->search_log->is_replaying;
}

uint64_t search_log_thinking_work(Tick *tick) {
    tick_log(tick);
    return tick->planning->work - 1;
}

void search_log_add_thinking_work(Tick *tick, uint64_t work) {
    tick_log(tick);
    tick->planning->work += work;
}

void search_log_free(SearchLog *log) {
    if (!log) return;
    free(log->entries.items);
    free(log->contents.bytes.items);
    free(log->finished.bytes.items);
    idmap_free(&log->agent_cursors, &log->heap);
    free(log);
}

static void append_bytes(StreamWriter *writer, const void *bytes, size_t size) {
    if (!size) return;
    RESERVE(writer->bytes, size);
    memcpy(&writer->bytes.items[writer->bytes.count], bytes, size);
    writer->bytes.count += size;
}

static int by_node_id(const void *left, const void *right) {
    const Node *const *a = left, *const *b = right;
    return ((*a)->id > (*b)->id) - ((*a)->id < (*b)->id);
}

static uint64_t achieve_index(const Tree *tree, const Node *node) {
    const Node **found = bsearch(&node, tree->planning_nodes.items, tree->planning_nodes.count,
                                 sizeof node, by_node_id);
    return (uint64_t)(found - tree->planning_nodes.items);
}

/* ---- Writing ---- */

StreamWriter *search_log_add(Tick *tick, LogKind kind, const Node *node, unsigned lane,
                             bool is_placeholder) {
    SearchLog *log = tick_log(tick);
    PUSH(log->entries,
         (LogEntry){kind, is_placeholder, tick_agent_id(tick, lane),
                    achieve_index(tick->cursor.block->tree, node), log->contents.bytes.count});
    return &log->contents;
}

size_t search_log_last_queued(Tick *tick) { return tick_log(tick)->entries.count - 1; }

void search_log_repeat(Tick *tick, const Node *node, unsigned lane, size_t earlier) {
    StreamWriter *writer = search_log_add(tick, LOG_REPEAT, node, lane, false);
    write_number(writer, search_log_last_queued(tick) - earlier);
}

void search_log_merge(Tick *tick, Tick *worker) {
    if (!worker->planning->work) return;
    SearchLog *log = tick_log(tick), *other = worker->planning->search_log;
    tick->planning->work += search_log_thinking_work(worker);
    for (size_t i = 0; i < other->entries.count; i++) {
        LogEntry entry = other->entries.items[i];
        entry.start += log->contents.bytes.count;
        PUSH(log->entries, entry);
    }
    append_bytes(&log->contents, other->contents.bytes.items, other->contents.bytes.count);
    clear_entries(other);
}

static void write_entry(SearchLog *log, const LogEntry *entry) {
    StreamWriter *out = &log->finished;
    if (!out->bytes.count) write_number(out, SEARCH_LOG_FORMAT);
    write_number(out, entry->kind);
    write_number(out, entry->agent);
    write_number(out, entry->achieve_index);
    write_number(out, entry->end - entry->start);
    if (entry->end > entry->start)
        append_bytes(out, &log->contents.bytes.items[entry->start], entry->end - entry->start);
}

static void write_think_entries(SearchLog *log, size_t count, Arena *arena) {
    IdRecord *by_agent = TAKE_ARRAY(arena, IdRecord, count);
    for (size_t i = 0; i < count; i++)
        by_agent[i] = (IdRecord){log->entries.items[i].agent, .data = &log->entries.items[i]};
    records_sort(by_agent, count, arena);
    size_t unwritten = 0;
    for (size_t i = 0; i < count; i++) {
        if (by_agent[unwritten].id != by_agent[i].id) unwritten = i;
        if (((const LogEntry *)by_agent[i].data)->is_placeholder) continue;
        for (; unwritten <= i; unwritten++) write_entry(log, by_agent[unwritten].data);
    }
}

static void write_log(SearchLog *log, Arena *arena) {
    LogEntry *entries = log->entries.items;
    size_t count = log->entries.count, think_count = 0;
    for (size_t i = 0; i < count; i++) {
        entries[i].end = i + 1 < count ? entries[i + 1].start : log->contents.bytes.count;
        think_count += !is_of_queue(&entries[i]);
    }
    if (think_count) write_think_entries(log, think_count, arena);
    for (size_t i = think_count; i < count; i++) write_entry(log, &entries[i]);
}

void search_log_end_tick(Tick *tick) {
    if (!tick->planning->work && !search_log_is_replaying(tick)) return;
    SearchLog *log = tick->planning->search_log;
    if (!log->is_replaying) write_log(log, tick->temporaries);
    clear_entries(log);
}

thk_value thk_workspace_search_log(const thk_workspace *workspace) {
    const SearchLog *log = workspace->tick.planning->search_log;
    if (!workspace->tick.planning->work || !log->finished.bytes.count) return thk_string("");
    return thk_text((const char *)log->finished.bytes.items, log->finished.bytes.count);
}

/* ---- Reading ---- */

/* Keeps the entries up to the first one that is damaged. */
static void read_entries(SearchLog *log) {
    Arena arena = {0};
    const uint8_t *bytes = log->contents.bytes.items;
    StreamReader reader = {bytes, bytes + log->contents.bytes.count, .arena = &arena};
    bool is_known_format = read_number(&reader) == SEARCH_LOG_FORMAT;
    while (is_known_format && reader.at < reader.end) {
        LogEntry entry = {(LogKind)read_below(&reader, LOG_REPEAT + 1)};
        entry.agent = read_number(&reader);
        entry.achieve_index = read_number(&reader);
        const uint8_t *end = read_section(&reader);
        if (reader.problem) break;
        entry.start = (size_t)(reader.at - bytes);
        entry.end = (size_t)(end - bytes);
        if (entry.kind == LOG_REPEAT) {
            size_t distance = read_below(&reader, log->entries.count + 1);
            if (!distance) break;
            entry.start = log->entries.items[log->entries.count - distance].start;
            entry.end = log->entries.items[log->entries.count - distance].end;
        }
        reader.at = end;
        PUSH(log->entries, entry);
        if (!is_of_queue(&entry) && !idmap_get(&log->agent_cursors, entry.agent))
            idmap_put(&log->agent_cursors, &log->heap, entry.agent, log->entries.count);
    }
    scratch_free(&arena);
}

void thk_workspace_use_search_log(thk_workspace *workspace, thk_value log) {
    if (log.kind == THK_NIL && !search_log_is_replaying(&workspace->tick)) return;
    SearchLog *copy = workspace_log(&workspace->tick);
    clear_entries(copy);
    copy->is_replaying = log.kind != THK_NIL;
    if (log.kind != THK_TEXT || !log.count) return;
    append_bytes(&copy->contents, log.as.text, log.count);
    read_entries(copy);
}

static StreamReader content_of(const Tick *tick, const LogEntry *entry) {
    const uint8_t *bytes = tick->planning->search_log->contents.bytes.items;
    return (StreamReader){bytes + entry->start, bytes + entry->end, .arena = tick->temporaries};
}

bool search_log_take(Tick *tick, LogKind kind, const Node *node, unsigned lane,
                     StreamReader *content) {
    SearchLog *log = tick_log(tick);
    uint64_t agent = tick_agent_id(tick, lane), cursor = idmap_get(&log->agent_cursors, agent);
    if (!cursor || cursor > log->entries.count) return false;
    const LogEntry *entry = &log->entries.items[cursor - 1];
    if (entry->agent != agent || entry->kind != kind ||
        entry->achieve_index != achieve_index(tick->cursor.block->tree, node))
        return false;
    idmap_put(&log->agent_cursors, &log->heap, agent, cursor + 1);
    *content = content_of(tick, entry);
    return true;
}

const Node *search_log_take_queued(thk_workspace *workspace, unsigned *lane,
                                   StreamReader *content) {
    SearchLog *log = tick_log(&workspace->tick);
    const thk_world *world = workspace->world;
    while (log->queue_cursor < log->entries.count) {
        const LogEntry *entry = &log->entries.items[log->queue_cursor++];
        uint32_t slot = is_of_queue(entry) ? entity_find(&world->entities, entry->agent) : 0;
        Block *block = is_agent(world, slot) ? agent_block(world, slot) : NULL;
        if (!block || entry->achieve_index >= block->tree->planning_nodes.count) continue;
        *lane = address_lane(world->entities.lane_addresses[slot]);
        *content = content_of(tick_enter_block(workspace, block), entry);
        return block->tree->planning_nodes.items[entry->achieve_index];
    }
    return NULL;
}
