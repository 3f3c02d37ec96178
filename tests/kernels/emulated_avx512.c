/* The product's AVX-512 source under another name. emulation/ comes first on the include path. */
#define avx512_kernels emulated_avx512_kernels
#include "kernels/avx512.c" /* NOLINT(bugprone-suspicious-include) */
