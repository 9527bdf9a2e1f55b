#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  long n = atol(argv[1]);
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (long i = 0; i < n; i++) {
    x[i] = 4.0 * i / n - 2;
    y[i] = 0.5 + 0.8 * x[i] + (scatter(i, n) - 0.5);
  }
  for (long left = draws(argc, argv); left != 0; left--) {
    double a = gauss(), b = gauss(), ss = 0;
    for (long i = 0; i < n; i++) {
      double r = y[i] - a - b * x[i];
      ss += r * r;
    }
    if (printf("%.17f\t%.17f\n", exp(-ss / n), b) < 0) return 0;
  }
}
