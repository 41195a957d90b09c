add_present_subdirectories(
  support
  unit/core unit/plan unit/pddl unit/protocol unit/cli
  system/clients system/daemon system/cli system/games system/import system/plugin system/storage
  system/debugger fuzz
  bench bench/clients bench/plan)
