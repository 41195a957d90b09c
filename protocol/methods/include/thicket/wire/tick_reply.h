/* The result of world.tick, as rows or as columns. */
#ifndef THICKET_WIRE_TICK_REPLY_H
#define THICKET_WIRE_TICK_REPLY_H

#include <thicket/wire/codec.h>

/* Memory that is reused from one reply to the next. A zeroed struct is ready for use. */
typedef struct {
    thk_buffer new_indexes, used, actions, row_parts;
} thk_tick_packer;

void thk_pack_tick_reply(thk_tick_packer *packer, thk_buffer *out, uint64_t seq,
                         const thk_tick_output *output, bool columns);
void thk_tick_packer_free(thk_tick_packer *packer);

typedef struct {
    thk_buffer agents, tickets, actions, arguments;
} thk_starts_buffers;

/* The memory that the latest output points into. A zeroed struct is ready for use. */
typedef struct {
    thk_starts_buffers start, amend;
    thk_buffer cancel_agents, cancel_tickets, actions, parameters, errors, rejected;
} thk_tick_reader;

/* Reads either form into the same output, whose actions are those that start or are amended, in
 * order of first use. It points into `result` and `reader`. False if `result` is no reply to a
 * tick. */
bool thk_read_tick_reply(thk_tick_reader *reader, thk_value result, uint64_t *seq,
                         thk_tick_output *output);
void thk_tick_reader_free(thk_tick_reader *reader);

#endif
