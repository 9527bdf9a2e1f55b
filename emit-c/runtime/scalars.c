BRAIDC_API __attribute__((noreturn, cold)) void br_overflow(const char *position, int64_t a,
                                                            char op, int64_t b) {
  br_fail(position, "integer overflow in %lld %c %lld", (long long)a, op, (long long)b);
}

static inline int64_t br_checked_add_int(int64_t a, int64_t b, const char *position) {
  int64_t result;
  if (__builtin_add_overflow(a, b, &result)) br_overflow(position, a, '+', b);
  return result;
}

static inline int64_t br_checked_sub_int(int64_t a, int64_t b, const char *position) {
  int64_t result;
  if (__builtin_sub_overflow(a, b, &result)) br_overflow(position, a, '-', b);
  return result;
}

static inline int64_t br_checked_mul_int(int64_t a, int64_t b, const char *position) {
  int64_t result;
  if (__builtin_mul_overflow(a, b, &result)) br_overflow(position, a, '*', b);
  return result;
}

static inline int64_t br_select_int(bool condition, int64_t a, int64_t b) {
  return condition ? a : b;
}

static inline int64_t br_min_int(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t br_max_int(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t br_abs_int(int64_t a) {
  return a < 0 ? -a : a;
}

static inline int64_t br_bit_length_int(int64_t a) {
  return a > 0 ? 64 - __builtin_clzll(a) : 0;
}

static inline double br_min_real(double a, double b) {
  return a < b ? a : b;
}

static inline double br_max_real(double a, double b) {
  return a > b ? a : b;
}

static inline double br_from_bits_word(uint64_t bits) {
  double value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// A mantissa that rounds up carries into the exponent by itself.
static inline int64_t br_bits_of_half(double x) {
  int64_t sign = __builtin_signbit(x) ? 0x8000 : 0;
  double size = __builtin_fabs(x);
  if (!(size < 65520)) return sign | (x == x ? 0x7c00 : 0x7e00);
  int exponent = size < 0x1p-14 ? -14 : __builtin_ilogb(size);
  return sign |
         (((exponent + 14) << 10) + (int)__builtin_rint(__builtin_ldexp(size, 10 - exponent)));
}

static inline float br_half_of_bits(int64_t bits) {
  int exponent = bits >> 10 & 31, mantissa = bits & 1023;
  double size = exponent == 31 ? (mantissa ? BR_NAN : BR_INFINITY)
                : exponent     ? (1024 + mantissa) * 0x1p-25 * (1 << exponent)
                               : mantissa * 0x1p-24;
  return (float)(bits & 0x8000 ? -size : size);
}
