#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  for (long left = draws(argc, argv); left != 0; left--) {
    long sum = 0;
    for (long i = 0; i < n; i++) {
      double rate = 2 * draw_gamma(2), mass = exp(-rate), u = unif();
      long k = 0;
      while (u > mass && mass > 0) {
        u -= mass;
        mass *= rate / ++k;
      }
      sum += k;
    }
    printf("%ld\n", sum);
  }
}
