// The caller frees the bytes, which end with a zero. What is no code point becomes U+FFFD.
BRAIDC_API char *br_to_utf8(br_any points, size_t *size) {
  int64_t count = br_length(points);
  size_t room = count + 1;
  for (int64_t at = 0; at < count; at++)
    room += (uint64_t)br_int(br_items(points)[at]) < 0x80 ? 0 : 3;
  char *text = malloc(room), *next = text;
  if (!text) br_out_of_memory();
  for (int64_t at = 0; at < count; at++) {
    uint64_t point = br_int(br_items(points)[at]);
    if (point > 0x10ffff || point >> 11 == 0xd800 >> 11) point = 0xfffd;
    int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *next++ = more ? (char)(0xff80 >> more | point >> 6 * more) : (char)point;
    while (more-- > 0)
      *next++ = (char)(0x80 | (point >> 6 * more & 0x3f));
  }
  *next = 0;
  *size = next - text;
  return text;
}

// A byte that starts no valid sequence stands for U+FFFD.
static uint32_t br_next_point(const unsigned char **at, const unsigned char *end) {
  static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
  uint32_t first = *(*at)++;
  if (first < 0x80) return first;
  int more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
  uint32_t point = first & 0x3f >> more;
  for (int read = 0; read < more; read++) {
    if (*at + read == end || ((*at)[read] & 0xc0) != 0x80) return 0xfffd;
    point = point << 6 | ((*at)[read] & 0x3f);
  }
  if (first < 0xc2 || first > 0xf4 || point < least[more] || point > 0x10ffff ||
      point >> 11 == 0xd800 >> 11)
    return 0xfffd;
  *at += more;
  return point;
}

BRAIDC_API br_any br_of_utf8(const char *text, size_t size) {
  const unsigned char *at = (const unsigned char *)text, *end = at + size;
  int64_t count = 0;
  for (; at < end; count++)
    br_next_point(&at, end);
  br_any points = br_new_array(count);
  at = (const unsigned char *)text;
  for (int64_t done = 0; done < count; done++)
    br_items(points)[done] = br_of_int(br_next_point(&at, end));
  return points;
}

// For C code that takes no size.
BRAIDC_API char *br_to_c_string(br_any points) {
  size_t size;
  char *text = br_to_utf8(points, &size);
  if (strlen(text) == size) return text;
  free(text);
  br_fail_external("a string for C cannot hold the character 0");
}

BRAIDC_API br_any br_of_c_string(const char *text) {
  if (!text) br_fail_external("it gave NULL for a string");
  return br_of_utf8(text, strlen(text));
}
