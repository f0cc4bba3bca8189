/* Checks the NEON kernels. It is compiled for 64-bit ARM, and run under an emulator. */
#include "array/kernel_check.h"

int main(void) {
    const cv_kernels *neon = cv_neon_kernels();
    return neon && cv_best_kernels() == neon && kernels_are_right(neon) ? 0 : 1;
}
