/* Sends an image to the daemon, in as many parts as the daemon's limit on a message needs. */
#include <stdlib.h>
#include <thicket/client.h>
#include <thicket/wire/buffer.h>
#include <thicket/wire/text.h>

enum {
    MAX_PART_BYTES = 16 << 20,
    ENVELOPE_BYTES = 128, /* a request without its image and names is smaller than this */
    MAX_ATTEMPTS = 10
};

typedef struct {
    char *world, *brain;
    thk_buffer image;
    size_t part_bytes;
} Upload;

static thk_status choose_part_size(thk_client *client, Upload *upload, thk_reply *reply) {
    if (thk_client_call(client, "hello", thk_nil(), reply)) return reply->error.status;
    uint64_t limit = MAX_PART_BYTES;
    thk_to_uint(thk_get(thk_get(reply->result, "limits"), "message_bytes"), &limit);
    if (limit > MAX_PART_BYTES) limit = MAX_PART_BYTES;
    size_t overhead =
        ENVELOPE_BYTES + strlen(upload->world) + (upload->brain ? strlen(upload->brain) : 0);
    upload->part_bytes = limit > overhead ? limit - overhead : 1;
    return THK_OK;
}

/* Returns false if the daemon has forgotten the earlier parts, because the connection was lost. */
static bool send_parts(thk_client *client, const Upload *upload, thk_reply *reply) {
    for (size_t offset = 0;; offset += upload->part_bytes) {
        size_t left = upload->image.size - offset;
        bool has_more = left > upload->part_bytes;
        const char *part = left > 0 ? upload->image.data + offset : "";
        thk_entry params[] = {
            thk_pair("world", thk_string(upload->world)),
            thk_pair("image", thk_text(part, has_more ? upload->part_bytes : left)),
            thk_pair("brain", upload->brain ? thk_string(upload->brain) : thk_nil()),
            thk_pair("offset", thk_uint(offset)), thk_pair("more", thk_bool(has_more))};
        thk_status status =
            thk_client_call(client, "world.restore", thk_map(params, THK_LENGTH(params)), reply);
        if (status == THK_BAD_REQUEST && reply->resent && offset > 0) return false;
        if (status != THK_OK || !has_more) return true;
    }
}

static void upload_image(thk_client *client, const Upload *upload, thk_reply *reply) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (!send_parts(client, upload, reply)) continue;
        reply->resent |= attempt > 0;
        return;
    }
    *reply = (thk_reply){.resent = true};
    thk_wire_fail(&reply->error, THK_CONNECTION,
                  "the connection was lost %d times while the image was being sent", MAX_ATTEMPTS);
}

thk_status thk_client_restore_world(thk_client *client, const char *world, const char *brain,
                                    const void *image, size_t size, thk_reply *reply) {
    /* The arguments may point into the client's last reply, which the first call overwrites. */
    Upload upload = {.world = thk_wire_copy_text(world), .brain = thk_wire_copy_text(brain)};
    thk_buffer_append(&upload.image, image, size);
    if (choose_part_size(client, &upload, reply) == THK_OK) upload_image(client, &upload, reply);
    thk_buffer_free(&upload.image);
    free(upload.brain);
    free(upload.world);
    return reply->error.status;
}
