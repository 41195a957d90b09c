#include "base/machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <thicket/wire/file.h>
#include <uv.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

/* A limit of 0 is no limit. */
static uint64_t lower(uint64_t bytes, uint64_t limit) {
    return limit > 0 && limit < bytes ? limit : bytes;
}

/* Returns 0 if the file is missing, or holds "max". */
static uint64_t read_limit(const char *cgroup, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, CGROUP_ROOT "%s/%s", cgroup, name);
    thk_buffer text = {0};
    uint64_t limit = thk_file_read(path, 1, &text, &(thk_error){0}) == THK_OK
                         ? strtoull(text.data, NULL, 10)
                         : 0;
    thk_buffer_free(&text);
    return limit;
}

/* libuv 1.44 reads only version 1 of cgroups. For version 2, the line "0::/a/b" names the group. */
static uint64_t lower_to_cgroups(uint64_t bytes) {
    thk_buffer text = {0};
    bool is_read = thk_file_read("/proc/self/cgroup", 1, &text, &(thk_error){0}) == THK_OK;
    char *line = is_read ? strstr(text.data, "0::/") : NULL;
    if (line) {
        char *cgroup = line + strlen("0::");
        for (char *end = cgroup + strcspn(cgroup, "\n"); end; end = strrchr(cgroup, '/')) {
            *end = '\0';
            bytes = lower(bytes, read_limit(cgroup, "memory.max"));
            bytes = lower(bytes, read_limit(cgroup, "memory.high"));
        }
    }
    thk_buffer_free(&text);
    return bytes;
}

uint64_t machine_memory_bytes(void) {
    uint64_t bytes = lower(lower(UINT64_MAX, uv_get_total_memory()), uv_get_constrained_memory());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = lower(bytes, limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0) bytes = lower(bytes, limit.rlim_cur);
    return lower_to_cgroups(bytes);
}
