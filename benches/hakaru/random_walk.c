#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  for (long left = draws(argc, argv); left != 0; left--) {
    double x = 0, sum = 0;
    for (long i = 0; i < n; i++) {
      x = 0.9 * x + gauss();
      sum += x * x;
    }
    printf("%.17f\n", sum / n);
  }
}
