sonde_adapter(overflow adapter.c)
