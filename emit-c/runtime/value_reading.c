typedef enum { BR_WORD_FITS, BR_WORD_IS_OTHER, BR_WORD_IS_TOO_LARGE } br_word_verdict;

static inline br_word_verdict br_integer_word(const char *at, const char *end, bool is_signed,
                                              int size, void *to) {
  bool is_negative = *at == '-', overflows = false;
  at += is_negative || *at == '+';
  char prefix = end - at > 2 && *at == '0' ? at[1] | ' ' : 0;
  unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
  at += base == 10 ? 0 : 2;
  if (at >= end || *at == '_') return BR_WORD_IS_OTHER;
  uint64_t value = 0;
  for (; at < end; at++) {
    if (*at == '_') continue;
    unsigned digit = *at <= '9' ? *at - '0' : (*at | ' ') - 'a' + 10;
    if (digit >= base) return BR_WORD_IS_OTHER;
    overflows |= __builtin_mul_overflow(value, base, &value);
    overflows |= __builtin_add_overflow(value, digit, &value);
  }
  uint64_t highest = UINT64_MAX >> (64 - 8 * size + is_signed);
  if (overflows || value > (!is_negative ? highest : is_signed ? highest + 1 : 0))
    return BR_WORD_IS_TOO_LARGE;
  if (is_negative) value = -value;
  memcpy(to, &value, size);
  return BR_WORD_FITS;
}

// Says whether the value is still finite.
static inline bool br_put_float_element(double value, int size, void *to) {
  if (size == 2) return ((*(uint16_t *)to = br_bits_of_half(value)) & 0x7c00) != 0x7c00;
  if (size == 4) return __builtin_isfinite(*(float *)to = (float)value);
  return __builtin_isfinite(*(double *)to = value);
}

// Whether rounding a number to this double and then to a float may differ from rounding it once.
static inline bool br_may_round_twice(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (bits & 0x0fffffff) == 0 && (float)value != value;
}

static br_word_verdict br_float_word(const char *at, const char *end, const br_value_type *type,
                                     void *to) {
  int sign = *at == '-' || *at == '+';
  if (end - at == sign + 7 && memcmp(at + sign, type->element, 3) == 0) {
    bool is_nan = memcmp(end - 4, ".nan", 4) == 0;
    br_put_float_element(is_nan ? BR_NAN : *at == '-' ? -BR_INFINITY : BR_INFINITY, type->size, to);
    return is_nan || memcmp(end - 4, ".inf", 4) == 0 ? BR_WORD_FITS : BR_WORD_IS_OTHER;
  }
  if (at == end || at[sign] == '_') return BR_WORD_IS_OTHER;
  char text[BR_LONGEST_WORD + 1], *text_end = text;
  for (; at < end; at++)
    if (*at != '_') *text_end++ = *at;
  *text_end = 0;
  br_decimal number;
  double value;
  if (br_scan_decimal(text, text_end, &number)) {
    value = br_decimal_value(number, text);
  } else {
    char *stop;
    value = strtod(text, &stop);
    if (stop != text_end || text[sign] != '0') return BR_WORD_IS_OTHER;
  }
  if (type->size == 4 && br_may_round_twice(value)) value = strtof(text, NULL);
  return br_put_float_element(value, type->size, to) ? BR_WORD_FITS : BR_WORD_IS_TOO_LARGE;
}

static void br_read_text_element(br_input *input, const br_value_type *type, void *to) {
  char kind = *type->element;
  if (kind == 'b') {
    if (!(*(bool *)to = br_accept_word(input, "true")) && !br_accept_word(input, "false"))
      br_expected_input(input, "`true` or `false`");
    return;
  }
  int length = br_next_word(input), suffix = type->size == 1 ? 2 : 3;
  const char *end = input->at + length;
  if (length > suffix && end[-suffix] == kind && end[1 - suffix] == type->element[1] &&
      end[-1] == type->element[suffix - 1])
    end -= suffix;
  br_word_verdict verdict = kind == 'f'
                                ? br_float_word(input->at, end, type, to)
                                : br_integer_word(input->at, end, kind == 'i', type->size, to);
  if (BR_RARE(verdict == BR_WORD_IS_TOO_LARGE))
    br_refuse_input(input, "`%.*s` is out of range for %s", length > 40 ? 40 : length, input->at,
                    type->element);
  if (BR_RARE(verdict == BR_WORD_IS_OTHER)) {
    char what[32];
    snprintf(what, sizeof what, "a value of type %s", type->element);
    br_expected_input(input, what);
  }
  input->at += length;
}

// Large blocks move by their pages, so an array that grows as it is read is not copied.
static void br_resize_value(br_value *value, int64_t length, int size) {
  int64_t kept = length < value->owner->length ? length : value->owner->length;
  size_t gap = (char *)value->data - (char *)value->owner;
  size_t bytes = sizeof(br_object) + BR_ALIGNMENT + length * size;
  br_object *moved = realloc(value->owner, bytes);
  if (!moved) br_fail("memory", "an array of %lld elements does not fit", (long long)length);
  br_prefer_huge_pages(moved, bytes);
  moved->length = length;
  moved->bytes = bytes;
  value->owner = moved;
  value->data = br_elements(moved);
  if (value->data != (char *)moved + gap) memmove(value->data, (char *)moved + gap, kept * size);
}

static void br_allocate_value(br_value *value, int64_t length, int size) {
  value->owner = br_allocate(length, size, NULL);
  value->data = br_elements(value->owner);
}

