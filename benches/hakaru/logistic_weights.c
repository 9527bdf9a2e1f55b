#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  double *x = malloc(n * sizeof *x);
  char *y = malloc(n);
  for (long i = 0; i < n; i++) {
    x[i] = 3 * sin(i);
    y[i] = cos(7 * i) < x[i];
  }
  for (long left = draws(argc, argv); left != 0; left--) {
    double a = gauss(), b = 1 + gauss(), fit = 0;
    for (long i = 0; i < n; i++) {
      double p = 1 / (1 + exp(-(a + b * x[i])));
      fit += log(y[i] ? p : 1 - p);
    }
    printf("%.17f\t%.17f\n", exp(fit / n), b);
  }
}
