/* A shared library that is no plugin. */
__attribute__((visibility("default"))) const int not_a_plugin = 1;
