#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  long n = atol(argv[1]);
  double *x = malloc(n * sizeof *x);
  for (long left = draws(argc, argv); left != 0; left--) {
    double mean = 0, ss = 0;
    for (long i = 0; i < n; i++)
      mean += x[i] = 5 + 2 * gauss();
    mean /= n;
    for (long i = 0; i < n; i++)
      ss += (x[i] - mean) * (x[i] - mean);
    if (printf("%.17f\n", ss / (n - 1)) < 0) return 0;
  }
}
