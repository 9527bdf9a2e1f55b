static inline char *br_put_text(char *at, const char *text) {
  while (*text)
    *at++ = *text++;
  return at;
}

static inline char *br_put_integer_element(char *at, const void *from, bool is_signed, int size) {
  uint64_t value = size == 1   ? *(uint8_t *)from
                   : size == 2 ? *(uint16_t *)from
                   : size == 4 ? *(uint32_t *)from
                               : *(uint64_t *)from;
  bool is_negative = is_signed && value >> (8 * size - 1);
  if (is_negative) value = -value & UINT64_MAX >> (64 - 8 * size);
  at = br_put_sign(at, is_negative);
  // The whole may have one digit more than a signed number.
  if (value >= 10) at = br_put_whole(at, value / 10);
  *at = '0' + value % 10;
  return at + 1;
}

// Exactly `size * 10^tens`, rounded to even, for a product from 1 to 2^63 and `tens` up to 27.
static inline uint64_t br_scaled_digits(double size, int tens) {
  __extension__ typedef unsigned __int128 wide;
  uint64_t bits, fives = 1;
  memcpy(&bits, &size, sizeof bits);
  for (int step = 0; step < tens; step++)
    fives *= 5;
  wide product = (wide)((bits & UINT64_MAX >> 12) | UINT64_C(1) << 52) * fives;
  int shift = 1075 - (int)(bits >> 52) - tens;
  if (shift <= 0) return product << -shift;
  return (product + ((wide)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift;
}

// What printf("%.*g") gives for a precision of 9 or 17, which is left to it only for an exponent.
static inline char *br_put_significant(char *at, double size, int precision) {
  if (size == 0) return br_put_text(at, "0");
  uint64_t limit = precision == 9 ? UINT64_C(1000000000) : UINT64_C(100000000000000000);
  if (size < 1e-4 || size >= limit / 10) return at + sprintf(at, "%.*g", precision, size);
  uint64_t bits;
  memcpy(&bits, &size, sizeof bits);
  // From the binary exponent, so it may be one too small.
  int exponent = (((int)(bits >> 52) - 1023 + 4096) * 1233 >> 12) - 1233;
  uint64_t rounded = br_scaled_digits(size, precision - 1 - exponent);
  if (rounded >= limit) rounded = br_scaled_digits(size, precision - 1 - ++exponent);
  char digits[24], *end = digits + sizeof digits;
  br_put_sixteen_digits(br_put_eight_digits(digits, rounded / UINT64_C(10000000000000000)),
                        rounded % UINT64_C(10000000000000000));
  const char *point = end - precision + exponent + 1,
             *digit = exponent < 0 ? point - 1 : end - precision;
  while (end > point && end[-1] == '0')
    end--;
  for (; digit < end; digit++) {
    if (digit == point) *at++ = '.';
    *at++ = *digit;
  }
  return at;
}

static inline double br_float_element(const void *from, int size) {
  return size == 2   ? br_half_of_bits(*(uint16_t *)from)
         : size == 4 ? *(float *)from
                     : *(double *)from;
}

// It needs at most 32 bytes. A float has enough digits to be read back exactly.
static inline char *br_put_element(char *at, const br_value_type *type, const void *from) {
  char kind = *type->element;
  if (kind == 'b') return br_put_text(at, *(bool *)from ? "true" : "false");
  if (kind != 'f')
    return br_put_text(br_put_integer_element(at, from, kind == 'i', type->size), type->element);
  double value = br_float_element(from, type->size);
  if (value != value) return br_put_text(br_put_text(at, type->element), ".nan");
  at = br_put_sign(at, __builtin_signbit(value));
  if (__builtin_isinf(value)) return br_put_text(br_put_text(at, type->element), ".inf");
  at = br_put_significant(at, __builtin_fabs(value), type->size == 8 ? 17 : 9);
  return br_put_text(at, type->element);
}

// Gives the end of the elements that it wrote.
static const char *br_write_text_row(const br_value_type *type, const int64_t *shape, int axis,
                                     const char *from) {
  br_write_text("[");
  for (int64_t index = 0; index < shape[axis]; index++) {
    char *at = br_put_text(br_reserve(40), index ? ", " : "");
    if (axis + 1 < type->rank) {
      br_commit(at);
      from = br_write_text_row(type, shape, axis + 1, from);
    } else {
      br_commit(br_put_element(at, type, from));
      from += type->size;
    }
  }
  br_write_text("]");
  return from;
}

static void br_write_text_value(const br_value_type *type, const br_value *value) {
  if (type->rank == 0) {
    br_commit(br_put_element(br_reserve(40), type, value->data));
  } else if (br_elements_in_shape(type, value->shape) > 0) {
    br_write_text_row(type, value->shape, 0, value->data);
  } else {
    br_write_text("empty(");
    for (int axis = 0; axis < type->rank; axis++) {
      br_write_text("[");
      br_write_int(value->shape[axis]);
      br_write_text("]");
    }
    br_write_text(type->element);
    br_write_text(")");
  }
}

// Long runs go straight from where they are.
static void br_write_bytes(const void *bytes, int64_t count) {
  if (count >= 1 << 12) {
    br_flush();
    br_send(bytes, count);
  } else if (count > 0) {
    br_commit((char *)memcpy(br_reserve(count), bytes, count) + count);
  }
}

static void br_write_binary_value(const br_value_type *type, const br_value *value) {
  char header[BR_BINARY_HEADER];
  br_binary_header(type, header);
  br_write_bytes(header, sizeof header);
  br_write_bytes(value->shape, type->rank * sizeof *value->shape);
  br_write_bytes(value->data, br_elements_in_shape(type, value->shape) * type->size);
}

static void br_write_values(const char *types, const br_value *values, bool in_binary) {
  for (; *types; values++) {
    br_value_type type = br_next_value_type(&types);
    (in_binary ? br_write_binary_value : br_write_text_value)(&type, values);
    br_write_text("\n");
  }
  br_flush();
}
