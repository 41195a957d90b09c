add_present_subdirectories(
  support
  unit/core unit/plan unit/pddl unit/protocol unit/cli
  system/daemon system/cli system/games system/plugin system/storage
  fuzz
  bench bench/plan)
