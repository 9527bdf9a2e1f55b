#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  long n = atol(argv[1]), clusters = atol(argv[2]), m = atol(argv[3]);
  long *labels = malloc((n + m) * sizeof *labels), *count = malloc(clusters * sizeof *count);
  double *x = malloc(n * sizeof *x), *total = malloc(clusters * sizeof *total), result = 0;
  for (long i = 0; i < n + m; i++) {
    long k = (long)(scatter(i, n + m) * clusters);
    labels[i] = k < clusters ? k : clusters - 1;
  }
  for (long i = 0; i < n; i++)
    x[i] = 6.0 * i / n - 3;
  for (long step = 0; step < m; step++) {
    const long *z = labels + step;
    for (long k = 0; k < clusters; k++)
      total[k] = count[k] = 0;
    for (long i = 0; i < n; i++) {
      count[z[i]]++;
      total[z[i]] += x[i];
    }
    double point = 6.0 * step / m - 3, num = 0, den = 0;
    for (long k = 0; k < clusters; k++) {
      double d = point - total[k] / (count[k] + 1), p = (count[k] + 1) * exp(-0.5 * d * d);
      num += (k + 1) * p;
      den += p;
    }
    result += num / den;
  }
  printf("%.15f\n", result);
  return 0;
}
