/* The input is a connection's bytes. Its ticks go to a real world, and each message is also read as
 * a client reads the daemon's. */
#include <thicket/wire/methods.h>
#include <thicket/wire/rpc.h>
#include <thicket/wire/text.h>
#include <thicket/wire/tick_reply.h>

#include "exercise.h"

enum { PIECE_BYTES = 7 };

static const thk_frame_limits limits = {.bytes = 1 << 16, .values = 1 << 12};
static thk_buffer arena, reply, reply_arena;
static thk_tick_packer packer;
static thk_tick_reader reader;

static thk_daemon_message read_own_reply(void) {
    thk_frame frame;
    thk_daemon_message message;
    thk_frame_limits unlimited = {UINT32_MAX, UINT32_MAX};
    thk_scan_result result =
        thk_scan(&(thk_scanner){0}, reply.data, reply.size, unlimited, &frame, &(thk_error){0});
    require(result == THK_SCAN_COMPLETE && frame.size == reply.size, "a reply is one message");
    require(thk_read_daemon_message(thk_unpack(frame, &reply_arena), &message),
            "a reply is msgpack-RPC");
    return message;
}

static thk_status tick(thk_world *world, const thk_params *params, thk_error *error) {
    thk_tick_output sent, received;
    if (thk_world_tick(world, fuzz_workspace(), &params->tick, &sent, error)) return error->status;
    thk_pack_tick_reply(&packer, &reply, 1, &sent, params->columns);
    require(thk_read_tick_reply(&reader, read_own_reply().result, &(uint64_t){0}, &received),
            "a client can read a tick's reply");
    require(received.start.count == sent.start.count && received.cancel.count == sent.cancel.count,
            "every command arrives");
    return THK_OK;
}

static thk_status serve(thk_world *world, thk_frame frame, thk_error *error) {
    static const struct {
        const char *name;
        const thk_param *params;
    } methods[] = {{"world.tick", thk_world_tick_params},
                   {"agent.inspect", thk_agent_inspect_params},
                   {"world.create", thk_world_create_params},
                   {"plan", thk_plan_params},
                   {"hello", thk_hello_params}};
    thk_request_head head;
    if (thk_read_request_head(frame.data, frame.size, &head, error)) return error->status;
    size_t index = 0;
    while (index < THK_LENGTH(methods) && !thk_is_text(head.method, methods[index].name)) index++;
    if (index == THK_LENGTH(methods)) return THK_OK;

    thk_frame packed = thk_request_params(frame, &head);
    thk_wire_show(thk_peek_param(packed, "world"));
    thk_params params = {0};
    const thk_param *table = methods[index].params;
    if (thk_read_params(table, methods[index].name, thk_unpack(packed, &arena), &params, error))
        return error->status;
    thk_pack_result_head(&reply, head.id);
    if (table == thk_world_tick_params) return tick(world, &params, error);
    if (table != thk_agent_inspect_params) return THK_OK;
    thk_value report;
    if (thk_world_inspect(world, fuzz_workspace(), params.agent, &report, error))
        return error->status;
    thk_pack(&reply, report);
    read_own_reply();
    return THK_OK;
}

static void read_as_client(thk_frame frame) {
    thk_daemon_message message;
    if (!thk_read_daemon_message(thk_unpack(frame, &arena), &message)) return;
    thk_read_error(message.failure, &(thk_error){0});
    thk_tick_output output;
    if (!thk_read_tick_reply(&reader, message.result, &(uint64_t){0}, &output)) return;
    reply.size = 0;
    thk_pack_tick_reply(&packer, &reply, 1, &output, false);
}

/* Scans the bytes once as a whole and once in pieces. Both scans must give the same result. */
static bool next_message(const char *bytes, size_t size, thk_frame *frame) {
    thk_error error;
    thk_scanner scanner = {0};
    thk_frame pieced = {0};
    thk_scan_result result = THK_SCAN_PARTIAL;
    for (size_t arrived = 0; result == THK_SCAN_PARTIAL && arrived < size;) {
        arrived = size - arrived > PIECE_BYTES ? arrived + PIECE_BYTES : size;
        result = thk_scan(&scanner, bytes, arrived, limits, &pieced, &error);
    }
    require(result == thk_scan(&(thk_scanner){0}, bytes, size, limits, frame, &error),
            "pieces scan as the whole does");
    if (result == THK_SCAN_COMPLETE) require(pieced.size == frame->size, "a message has one end");
    else thk_read_request_head(bytes, size, &(thk_request_head){0}, &error);
    return result == THK_SCAN_COMPLETE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    thk_brain *brain = sample_brain(FORMS_BRAIN);
    thk_world_def def = fuzz_world_def();
    thk_world *world = thk_world_create(brain, &def);
    thk_frame frame;
    for (size_t at = 0; at < size && next_message((const char *)data + at, size - at, &frame);
         at += frame.size) {
        thk_error error;
        reply.size = 0;
        if (serve(world, frame, &error) != THK_OK) {
            reply.size = 0;
            thk_pack_error(&reply, 1, &error, thk_nil());
            read_own_reply();
        }
        read_as_client(frame);
    }
    require_restorable(world, brain);
    thk_world_destroy(world);
    return 0;
}
