/* The lines of `sonde doctor` for the features that preload a library of their own. */
#ifndef SONDE_CLI_DOCTOR_COMPANIONS_H
#define SONDE_CLI_DOCTOR_COMPANIONS_H

void sonde_doctor_companions(void);

#endif
