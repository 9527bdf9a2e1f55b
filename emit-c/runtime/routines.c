#define br_count_ones(a) ((int64_t)__builtin_popcountll(a))

static inline int64_t br_leading_zeros(uint64_t a) {
  return a ? __builtin_clzll(a) : 64;
}

static inline int64_t br_wrapping_power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) result *= base;
  return result;
}

static inline int64_t br_unsigned_quotient(uint64_t a, uint64_t b) {
  return b ? a / b : 0;
}

static inline int64_t br_unsigned_high_product(uint64_t a, uint64_t b) {
  return __extension__(unsigned __int128) a * b >> 64;
}

#define br_unsigned_to_real(a) ((double)(uint64_t)(a))

static inline int64_t br_wrapped_whole(double x) {
  if (__builtin_fabs(x) < 0x1p63) return (int64_t)x;
  uint64_t size = x - x == 0 ? (uint64_t)__builtin_fmod(__builtin_fabs(x), 0x1p64) : 0;
  return x < 0 ? -size : size;
}

static inline int64_t br_bits_of_real(double x) {
  int64_t bits;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline int64_t br_bits_of_single(float x) {
  uint32_t bits;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline float br_single_of_bits(uint32_t bits) {
  float x;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

static inline float br_min_single(float a, float b) {
  return a < b ? a : b;
}

static inline float br_max_single(float a, float b) {
  return a > b ? a : b;
}

#define br_abs_single(a) __builtin_fabsf(a)

#define br_sqrt_single(a) __builtin_sqrtf(a)
