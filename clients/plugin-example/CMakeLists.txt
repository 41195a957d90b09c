thicket_add_plugin(example example.c)
