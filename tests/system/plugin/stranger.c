/* A shared library that is no plugin. */
__attribute__((visibility("default"))) const int stranger = 1;
