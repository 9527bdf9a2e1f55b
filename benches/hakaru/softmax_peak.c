#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]), m = atol(argv[2]);
  double *x = malloc(n * sizeof *x), *e = malloc(n * sizeof *e), sum = 0;
  for (long i = 0; i < n; i++)
    x[i] = 5 * sin(i);
  for (long step = 0; step < m; step++) {
    double scale = 1 + (double)step / m, top = -1000, total = 0;
    for (long i = 0; i < n; i++)
      top = x[i] * scale > top ? x[i] * scale : top;
    for (long i = 0; i < n; i++)
      total += e[i] = exp(x[i] * scale - top);
    for (long i = 0; i < n; i++)
      sum += x[i] * e[i] / total;
  }
  printf("%.17f\n", sum);
}
