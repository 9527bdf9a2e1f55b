#include "baseline.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  long centre = atol(argv[1]);
  for (long left = draws(argc, argv); left != 0; left--) {
    double m = 2 * centre * unif();
    if (printf("%.17f\n", m + 2 * gauss()) < 0) return 0;
  }
}
