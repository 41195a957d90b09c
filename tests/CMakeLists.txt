add_present_subdirectories(support unit/core unit/protocol system/daemon system/cli bench)
