#include "baseline.h"

int main(int argc, char **argv) {
  long n = atol(argv[1]);
  double *y = malloc(n * sizeof *y), constant = 0;
  for (long i = 0; i < n; i++)
    constant -= lgamma((y[i] = floor(fabs(40 * sin(i)))) + 1);
  for (long left = draws(argc, argv); left != 0; left--) {
    double rate = draw_gamma(25), fit = constant;
    for (long i = 0; i < n; i++) {
      double mean = rate * (1 + (double)i / n / 10);
      fit += y[i] * log(mean) - mean;
    }
    printf("%.17g\t%.17f\n", exp(fit / n), rate);
  }
}
