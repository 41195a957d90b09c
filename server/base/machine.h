/* What the machine, or the container, lets this process use. */
#ifndef THICKETD_MACHINE_H
#define THICKETD_MACHINE_H

#include <stdint.h>

/* The least of the physical memory, the limits of the process's cgroup and of the cgroups above
 * that one, and the process's own limits on address space and data. */
uint64_t machine_memory_bytes(void);

#endif
