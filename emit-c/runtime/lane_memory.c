BR_INLINE br_reals br_load_reals(const void *data, int64_t first) {
  br_reals lanes;
  __builtin_memcpy(&lanes, (const double *)data + first, sizeof lanes);
  return lanes;
}

BR_INLINE br_ints br_load_ints(const int64_t *data, int64_t first) {
  return (br_ints)br_load_reals(data, first);
}

// The first lane may be outside the array, so its address is not pointer arithmetic.
BR_INLINE br_reals br_masked_load_reals(const void *data, int64_t first, br_mask mask) {
  uintptr_t address = (uintptr_t)data + sizeof(double) * (uintptr_t)first;
#if BR_LANES == 8
  return __builtin_ia32_loadupd512_mask((const double *)address, (br_reals){0}, br_lane_bits(mask));
#elif BR_LANES == 4
  return __builtin_ia32_maskloadpd256((const br_reals *)address, (br_x86_ints)mask);
#else
  double lanes[BR_LANES] = {0};
  for (int lane = 0; lane < BR_LANES; lane++)
    if (mask[lane]) __builtin_memcpy(&lanes[lane], (const void *)(address + 8 * lane), 8);
  return br_load_reals(lanes, 0);
#endif
}

BR_INLINE br_ints br_masked_load_ints(const int64_t *data, int64_t first, br_mask mask) {
  return (br_ints)br_masked_load_reals(data, first, mask);
}

#define BR_TRUTH(lane) mask[lane] && data[first + lane] ? -1 : 0
BR_INLINE br_mask br_masked_load_mask(const bool *data, int64_t first, br_mask mask) {
  return (br_mask)BR_EACH(BR_TRUTH);
}

BR_INLINE br_mask br_load_mask(const bool *data, int64_t first) {
  return br_masked_load_mask(data, first, br_splat_mask(true));
}

// Separate loads are as fast as the gather instruction, or faster.
#define BR_ELEMENT(lane) data[indices[lane]]

BR_INLINE br_reals br_gather_reals(const double *data, br_ints indices) {
  return (br_reals)BR_EACH(BR_ELEMENT);
}

BR_INLINE br_ints br_gather_ints(const int64_t *data, br_ints indices) {
  return (br_ints)(br_mask)BR_EACH(BR_ELEMENT);
}

BR_INLINE br_mask br_gather_mask(const bool *data, br_ints indices) {
  return -(br_mask)BR_EACH(BR_ELEMENT);
}

BR_INLINE void br_store_reals(void *data, int64_t first, br_reals lanes) {
  __builtin_memcpy((double *)data + first, &lanes, sizeof lanes);
}

BR_INLINE void br_store_ints(int64_t *data, int64_t first, br_ints lanes) {
  br_store_reals(data, first, (br_reals)lanes);
}

#if BR_LANES == 8
BR_INLINE void br_masked_store_reals(void *data, int64_t first, br_reals lanes, br_mask mask) {
  __builtin_ia32_storeupd512_mask((double *)data + first, lanes, br_lane_bits(mask));
}
#else
BR_OUTLINE void br_store_some(double *data, int64_t first, br_reals lanes, br_mask mask) {
  for (int lane = 0; lane < BR_LANES; lane++)
    if (mask[lane]) __builtin_memcpy(&data[first + lane], (char *)&lanes + 8 * lane, 8);
}
BR_INLINE void br_masked_store_reals(void *data, int64_t first, br_reals lanes, br_mask mask) {
  if (BR_RARE(br_lane_bits(mask) != (1 << BR_LANES) - 1))
    br_store_some(data, first, lanes, mask);
  else
    br_store_reals(data, first, lanes);
}
#endif

BR_INLINE void br_masked_store_ints(int64_t *data, int64_t first, br_ints lanes, br_mask mask) {
  br_masked_store_reals(data, first, (br_reals)lanes, mask);
}

BR_INLINE void br_masked_store_mask(bool *data, int64_t first, br_mask lanes, br_mask mask) {
  for (int lane = 0; lane < BR_LANES; lane++)
    if (mask[lane]) data[first + lane] = lanes[lane] != 0;
}

BR_INLINE void br_store_mask(bool *data, int64_t first, br_mask lanes) {
  br_masked_store_mask(data, first, lanes, br_splat_mask(true));
}
