// Summaries do without libm, so that a sampler that needs none still links with -lm out of place.
#define BR_LOG_TWO 0.6931471805599453

// For an exponent of at most 1023. Below the normal doubles it gives 0.
static inline double br_two_to(int64_t exponent) {
  return exponent < -1022 ? 0 : br_from_bits_word((uint64_t)(exponent + 1023) << 52);
}

// Of a normal double, the whole part of its logarithm to base 2.
static inline int br_binary_exponent(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return (int)(bits >> 52 & 2047) - 1023;
}

static inline double br_bare_exp2(double power) {
  if (!(power > -1022)) return 0;
  int64_t whole = (int64_t)(power + 1024.5) - 1024;
  double r = (power - whole) * BR_LOG_TWO, r2 = r * r, r4 = r2 * r2;
  double low = (1 + r) + r2 * (1 / 2. + r * (1 / 6.));
  double middle = (1 / 24. + r * (1 / 120.)) + r2 * (1 / 720. + r * (1 / 5040.));
  double high = (1 / 40320. + r * (1 / 362880.)) + r2 * (1 / 3628800. + r * (1 / 39916800.));
  return (low + r4 * (middle + r4 * (high + r4 * (1 / 479001600.)))) * br_two_to(whole);
}

BR_OUTLINE double br_bare_log(double x) {
  if (!(x > 0 && x < BR_INFINITY)) return x == 0 ? -BR_INFINITY : x;
  int raised = x < 1 ? 64 : -64;
  x *= br_two_to(raised);
  int exponent = br_binary_exponent(x * 1.4142135623730951);
  double near_one = x * br_two_to(-exponent), s = (near_one - 1) / (near_one + 1), series = 0;
  static const double inverses[] = {2,       2 / 3.,  2 / 5.,  2 / 7.,  2 / 9., 2 / 11.,
                                    2 / 13., 2 / 15., 2 / 17., 2 / 19., 2 / 21.};
  for (int term = 10; term >= 0; term--)
    series = inverses[term] + series * (s * s);
  return (exponent - raised) * BR_LOG_TWO + s * series;
}

BR_SELDOM double br_bare_sqrt(double x) {
  if (!(x > 0 && x < BR_INFINITY)) return x < 0 ? 0 : x;
  double guess = br_bare_exp2(br_bare_log(x) / (2 * BR_LOG_TWO));
  return (guess + x / guess) / 2;
}
