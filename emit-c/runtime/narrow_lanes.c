// As many floats as there are lanes, so a vector of them is half as wide.
typedef float br_singles __attribute__((vector_size(4 * BR_LANES)));
typedef int32_t br_half_mask __attribute__((vector_size(4 * BR_LANES)));

#define br_widened_mask(mask) __builtin_convertvector((br_half_mask)(mask), br_mask)

BR_INLINE br_singles br_splat_singles(float value) {
  return (br_singles)BR_EACH(BR_SAME);
}

BR_INLINE br_singles br_blend_singles(br_half_mask mask, br_singles a, br_singles b) {
  return (br_singles)((mask & (br_half_mask)a) | (~mask & (br_half_mask)b));
}

BR_INLINE br_singles br_select_singles(br_mask mask, br_singles a, br_singles b) {
  return br_blend_singles(__builtin_convertvector(mask, br_half_mask), a, b);
}

BR_INLINE br_singles br_insert_singles(br_singles lanes, int64_t lane, float value) {
  return br_select_singles(br_only_lane(lane), br_splat_singles(value), lanes);
}

BR_INLINE br_singles br_min_singles(br_singles a, br_singles b) {
  return br_blend_singles((br_half_mask)(a < b), a, b);
}

BR_INLINE br_singles br_max_singles(br_singles a, br_singles b) {
  return br_blend_singles((br_half_mask)(a > b), a, b);
}

BR_INLINE br_singles br_abs_singles(br_singles a) {
  return (br_singles)((br_half_mask)a & INT32_MAX);
}

#define BR_SINGLE_ROOT(lane) __builtin_sqrtf(x[lane])
BR_INLINE br_singles br_sqrt_singles(br_singles x) {
#if BR_LANES == 8 && !defined(__clang__)
  return __builtin_ia32_sqrtps256(x);
#elif BR_LANES == 4 && !defined(__clang__)
  return __builtin_ia32_sqrtps(x);
#else
  return (br_singles)BR_EACH(BR_SINGLE_ROOT);
#endif
}

#define br_to_single_ints(a) __builtin_convertvector((br_mask)(a), br_singles)

#define br_to_single_reals(a) __builtin_convertvector(a, br_singles)

#define br_to_real_singles(a) __builtin_convertvector(a, br_reals)

// These move the elements of `size` bytes whose bits are set. The first lane may be outside the
// array, so its address is not pointer arithmetic.
BR_INLINE void br_load_chosen(void *lanes, const void *data, int64_t first, size_t size, int bits) {
  uintptr_t address = (uintptr_t)data + size * (uintptr_t)first;
#if BR_LANES == 8 && defined(__AVX512VL__)
  if (size == 4) {
    br_singles loaded =
        __builtin_ia32_loadups256_mask((const void *)address, (br_singles){0}, bits);
    __builtin_memcpy(lanes, &loaded, size * BR_LANES);
    return;
  }
#endif
  if (bits == (1 << BR_LANES) - 1) {
    __builtin_memcpy(lanes, (const void *)address, size * BR_LANES);
    return;
  }
  for (; bits; bits &= bits - 1) {
    size_t at = size * __builtin_ctz(bits);
    __builtin_memcpy((char *)lanes + at, (const void *)(address + at), size);
  }
}

BR_INLINE void br_store_chosen(const void *lanes, void *data, int64_t first, size_t size,
                               int bits) {
  char *address = (char *)data + size * first;
#if BR_LANES == 8 && defined(__AVX512VL__)
  if (size == 4) {
    br_singles stored;
    __builtin_memcpy(&stored, lanes, size * BR_LANES);
    __builtin_ia32_storeups256_mask((void *)address, stored, bits);
    return;
  }
#endif
  if (bits == (1 << BR_LANES) - 1) {
    __builtin_memcpy(address, lanes, size * BR_LANES);
    return;
  }
  for (; bits; bits &= bits - 1) {
    size_t at = size * __builtin_ctz(bits);
    __builtin_memcpy(address + at, (const char *)lanes + at, size);
  }
}

// Defines the moves between lanes of the type `wide` and memory of the type `element`.
#define BR_NARROW_MEMORY(element, wide, load, masked_load, gather, store, masked_store)            \
  typedef element load##_memory __attribute__((vector_size(sizeof(element) * BR_LANES)));          \
  BR_INLINE wide load(const element *data, int64_t first) {                                        \
    load##_memory lanes;                                                                           \
    __builtin_memcpy(&lanes, data + first, sizeof lanes);                                          \
    return __builtin_convertvector(lanes, wide);                                                   \
  }                                                                                                \
  BR_INLINE wide masked_load(const element *data, int64_t first, br_mask mask) {                   \
    load##_memory lanes = {0};                                                                     \
    br_load_chosen(&lanes, data, first, sizeof(element), br_lane_bits(mask));                      \
    return __builtin_convertvector(lanes, wide);                                                   \
  }                                                                                                \
  BR_INLINE wide gather(const element *data, br_ints indices) {                                    \
    return __builtin_convertvector((load##_memory)BR_EACH(BR_ELEMENT), wide);                      \
  }                                                                                                \
  BR_INLINE void store(element *data, int64_t first, wide lanes) {                                 \
    load##_memory narrow = __builtin_convertvector(lanes, load##_memory);                          \
    __builtin_memcpy(data + first, &narrow, sizeof narrow);                                        \
  }                                                                                                \
  BR_INLINE void masked_store(element *data, int64_t first, wide lanes, br_mask mask) {            \
    load##_memory narrow = __builtin_convertvector(lanes, load##_memory);                          \
    br_store_chosen(&narrow, data, first, sizeof(element), br_lane_bits(mask));                    \
  }

BR_NARROW_MEMORY(float, br_singles, br_load_singles, br_masked_load_singles, br_gather_singles,
                 br_store_singles, br_masked_store_singles)

BR_NARROW_MEMORY(int8_t, br_ints, br_load_i8s, br_masked_load_i8s, br_gather_i8s, br_store_i8s,
                 br_masked_store_i8s)

BR_NARROW_MEMORY(int16_t, br_ints, br_load_i16s, br_masked_load_i16s, br_gather_i16s, br_store_i16s,
                 br_masked_store_i16s)

BR_NARROW_MEMORY(int32_t, br_ints, br_load_i32s, br_masked_load_i32s, br_gather_i32s, br_store_i32s,
                 br_masked_store_i32s)

BR_NARROW_MEMORY(uint8_t, br_ints, br_load_u8s, br_masked_load_u8s, br_gather_u8s, br_store_u8s,
                 br_masked_store_u8s)

BR_NARROW_MEMORY(uint16_t, br_ints, br_load_u16s, br_masked_load_u16s, br_gather_u16s,
                 br_store_u16s, br_masked_store_u16s)

BR_NARROW_MEMORY(uint32_t, br_ints, br_load_u32s, br_masked_load_u32s, br_gather_u32s,
                 br_store_u32s, br_masked_store_u32s)
