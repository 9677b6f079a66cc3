sonde_adapter(dlsym adapter.c gate.S)
