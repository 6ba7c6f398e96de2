/* The plain sums that a C or Fortran code would use. */
#include <stddef.h>

double serial_sum(const double* terms, size_t len) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < len; i++) sum += terms[i];
    return sum;
}

double parallel_sum(const double* terms, size_t len, int threads) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) num_threads(threads)
    for (size_t i = 0; i < len; i++) sum += terms[i];
    return sum;
}