// Appends to the `*count` elements that are there. The first row of an axis settles its size.
static void br_read_text_row(br_input *input, br_value *value, int axis, int64_t *count) {
  const br_value_type *type = input->type;
  br_require_mark(input, '[');
  if (br_next_mark(input) == ']')
    br_refuse_input(input, "an array with no elements is written with its shape, as in "
                           "`empty([0]i32)`");
  int64_t length = 0;
  do {
    if (axis + 1 < type->rank) {
      br_read_text_row(input, value, axis + 1, count);
    } else {
      if (BR_RARE(*count == value->owner->length)) br_resize_value(value, 2 * *count, type->size);
      br_read_text_element(input, type, (char *)value->data + (*count)++ * type->size);
    }
    length++;
  } while (br_accept_mark(input, ',') && br_next_mark(input) != ']');
  if (br_next_mark(input) != ']') br_expected_input(input, "`,` or `]`");
  if (value->shape[axis] && value->shape[axis] != length)
    br_refuse_input(input, "this row has length %lld, but those before it have length %lld",
                    (long long)length, (long long)value->shape[axis]);
  value->shape[axis] = length;
  input->at++;
}

static int64_t br_checked_element_count(const br_input *input, const br_value *value) {
  int64_t count = br_elements_in_shape(input->type, value->shape);
  if (count < 0) br_refuse_input(input, "the shape has a negative size, or is too large");
  return count;
}

// Reads what follows the word `empty`.
static void br_read_empty_shape(br_input *input, br_value *value) {
  const char *size_name = "i64";
  br_value_type size_type = br_next_value_type(&size_name);
  br_require_mark(input, '(');
  for (int axis = 0; axis < input->type->rank; axis++) {
    br_require_mark(input, '[');
    br_read_text_element(input, &size_type, &value->shape[axis]);
    br_require_mark(input, ']');
  }
  if (br_checked_element_count(input, value))
    br_refuse_input(input, "the shape of an empty array must have a size of 0");
  if (!br_accept_word(input, input->type->element)) br_expected_input(input, input->type->element);
  br_require_mark(input, ')');
}

static void br_read_text_value(br_input *input, br_value *value) {
  const br_value_type *type = input->type;
  br_allocate_value(value, type->rank ? 256 : 1, type->size);
  if (type->rank == 0) {
    br_read_text_element(input, type, value->data);
    return;
  }
  int64_t count = 0;
  if (br_accept_word(input, "empty"))
    br_read_empty_shape(input, value);
  else
    br_read_text_row(input, value, 0, &count);
  br_resize_value(value, count, type->size);
}

static void br_read_binary_header(br_input *input, br_value *value) {
  char wanted[BR_BINARY_HEADER];
  br_binary_header(input->type, wanted);
  if (!br_has_input(input, BR_BINARY_HEADER)) br_refuse_input(input, "the header is cut short");
  const unsigned char *found = (unsigned char *)input->at;
  if (found[1] != BR_BINARY_VERSION)
    br_refuse_input(input, "the binary format has version %d, not %d", found[1], BR_BINARY_VERSION);
  if (memcmp(found, wanted, BR_BINARY_HEADER) != 0) {
    char name[5] = "", *end = name;
    for (int at = 3; at < BR_BINARY_HEADER; at++)
      if (found[at] != ' ') *end++ = br_is_in_word(found[at]) ? found[at] : '?';
    br_refuse_input(input, "found a binary value of rank %d with elements of type %s", found[2],
                    name);
  }
  input->at += BR_BINARY_HEADER;
  size_t bytes = input->type->rank * sizeof *value->shape;
  if (!br_has_input(input, bytes)) br_refuse_input(input, "the header is cut short");
  br_take_bytes(input, (char *)value->shape, bytes);
}

// The header is not trusted: from a pipe, the array grows only as its elements arrive.
static void br_read_binary_value(br_input *input, br_value *value) {
  input->line = 0;
  br_read_binary_header(input, value);
  int size = input->type->size;
  int64_t count = br_checked_element_count(input, value), bytes = count * size;
  int64_t start = br_input_offset(input), trusted = 1 << 17;
  int64_t left = count > trusted ? br_bytes_left(input) : -1, done = left;
  if (left < 0 || left >= bytes) {
    br_allocate_value(value, left < 0 && count > trusted ? trusted : count, size);
    done = br_take_bytes(input, value->data, value->owner->length * size);
    while (done < bytes && !input->is_over) {
      br_resize_value(value, br_min_int(count, 8 * value->owner->length), size);
      done += br_take_bytes(input, (char *)value->data + done, value->owner->length * size - done);
    }
  }
  unsigned char bits = 0;
  if (*input->type->element == 'b' && done == bytes)
    for (int64_t at = 0; at < count; at++)
      bits |= ((unsigned char *)value->data)[at];
  if (done == bytes && bits <= 1) return;
  input->end_offset -= br_input_offset(input) - start;
  if (bits > 1) br_refuse_input(input, "a bool from here on is neither 0 nor 1");
  br_refuse_input(input, "the header promises %lld bytes of elements, but %lld follow",
                  (long long)bytes, (long long)done);
}

// Reads a value of each type, as text or in binary. The shapes start as zeros.
static void br_read_values(br_input *input, const char *types, br_value *values) {
  for (; *types; values++) {
    br_value_type type = br_next_value_type(&types);
    input->type = &type;
    input->argument++;
    // A control character follows the mark, so a stray word is still reported as text.
    if (br_next_mark(input) == BR_BINARY_MARK &&
        !(br_has_input(input, 2) && br_is_in_word(input->at[1])))
      br_read_binary_value(input, values);
    else
      br_read_text_value(input, values);
    input->type = NULL;
  }
}

static void br_require_end(br_input *input) {
  if (br_next_mark(input) == EOF) return;
  char what[64];
  snprintf(what, sizeof what, "the end of the input after %d %s%s", input->argument, input->noun,
           input->argument == 1 ? "" : "s");
  br_expected_input(input, what);
}
