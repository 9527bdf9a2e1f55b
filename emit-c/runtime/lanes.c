// SIMD lanes, in the vector extension of gcc and clang. Integer lanes are unsigned, so that lanes
// which are masked out may overflow. A mask's lanes are all ones or all zeros.
#if defined(__AVX512DQ__)
#define BR_LANES 8
#define BR_EACH(lane)                                                                              \
  { lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7) }
#define BR_CURRENT_ROUNDING 4
#elif defined(__AVX2__)
#define BR_LANES 4
#define BR_EACH(lane)                                                                              \
  { lane(0), lane(1), lane(2), lane(3) }
#else
#define BR_LANES 2
#define BR_EACH(lane)                                                                              \
  { lane(0), lane(1) }
#endif
typedef double br_reals __attribute__((vector_size(8 * BR_LANES)));
typedef uint64_t br_ints __attribute__((vector_size(8 * BR_LANES)));
typedef int64_t br_mask __attribute__((vector_size(8 * BR_LANES)));
// What the x86 built-ins take. They are called directly, since immintrin.h is slow to compile.
typedef long long br_x86_ints __attribute__((vector_size(8 * BR_LANES)));

#define BR_NUMBER(lane) lane
#define BR_LANE_NUMBERS ((br_ints)BR_EACH(BR_NUMBER))

#define BR_SAME(lane) value

BR_INLINE br_reals br_splat_reals(double value) {
  return (br_reals)BR_EACH(BR_SAME);
}

BR_INLINE br_ints br_splat_ints(uint64_t value) {
  return (br_ints)BR_EACH(BR_SAME);
}

BR_INLINE br_mask br_splat_mask(bool truth) {
  return (br_mask)br_splat_ints(-(uint64_t)truth);
}

BR_INLINE br_reals br_select_reals(br_mask mask, br_reals a, br_reals b) {
#if BR_LANES == 4
  return __builtin_ia32_blendvpd256(b, a, (br_reals)mask);
#else
  return (br_reals)((mask & (br_mask)a) | (~mask & (br_mask)b));
#endif
}

BR_INLINE br_ints br_select_ints(br_mask mask, br_ints a, br_ints b) {
  return (br_ints)br_select_reals(mask, (br_reals)a, (br_reals)b);
}

BR_INLINE br_mask br_select_mask(br_mask mask, br_mask a, br_mask b) {
  return (mask & a) | (~mask & b);
}

// One bit for each lane.
BR_INLINE int br_lane_bits(br_mask mask) {
#if BR_LANES == 8
  return __builtin_ia32_cvtq2mask512((br_x86_ints)mask);
#elif BR_LANES == 4
  return __builtin_ia32_movmskpd256((br_reals)mask);
#else
  return (mask[0] & 1) | (mask[1] & 2);
#endif
}

BR_INLINE bool br_any_mask(br_mask mask) {
  return br_lane_bits(mask) != 0;
}

BR_INLINE int64_t br_first_mask(br_mask mask) {
  return __builtin_ctz(br_lane_bits(mask));
}

BR_INLINE br_mask br_only_lane(int64_t lane) {
  return (br_mask)(BR_LANE_NUMBERS == br_splat_ints(lane));
}

BR_INLINE br_reals br_insert_reals(br_reals lanes, int64_t lane, double value) {
  return br_select_reals(br_only_lane(lane), br_splat_reals(value), lanes);
}

BR_INLINE br_ints br_insert_ints(br_ints lanes, int64_t lane, uint64_t value) {
  return br_select_ints(br_only_lane(lane), br_splat_ints(value), lanes);
}

BR_INLINE br_mask br_insert_mask(br_mask lanes, int64_t lane, bool value) {
  return br_select_mask(br_only_lane(lane), br_splat_mask(value), lanes);
}

BR_INLINE br_mask br_less_ints(br_ints a, br_ints b) {
  return (br_mask)((br_mask)a < (br_mask)b);
}

BR_INLINE br_mask br_less_equal_ints(br_ints a, br_ints b) {
  return ~br_less_ints(b, a);
}

