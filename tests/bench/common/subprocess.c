#include "common/subprocess.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/system.h"

bool run_for_numbers(const char *command, uint64_t *numbers, size_t count) {
    FILE *output = popen(command, "re");
    if (!output) return complain("cannot run %s", command);
    char line[128], *at = line;
    bool has_line = fgets(line, sizeof line, output);
    if (pclose(output) != 0 || (count && !has_line)) return complain("%s failed", command);
    for (size_t i = 0; i < count; i++) numbers[i] = strtoull(at, &at, 10);
    return true;
}
