/* Records the errors of thinking agents, and adds them to the outbox. */
#include "state/tick.h"

void tick_fail(Tick *tick, Lanes lanes, const Site *site, const char *message) {
    errors_add(&tick->errors, lanes, site, message);
}

void outbox_add_fault(Tick *tick, uint64_t agent, const Site *site, const char *message) {
    Fault *fault = NEW(tick->results, Fault);
    *fault = (Fault){site, scratch_text(tick->results, message, strlen(message))};
    PUSH_ON(tick->buffers, tick->outbox->faults, (IdRecord){agent, .data = fault});
}

void tick_report_errors(Tick *tick, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes)
        outbox_add_fault(tick, tick_agent_id(tick, lane), tick->errors.faults[lane].site,
                         tick->errors.faults[lane].message);
}

void tick_out_of_fuel(Tick *tick, unsigned lane, const Site *site) {
    fuel_run_out(&tick->fuel, &tick->errors, tick->temporaries, lane, site);
}
