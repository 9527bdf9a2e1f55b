#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  for (long left = draws(argc, argv); left != 0; left--) {
    long hits = 0;
    for (long i = 0; i < n; i++) {
      double x = 2 * unif() - 1, y = 2 * unif() - 1;
      hits += x * x + y * y < 1;
    }
    printf("%.17f\n", 4.0 * hits / n);
  }
}
