// For CSV and summaries, draws are recorded as numbers. The IR's `recording.rs` defines the
// records, and the outline that names their parts.
typedef union {
  int64_t whole;
  double real;
} br_datum;

typedef struct br_draw_part {
  char kind;
  const char *name;
  // What an array's element or a case holds, and its length in a record: -1 if that can vary.
  struct br_draw_part *inner;
  int count;
  int64_t inner_length;
} br_draw_part;

static struct {
  // Null if the program makes no records.
  const char *text;
  // How much of a record the weight takes.
  int weight_length;
  br_draw_part whole;
} br_outline;

static inline bool br_repeats(const br_draw_part *part) {
  return part->kind == 'a' || part->kind == 'c';
}

static inline bool br_is_whole(const br_draw_part *part) {
  return part->kind != 'r' && part->kind != 'p';
}

static inline int br_own_length(const br_draw_part *part) {
  return part->kind == 'p' ? 2 : 1;
}

// Gives the rest of the text, which it cuts into names.
BR_SELDOM char *br_parse_parts(char *text, br_draw_part *outer) {
  for (char *end; (end = strchr(text, ' '));) {
    *end = 0;
    if (*text == ')') return end + 1;
    br_draw_part part = {.kind = *text, .name = text + 1};
    text = br_repeats(&part) ? br_parse_parts(end + 1, &part) : end + 1;
    outer->inner = br_resized(outer->inner, outer->count, outer->count + 1, sizeof part);
    outer->inner[outer->count++] = part;
    bool varies = br_repeats(&part) || outer->inner_length < 0;
    outer->inner_length = varies ? -1 : outer->inner_length + br_own_length(&part);
  }
  return text;
}

BR_SELDOM char *br_copy_of_text(const char *text, size_t length) {
  return memcpy(br_resized(NULL, 0, length + 1, 1), text, length);
}

BR_SELDOM void br_parse_outline(const char *text, size_t length) {
  static char *names;
  br_outline.text = br_copy_of_text(text, length);
  br_outline.weight_length = strncmp(text, "w ", 2) == 0 ? 2 : 0;
  names = br_copy_of_text(text, length);
  br_parse_parts(names + br_outline.weight_length, &br_outline.whole);
}

static bool br_makes_records(void) {
  return br_run.summarises || br_run.format != BR_LINES;
}

BRAIDC_API bool br_wants_records(const char *outline) {
  if (br_makes_records()) br_parse_outline(outline, strlen(outline));
  return br_makes_records();
}

// A thread's records that are not used yet.
static __thread struct { br_datum *start, *end, *limit; } br_records;

BR_OUTLINE void br_grow_records(void) {
  size_t used = br_records.end - br_records.start, room = 2 * used + 4096;
  br_records.start = br_resized(br_records.start, used, room, sizeof(br_datum));
  br_records.end = br_records.start + used;
  br_records.limit = br_records.start + room;
}

static inline void br_record_datum(br_datum datum) {
  if (BR_RARE(br_records.end == br_records.limit)) br_grow_records();
  *br_records.end++ = datum;
}

BRAIDC_API void br_record_int(int64_t value) {
  br_record_datum((br_datum){.whole = value});
}

BRAIDC_API void br_record_float(double value) {
  br_record_datum((br_datum){.real = value});
}

BRAIDC_API void br_record_prob(double scale, double power) {
  br_record_datum((br_datum){.real = scale});
  br_record_datum((br_datum){.real = power});
}

// If two records have arrays of the same sizes and the same cases in what `outer` holds, which
// starts at `at`, gives where that ends. Otherwise -1.
BR_OUTLINE int64_t br_end_of_likeness(const br_draw_part *outer, const br_datum *a,
                                      const br_datum *b, int64_t at) {
  for (const br_draw_part *part = outer->inner; part < outer->inner + outer->count && at >= 0;
       part++) {
    int64_t count = br_repeats(part) ? a[at].whole : 0;
    if (br_repeats(part) && b[at].whole != count) return -1;
    at += br_own_length(part);
    if (part->inner_length >= 0)
      at += count * part->inner_length;
    else
      while (count-- > 0 && at >= 0)
        at = br_end_of_likeness(part, a, b, at);
  }
  return at;
}

// The way to one number of a draw.
typedef struct br_path {
  const struct br_path *outer;
  const br_draw_part *part;
  // Which element of an array, or -1 for the part itself.
  int64_t index;
} br_path;

BR_OUTLINE void br_write_path(const br_path *path) {
  if (path->outer) br_write_path(path->outer);
  br_write_text(path->part->name);
  if (path->part->kind != 'a') return;
  br_write_text(path->index < 0 ? ".size" : ".");
  if (path->index >= 0) br_write_int(path->index);
}
