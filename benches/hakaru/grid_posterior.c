#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  long n = atol(argv[1]), g = atol(argv[2]);
  double *x = malloc(n * sizeof *x), *loglike = malloc(g * sizeof *loglike), top = -INFINITY;
  for (long i = 0; i < n; i++)
    x[i] = 4 * scatter(i, n) - 2;
  for (long k = 0; k < g; k++) {
    double shift = ((double)k / g - 0.5) / 10, sum = 0;
    for (long i = 0; i < n; i++) {
      double a = x[i] - shift + 1.5, b = x[i] - shift - 1.5;
      sum += log(0.5 * exp(-0.5 * a * a) + 0.5 * exp(-0.5 * b * b));
    }
    loglike[k] = sum;
    if (sum > top) top = sum;
  }
  double num = 0, den = 0;
  for (long k = 0; k < g; k++) {
    double p = exp(loglike[k] - top);
    num += (k + 1) * p;
    den += p;
  }
  printf("%.15f\n", num / den);
  return 0;
}
