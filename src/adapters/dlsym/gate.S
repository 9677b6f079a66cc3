#include "runtime/gate.inc"

/* dlsym's answer depends on its return address, so it is reached by a jump and never by a call. */
RESOLVER sonde_dlsym_target, sonde_dlsym_route
GATE dlsym, sonde_dlsym_gate
