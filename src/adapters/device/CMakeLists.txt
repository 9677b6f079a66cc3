sonde_adapter(device busy.c launches.c names.c places.c work.c)
