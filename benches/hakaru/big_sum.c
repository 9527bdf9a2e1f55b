#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  long n = atol(argv[1]);
  double h = 3.0 / n, sum = 0;
  for (long i = 0; i < n; i++) {
    double x = (i + 0.5) * h;
    sum += 1 / (1 + x * x);
  }
  printf("%.15f\n", sum);
  return 0;
}
