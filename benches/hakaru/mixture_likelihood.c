#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]), k = atol(argv[2]), m = atol(argv[3]);
  double *x = malloc(n * sizeof *x), *w = malloc(k * sizeof *w), sum = 0;
  for (long i = 0; i < n; i++)
    x[i] = 4 * sin(i);
  for (long j = 0; j < k; j++)
    w[j] = (j + 1) / (k * (k + 1) / 2.0);
  for (long step = 0; step < m; step++) {
    double sd = 1 + (double)step / m;
    for (long i = 0; i < n; i++) {
      double p = 0;
      for (long j = 0; j < k; j++)
        p += w[j] * exp(-(x[i] - j) * (x[i] - j) / (2 * sd * sd)) / (sd * sqrt(2 * M_PI));
      sum += log(p);
    }
  }
  printf("%.17f\n", sum);
}
