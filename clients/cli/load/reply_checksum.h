/* A checksum of the commands of many ticks that a client in any language can compute: the CRC-32 of
 * zlib, over the msgpack array [cancel, start] of each tick's row reply. */
#ifndef THICKET_LOAD_REPLY_CHECKSUM_H
#define THICKET_LOAD_REPLY_CHECKSUM_H

#include <thicket/data.h>

/* Returns `checksum` with one more tick added. The checksum of no ticks is 0. */
uint32_t reply_checksum_add(uint32_t checksum, const thk_tick_output *output);

#endif
