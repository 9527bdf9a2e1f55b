/* What the plain C baselines share. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* xoshiro256+, uniform on (0, 1) */
static uint64_t st[4] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb,
                         0x2545f4914f6cdd1d};
static inline double unif(void) {
  uint64_t out = st[0] + st[3], t = st[1] << 17;
  st[2] ^= st[0];
  st[3] ^= st[1];
  st[1] ^= st[2];
  st[0] ^= st[3];
  st[2] ^= t;
  st[3] = st[3] << 45 | st[3] >> 19;
  return ((double)(out >> 12) + 0.5) * 0x1p-52;
}

/* Polar method, keeping the second value of each pair. */
static inline double gauss(void) {
  static double spare;
  static int have;
  if (have) {
    have = 0;
    return spare;
  }
  double u, v, q;
  do {
    u = 2 * unif() - 1;
    v = 2 * unif() - 1;
    q = u * u + v * v;
  } while (q >= 1);
  double r = sqrt(-2 * log(q) / q);
  spare = v * r;
  have = 1;
  return u * r;
}

/* Cubed-normal rejection, for shape >= 1. */
static inline double draw_gamma(double shape) {
  double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
  for (;;) {
    double x = gauss(), v = 1 + c * x;
    if (v <= 0) continue;
    v = v * v * v;
    double u = unif(), x2 = x * x;
    if (u < 1 - 0.0331 * x2 * x2 || log(u) < 0.5 * x2 + d * (1 - v + log(v))) return d * v;
  }
}

/* Point i of n, folded three times by the logistic map into [0, 1]. */
static inline double scatter(long i, long n) {
  double u = 0.013 + 0.97 * i / n;
  for (int r = 0; r < 3; r++)
    u = 4 * u * (1 - u);
  return u;
}

/* The count given as -nCOUNT, or no end. */
static inline long draws(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (argv[i][0] == '-' && argv[i][1] == 'n') return atol(argv[i] + 2);
  return -1;
}