#define br_wrap_ints(bits, lanes) ((br_ints)((br_mask)((lanes) << (64 - (bits))) >> (64 - (bits))))

BR_INLINE br_ints br_min_ints(br_ints a, br_ints b) {
  return br_select_ints(br_less_ints(a, b), a, b);
}

BR_INLINE br_ints br_max_ints(br_ints a, br_ints b) {
  return br_select_ints(br_less_ints(b, a), a, b);
}

BR_INLINE br_ints br_abs_ints(br_ints a) {
  return br_max_ints(a, -a);
}

BR_INLINE br_reals br_min_reals(br_reals a, br_reals b) {
#if BR_LANES == 8 && !defined(__clang__)
  return __builtin_ia32_minpd512_mask(a, b, a, -1, BR_CURRENT_ROUNDING);
#elif BR_LANES == 4
  return __builtin_ia32_minpd256(a, b);
#else
  return br_select_reals((br_mask)(a < b), a, b);
#endif
}

BR_INLINE br_reals br_max_reals(br_reals a, br_reals b) {
#if BR_LANES == 8 && !defined(__clang__)
  return __builtin_ia32_maxpd512_mask(a, b, a, -1, BR_CURRENT_ROUNDING);
#elif BR_LANES == 4
  return __builtin_ia32_maxpd256(a, b);
#else
  return br_select_reals((br_mask)(a > b), a, b);
#endif
}

BR_INLINE br_reals br_abs_reals(br_reals a) {
  return (br_reals)((br_ints)a & (UINT64_MAX >> 1));
}

// AVX2 has no such conversion, so each half goes into the mantissa of a power of two.
BR_INLINE br_reals br_to_real_ints(br_ints a) {
#if BR_LANES == 8
  return __builtin_convertvector((br_mask)a, br_reals);
#else
  br_reals high = (br_reals)((a >> 32) ^ UINT64_C(0x4530000080000000));
  br_reals low = (br_reals)((a & UINT32_MAX) | UINT64_C(0x4330000000000000));
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
#endif
}

BR_INLINE br_ints br_to_int_reals(br_reals a) {
  return (br_ints) __builtin_convertvector(a, br_mask);
}

BR_INLINE br_ints br_checked_add_ints(br_ints a, br_ints b, br_mask mask, const char *position) {
  br_ints total = a + b;
  br_mask wrapped = mask & (br_mask)((br_mask)((a ^ total) & (b ^ total)) < 0);
  if (br_any_mask(wrapped))
    br_overflow(position, a[br_first_mask(wrapped)], '+', b[br_first_mask(wrapped)]);
  return total;
}

BR_INLINE br_ints br_checked_sub_ints(br_ints a, br_ints b, br_mask mask, const char *position) {
  br_ints difference = a - b;
  br_mask wrapped = mask & (br_mask)((br_mask)((a ^ b) & (a ^ difference)) < 0);
  if (br_any_mask(wrapped))
    br_overflow(position, a[br_first_mask(wrapped)], '-', b[br_first_mask(wrapped)]);
  return difference;
}

BR_OUTLINE br_ints br_wide_products(br_ints a, br_ints b, br_mask mask, const char *position) {
  for (int lane = 0; lane < BR_LANES; lane++)
    if (mask[lane]) a[lane] = br_checked_mul_int(a[lane], b[lane], position);
  return a;
}

// Operands of 32 bits cannot overflow, and take one instruction.
BR_INLINE br_ints br_checked_mul_ints(br_ints a, br_ints b, br_mask mask, const char *position) {
  const uint64_t half = UINT64_C(1) << 31;
  br_mask is_wide = (br_mask)(((a + half) | (b + half)) >> 32 != 0);
  if (BR_RARE(br_any_mask(mask & is_wide))) return br_wide_products(a, b, mask, position);
#if BR_LANES == 4
  typedef int halves __attribute__((vector_size(sizeof a)));
  return (br_ints)__builtin_ia32_pmuldq256((halves)a, (halves)b);
#else
  return a * b;
#endif
}
