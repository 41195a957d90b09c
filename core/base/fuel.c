#include "base/fuel.h"

void errors_add(Errors *errors, Lanes lanes, const Site *site, const char *message) {
    FOR_EACH_LANE (lane, lanes & ~errors->lanes) errors->faults[lane] = (Fault){site, message};
    errors->lanes |= lanes;
}

void fuel_run_out(Fuel *fuel, Errors *errors, Arena *arena, unsigned lane, const Site *site) {
    fuel->left[lane] = 0;
    errors_add(
        errors, lane_bit(lane), site,
        scratch_format(arena, "out of fuel: one think may do %d units of work", FUEL_PER_THINK));
}
