#include "common/earlier_build.h"

bool earlier_daemon_start(const Settings *settings, OwnDaemon *daemon) {
    own_daemon_use_folder(settings->earlier);
    bool has_started = own_daemon_start(daemon, 0);
    own_daemon_use_folder(settings->programs);
    return has_started;
}
