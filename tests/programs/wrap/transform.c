#include <fftw3.h>
#include <stdio.h>

int main(void)
{
    static fftw_complex in[64], out[64];
    fftw_plan plan = fftw_plan_dft_1d(64, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < 20; i++) {
        in[i][0] = i;
        fftw_execute(plan);
        printf("%a %a\n", out[3][0], out[3][1]);
    }
    fftw_destroy_plan(plan);
}
