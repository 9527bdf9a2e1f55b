static inline br_any array_ext_zeros(int64_t length) {
  if (length < 0) br_fail_external("a length cannot be negative");
  br_any array = br_new_array(length);
  for (int64_t at = 0; at < length; at++)
    br_items(array)[at] = br_of_real(0);
  return array;
}

static inline br_any *array_ext_element(br_any array, int64_t at) {
  if (at < 0 || at >= br_length(array)) br_fail_external("the index is out of bounds");
  return &br_items(array)[at];
}

static inline br_any array_ext_get(br_any array, int64_t at) {
  br_any element = *array_ext_element(array, at);
  br_retain_any(element);
  return element;
}

static inline void array_ext_set(br_any array, int64_t at, br_any element) {
  br_retain_any(element);
  br_update(array_ext_element(array, at), element);
}
