// Plain lgamma writes the sign to a global, which threads would share.
static inline double math_ext_log_gamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

static inline double math_ext_log_combination(int64_t n, int64_t k) {
  return math_ext_log_gamma(n + 1) - math_ext_log_gamma(k + 1) - math_ext_log_gamma(n - k + 1);
}
