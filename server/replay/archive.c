#include <replay/archive.h>

#include <endian.h>
#include <inttypes.h>
#include <thicket/wire/text.h>

#include <replay/bytes.h>

enum { SIGNATURE_BYTES = 8, CHECKSUM_BYTES = 8 };

typedef struct {
    const char *noun;
    const char *signature; /* its first byte is not UTF-8, so the whole travels as `bin` */
    uint64_t version;      /* that is written; every earlier one is read too */
} Format;

static const Format image_format = {"image", "\x89THKIMG\n", 2};
static const Format recording_format = {"recording", "\x89THKREC\n", 2};

static void begin(thk_buffer *out, const Format *format) {
    thk_buffer_append(out, format->signature, SIGNATURE_BYTES);
    thk_pack(out, thk_uint(format->version));
}

static void seal(thk_buffer *out) {
    uint64_t checksum = htole64(thk_hash(out->data, out->size));
    thk_buffer_append(out, &checksum, CHECKSUM_BYTES);
}

static thk_status fail_as_damaged(const Format *format, thk_error *error) {
    return thk_wire_fail(error, THK_BAD_REQUEST, "the %s is damaged or cut short", format->noun);
}

static thk_status unseal(const Format *format, const char *bytes, size_t size, thk_cursor *contents,
                         thk_error *error) {
    if (size < SIGNATURE_BYTES || memcmp(bytes, format->signature, SIGNATURE_BYTES) != 0)
        return thk_wire_fail(error, THK_BAD_REQUEST, "this is not a Thicket %s", format->noun);
    if (size < SIGNATURE_BYTES + CHECKSUM_BYTES) return fail_as_damaged(format, error);
    *contents = (thk_cursor){bytes + SIGNATURE_BYTES, bytes + size - CHECKSUM_BYTES};
    uint64_t checksum, version;
    memcpy(&checksum, contents->end, CHECKSUM_BYTES);
    if (le64toh(checksum) != thk_hash(bytes, size - CHECKSUM_BYTES) ||
        !thk_cursor_next_uint(contents, &version))
        return fail_as_damaged(format, error);
    if (version >= 1 && version <= format->version) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST,
                         "the %s has format %" PRIu64 ", and this version reads 1 to %" PRIu64,
                         format->noun, version, format->version);
}

/* ---- Saved images ---- */

thk_buffer saved_image_pack(const SavedImage *image) {
    thk_buffer out = {0};
    begin(&out, &image_format);
    thk_pack(&out, image->brain);
    thk_pack(&out, image->plugins);
    thk_pack(&out, image->source);
    thk_pack(&out, image->snapshot);
    seal(&out);
    return out;
}

thk_status saved_image_read(thk_value bytes, SavedImage *image, thk_error *error) {
    thk_cursor rest = {0};
    if (unseal(&image_format, bytes.as.text, bytes.count, &rest, error)) return error->status;
    if (thk_cursor_next_text(&rest, &image->brain) &&
        thk_cursor_next_text(&rest, &image->plugins) &&
        thk_cursor_next_text(&rest, &image->source) &&
        thk_cursor_next_text(&rest, &image->snapshot) && rest.at == rest.end)
        return THK_OK;
    return fail_as_damaged(&image_format, error);
}

/* ---- Recordings ---- */

void recording_begin(thk_buffer *out) { begin(out, &recording_format); }

/* A tick that has a revision and a search log, and a reload that has parameters, are stored under
 * these numbers. Format 1 has neither, and stores them under ENTRY_TICK and ENTRY_RELOAD. */
enum { TICK_WITH_SEARCHES = 4, RELOAD_WITH_PARAMETERS = 5 };

void recording_add(thk_buffer *out, const Entry *entry) {
    thk_pack(out, thk_uint(entry->kind == ENTRY_TICK     ? TICK_WITH_SEARCHES
                           : entry->kind == ENTRY_RELOAD ? RELOAD_WITH_PARAMETERS
                                                         : entry->kind));
    if (entry->kind != ENTRY_TICK) thk_pack(out, entry->source);
    thk_pack(out, thk_text(entry->bytes.as.text, entry->bytes.count));
    if (entry->kind != ENTRY_TICK) return;
    thk_pack(out, thk_uint(entry->reply_hash));
    thk_pack(out, thk_uint(entry->revision));
    thk_pack(out, thk_text(entry->searches.as.text, entry->searches.count));
}

void recording_end(thk_buffer *out) { seal(out); }

static thk_status next_entry(History *history, Entry *entry, thk_error *error) {
    thk_cursor *rest = &((Recording *)history)->rest;
    *entry = (Entry){ENTRY_END};
    if (rest->at == rest->end) return THK_OK;
    uint64_t kind = 0;
    bool has_searches = thk_cursor_next_uint(rest, &kind) && kind == TICK_WITH_SEARCHES;
    bool has_bytes = kind != ENTRY_RELOAD;
    if (has_searches) kind = ENTRY_TICK;
    if (kind == RELOAD_WITH_PARAMETERS) kind = ENTRY_RELOAD;
    if (kind < ENTRY_IMAGE || kind > ENTRY_RELOAD ||
        (kind != ENTRY_TICK && !thk_cursor_next_text(rest, &entry->source)) ||
        (has_bytes && !thk_cursor_next_text(rest, &entry->bytes)) ||
        (kind == ENTRY_TICK && !thk_cursor_next_uint(rest, &entry->reply_hash)) ||
        (has_searches && !(thk_cursor_next_uint(rest, &entry->revision) &&
                           thk_cursor_next_text(rest, &entry->searches))))
        return fail_as_damaged(&recording_format, error);
    entry->kind = (EntryKind)kind;
    return THK_OK;
}

thk_status recording_open(Recording *recording, const char *bytes, size_t size, thk_error *error) {
    recording->history.next = next_entry;
    return unseal(&recording_format, bytes, size, &recording->rest, error);
}
