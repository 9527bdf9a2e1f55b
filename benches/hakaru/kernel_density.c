#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  long n = atol(argv[1]);
  double *x = malloc(n * sizeof *x), total = 0;
  for (long i = 0; i < n; i++)
    x[i] = scatter(i, n);
  for (long i = 0; i < n; i++) {
    double near = 0;
    for (long j = 0; j < n; j++) {
      double d = (x[i] - x[j]) * 10;
      near += exp(-0.5 * d * d);
    }
    total += near * 10 / (n * sqrt(2 * acos(-1)));
  }
  printf("%.15f\n", total / n);
  return 0;
}
