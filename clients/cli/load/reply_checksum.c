#include "load/reply_checksum.h"

#include <thicket/wire/codec.h>

#include "support/system.h"

#define CRC_POLYNOMIAL UINT32_C(0xedb88320)

/* The CRC of each byte. */
static const uint32_t *crc_table(void) {
    static uint32_t table[256];
    if (table[1]) return table;
    for (uint32_t byte = 0; byte < COUNT_OF(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? CRC_POLYNOMIAL : 0);
    }
    return table;
}

/* Adds the bytes to the CRC, and empties the buffer. */
static uint32_t consume(uint32_t crc, thk_buffer *bytes) {
    const uint32_t *table = crc_table();
    crc = ~crc;
    for (size_t i = 0; i < bytes->size; i++)
        crc = crc >> 8 ^ table[(uint8_t)(crc ^ bytes->data[i])];
    bytes->size = 0;
    return ~crc;
}

static void pack_start(thk_buffer *out, uint64_t agent, uint64_t ticket, const thk_action *action,
                       const thk_value *arguments) {
    thk_entry head[] = {thk_pair("agent", thk_uint(agent)), thk_pair("ticket", thk_uint(ticket)),
                        thk_pair("action", action->name)};
    thk_pack_map(out, COUNT_OF(head) + 1);
    thk_pack_entries(out, head, COUNT_OF(head));
    thk_pack(out, thk_string("args"));
    thk_pack_map(out, action->parameter_count);
    for (uint32_t i = 0; i < action->parameter_count; i++) {
        thk_pack(out, action->parameters[i]);
        thk_pack(out, arguments[i]);
    }
}

uint32_t reply_checksum_add(uint32_t checksum, const thk_tick_output *output) {
    const thk_cancels *cancels = &output->cancel;
    const thk_starts *starts = &output->start;
    thk_buffer bytes = {0};
    thk_pack_array(&bytes, 2);
    thk_pack_array(&bytes, cancels->count);
    for (size_t i = 0; i < cancels->count; i++) {
        thk_entry row[] = {thk_pair("agent", thk_uint(cancels->agent[i])),
                           thk_pair("ticket", thk_uint(cancels->ticket[i]))};
        thk_pack(&bytes, MAP_OF(row));
        checksum = consume(checksum, &bytes);
    }
    thk_pack_array(&bytes, starts->count);
    for (size_t i = 0, argument = 0; i < starts->count; i++) {
        const thk_action *action = &output->actions[starts->action[i]];
        pack_start(&bytes, starts->agent[i], starts->ticket[i], action,
                   action->parameter_count ? &starts->arguments[argument] : NULL);
        argument += action->parameter_count;
        checksum = consume(checksum, &bytes);
    }
    checksum = consume(checksum, &bytes);
    thk_buffer_free(&bytes);
    return checksum;
}
