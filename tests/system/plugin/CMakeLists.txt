thicket_add_plugin(probe probe.c)
thicket_add_plugin(careless careless.c)
thicket_add_plugin(broken broken.c)
thicket_add_plugin(stranger stranger.c)

thicket_add_python_tests(plugin)
