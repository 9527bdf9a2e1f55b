#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  long k = atol(argv[1]), m = atol(argv[2]);
  double *cum = malloc(k * sizeof *cum);
  for (long left = draws(argc, argv); left != 0; left--) {
    double total = 0;
    for (long j = 0; j < k; j++)
      cum[j] = total += draw_gamma(1 + j / 4.0);
    double a = draw_gamma(2), b = draw_gamma(3);
    long sum = 0;
    for (long i = 0; i < m; i++) {
      double u = unif() * total;
      long j = 0;
      while (j < k - 1 && cum[j] < u)
        j++;
      sum += j;
    }
    if (printf("%.17f\n", a / (a + b) * sum / m) < 0) return 0;
  }
}
