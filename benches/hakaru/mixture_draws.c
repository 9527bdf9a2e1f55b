#include "baseline.h"

int main(int argc, char **argv) {
  long k = atol(argv[1]), n = atol(argv[2]);
  double *cum = malloc(k * sizeof *cum), *mu = malloc(k * sizeof *mu), total = 0;
  for (long j = 0; j < k; j++)
    cum[j] = total += 1 + j / 2.0;
  for (long left = draws(argc, argv); left != 0; left--) {
    double sum = 0;
    for (long j = 0; j < k; j++)
      mu[j] = j + gauss();
    for (long i = 0; i < n; i++) {
      double u = unif() * total;
      long z = 0;
      while (z < k - 1 && cum[z] < u)
        z++;
      sum += mu[z] + 0.5 * gauss();
    }
    printf("%.17f\n", sum / n);
  }
}
