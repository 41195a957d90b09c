#include <replay/bytes.h>

bool is_packed_map(thk_value bytes, thk_frame *frame) {
    thk_cursor cursor = cursor_over(bytes);
    thk_value head;
    thk_scanner scanner = {0};
    thk_error error;
    return thk_cursor_next(&cursor, &head) && head.kind == THK_MAP &&
           thk_scan(&scanner, bytes.as.text, bytes.count,
                    (thk_frame_limits){bytes.count, bytes.count}, frame,
                    &error) == THK_SCAN_COMPLETE &&
           frame->size == bytes.count;
}
