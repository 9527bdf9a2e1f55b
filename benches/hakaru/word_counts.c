#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]), topics = atol(argv[2]), words = atol(argv[3]), m = atol(argv[4]);
  long *z = malloc((n + m) * sizeof *z), *w = malloc(n * sizeof *w);
  double sum = 0;
  for (long i = 0; i < n + m; i++)
    z[i] = fabs(sin(i)) * 0.999 * topics;
  for (long i = 0; i < n; i++)
    w[i] = fabs(cos(3 * i)) * 0.999 * words;
  for (long step = 0; step < m; step++) {
    long *counts = calloc(topics * words, sizeof *counts);
    for (long i = 0; i < n; i++)
      counts[z[i + step] * words + w[i]]++;
    for (long cell = 0; cell < topics * words; cell++)
      sum += lgamma(0.5 + counts[cell]);
    free(counts);
  }
  printf("%.17f\n", sum);
}
