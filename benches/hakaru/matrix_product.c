#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  double *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b), sum = 0;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      a[i * n + j] = sin(i + 2 * j);
      b[i * n + j] = cos(3 * i + j);
    }
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double c = 0;
      for (long k = 0; k < n; k++)
        c += a[i * n + k] * b[k * n + j];
      sum += c * c;
    }
  printf("%.17f\n", sum);
}
