# Writes OUTPUT, a C file that defines thk_engine_revision() as a hash of the engine's sources.
# Usage: cmake -DROOT=core -DOUTPUT=engine_revision.c -P EngineRevision.cmake
file(GLOB_RECURSE names RELATIVE "${ROOT}" "${ROOT}/*.c" "${ROOT}/*.h" "${ROOT}/CMakeLists.txt")
list(SORT names)
set(listing "")
foreach(name IN LISTS names)
  file(SHA256 "${ROOT}/${name}" hash)
  string(APPEND listing "${name} ${hash}\n")
endforeach()
string(SHA256 hash "${listing}")
string(SUBSTRING "${hash}" 0 15 digits)

# The leading digit keeps the revision above 0 and within a signed 64-bit integer.
file(WRITE "${OUTPUT}" "#include <thicket/replay.h>

uint64_t thk_engine_revision(void) {
#ifdef THICKET_RETUNED
    return UINT64_C(0x2${digits});
#else
    return UINT64_C(0x1${digits});
#endif
}
")
