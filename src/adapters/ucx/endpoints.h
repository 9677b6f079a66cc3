/* Records UCP's workers and endpoints, from wrappers of the functions that make and end them. */
#ifndef SONDE_ADAPTERS_UCX_ENDPOINTS_H
#define SONDE_ADAPTERS_UCX_ENDPOINTS_H

void sonde_ucx_endpoints_forget(void);

#endif
