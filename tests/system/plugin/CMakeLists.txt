thicket_add_plugin(probe probe.c)
thicket_add_plugin(misuse misuse.c)
thicket_add_plugin(broken broken.c)
thicket_add_plugin(not_a_plugin not_a_plugin.c)

thicket_add_python_tests(plugin)
