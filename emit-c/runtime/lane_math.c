#define BR_ROOT(lane) __builtin_sqrt(x[lane])
BR_INLINE br_reals br_sqrt_reals(br_reals x) {
#if BR_LANES == 8 && !defined(__clang__)
  return __builtin_ia32_sqrtpd512_mask(x, x, -1, BR_CURRENT_ROUNDING);
#elif BR_LANES == 4 && !defined(__clang__)
  return __builtin_ia32_sqrtpd256(x);
#else
  return (br_reals)BR_EACH(BR_ROOT);
#endif
}

#define BR_FLOOR(lane) __builtin_floor(x[lane])
BR_INLINE br_reals br_floor_reals(br_reals x) {
#if BR_LANES == 8
  return __builtin_ia32_rndscalepd_mask(x, 9, x, -1, BR_CURRENT_ROUNDING);
#elif BR_LANES == 4
  return __builtin_ia32_roundpd256(x, 9);
#else
  return (br_reals)BR_EACH(BR_FLOOR);
#endif
}

// Whole multiples of the first part are exact.
#define BR_LOG_TWO_HIGH 0.6931471803691238
#define BR_LOG_TWO_LOW 1.9082149292705877e-10

// e^x = 2^k e^r, with a Chebyshev fit for e^r. 2^k is applied in halves, so that results overflow
// and underflow by themselves and no lane needs a branch.
BR_INLINE br_reals br_exp_reals(br_reals x) {
  const double rounder = 0x1.8p52 + 2 * 1023;
  x = br_min_reals(br_splat_reals(710.0), br_max_reals(br_splat_reals(-746.0), x));
  br_reals rounded = x * 1.4426950408889634 + rounder, k = rounded - rounder;
  br_reals r = x - k * BR_LOG_TWO_HIGH - k * BR_LOG_TWO_LOW, r2 = r * r, r4 = r2 * r2;
  br_reals low = (0.5000000000000001 + r * 0.16666666666666669) +
                 r2 * (0.041666666666623824 + r * 0.008333333333330039);
  br_reals middle = (0.0013888888917367081 + r * 0.00019841269863171557) +
                    r2 * (2.4801521057868204e-05 + r * 2.7557268276905696e-06);
  br_reals high = 2.7620201591031547e-07 + r * 2.5100472505694996e-08;
  br_reals value = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
  br_ints half = (br_ints)rounded >> 1;
  return value * (br_reals)(half << 52) * (br_reals)(((br_ints)rounded - half) << 52);
}

BR_OUTLINE br_reals br_unusual_logs(br_reals x, br_reals usual, br_mask is_usual) {
  for (int lane = 0; lane < BR_LANES; lane++)
    if (!is_usual[lane]) usual[lane] = x[lane] == 0 ? -BR_INFINITY : __builtin_log(x[lane]);
  return usual;
}

// x = 2^k m with m near 1, and log m = 2 atanh s for s = (m - 1) / (m + 1), by a Chebyshev fit.
BR_INLINE br_reals br_log_reals(br_reals x) {
  const uint64_t one = UINT64_C(0x3ff0000000000000), root_half = UINT64_C(0x3fe6a09e667f3bcd);
  br_ints exponent = ((br_ints)x + (one - root_half)) >> 52;
  br_reals k = (br_reals)(exponent | UINT64_C(0x4330000000000000)) - (0x1p52 + 1023);
  br_reals f = (br_reals)((br_ints)x - (exponent << 52) + one) - 1.0;
  br_reals s = f / (2.0 + f), z = s * s, z2 = z * z;
  br_reals low = (0.666666666666667 + z * 0.3999999999989889) +
                 z2 * (0.28571428626253836 + z * 0.22222211089379496);
  br_reals high = (0.1818289243253687 + z * 0.15331611722055008) + z2 * 0.14617807153417325;
  br_reals log_m = f - s * (f - z * (low + (z2 * z2) * high));
  br_reals value = k * BR_LOG_TWO_HIGH + (log_m + k * BR_LOG_TWO_LOW);
  br_mask is_usual = (br_mask)(x >= 0x1p-1022) & (br_mask)(x < BR_INFINITY);
  return BR_RARE(br_any_mask(~is_usual)) ? br_unusual_logs(x, value, is_usual) : value;
}

// The second term restores what adding 1 rounded away.
BR_INLINE br_reals br_log1p_reals(br_reals x) {
  br_reals sum = 1.0 + x, lost = (x - (sum - 1.0)) / sum;
  return br_log_reals(sum) + (br_reals)((br_mask)(lost == lost) & (br_mask)lost);
}

// Defines the other functions of math.h on lanes. glibc has had them all in libmvec since 2.35.
#if BR_LANES == 8
#define BR_LIBMVEC(scalar) _ZGVeN8v_##scalar
#else
#define BR_LIBMVEC(scalar) _ZGVdN4v_##scalar
#endif
#if BR_LANES >= 4 && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define BR_LANE_FUNCTION(name, scalar)                                                             \
  __attribute__((const)) br_reals BR_LIBMVEC(scalar)(br_reals);                                    \
  BR_INLINE br_reals name(br_reals x) {                                                            \
    return BR_LIBMVEC(scalar)(x);                                                                  \
  }
#else
#define BR_LANE_FUNCTION(name, scalar)                                                             \
  static inline br_reals name(br_reals x) {                                                        \
    for (int lane = 0; lane < BR_LANES; lane++)                                                    \
      x[lane] = __builtin_##scalar(x[lane]);                                                       \
    return x;                                                                                      \
  }
#endif

BR_LANE_FUNCTION(br_erf_reals, erf)

BR_LANE_FUNCTION(br_sin_reals, sin)

BR_LANE_FUNCTION(br_cos_reals, cos)

BR_LANE_FUNCTION(br_tan_reals, tan)

BR_LANE_FUNCTION(br_asin_reals, asin)

BR_LANE_FUNCTION(br_acos_reals, acos)

BR_LANE_FUNCTION(br_atan_reals, atan)

BR_LANE_FUNCTION(br_sinh_reals, sinh)

BR_LANE_FUNCTION(br_cosh_reals, cosh)

BR_LANE_FUNCTION(br_tanh_reals, tanh)

BR_LANE_FUNCTION(br_asinh_reals, asinh)

BR_LANE_FUNCTION(br_acosh_reals, acosh)

BR_LANE_FUNCTION(br_atanh_reals, atanh)
