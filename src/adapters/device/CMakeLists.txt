sonde_adapter(device adapter.c busy.c launches.c names.c places.c spaces.c work.c)
