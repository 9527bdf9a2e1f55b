#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  double *x = malloc(n * sizeof *x);
  for (long i = 0; i < n; i++)
    x[i] = sin(i) * sin(i);
  for (long left = draws(argc, argv); left != 0; left--) {
    double sum = 0;
    for (long i = 0; i < n; i++)
      sum += x[(long)(unif() * n)];
    printf("%.17f\n", sum / n);
  }
}
