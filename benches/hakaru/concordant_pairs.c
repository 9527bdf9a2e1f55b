#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]), count = 0;
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (long i = 0; i < n; i++) {
    x[i] = sin(i);
    y[i] = sin(i) + cos(3 * i);
  }
  for (long i = 0; i < n; i++)
    for (long j = i + 1; j < n; j++)
      count += (x[i] - x[j]) * (y[i] - y[j]) > 0;
  printf("%ld\n", count);
}
