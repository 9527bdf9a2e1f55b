// Arguments are read onto two tapes, by descriptors: both are defined in the IR's `arguments.rs`.
typedef struct {
  void *data;
  int64_t size, capacity;
} br_tape;
static br_tape br_int_tape, br_float_tape;

static void *br_extend(br_tape *tape) {
  if (tape->size == tape->capacity) {
    tape->capacity = 2 * tape->capacity + 64;
    tape->data = realloc(tape->data, 8 * tape->capacity);
    if (!tape->data) br_fail(br_program_name, "the arguments do not fit in memory");
  }
  return (char *)tape->data + 8 * tape->size++;
}

static int64_t br_push_int(int64_t value) {
  *(int64_t *)br_extend(&br_int_tape) = value;
  return br_int_tape.size - 1;
}

static void br_push_float(double value) {
  *(double *)br_extend(&br_float_tape) = value;
}

static void br_count_element(int64_t length_at) {
  ((int64_t *)br_int_tape.data)[length_at]++;
}

typedef struct {
  // The text ends in a zero byte.
  const char *start, *at;
  const char *argument;
  // Null if the text is the argument itself.
  const char *file;
  // Whether the end of a line ends the value.
  bool is_row;
  // What separates the fields of a row, once that is known.
  char separator;
} br_reader;

static long long br_line(const br_reader *reader) {
  long long line = 1;
  for (const char *at = reader->start; at < reader->at; at++)
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return line;
}

__attribute__((noreturn, format(printf, 2, 3))) static void br_refuse(const br_reader *reader,
                                                                      const char *format, ...) {
  if (reader->file)
    fprintf(stderr, "%s:%lld: error: ", reader->file, br_line(reader));
  else
    fprintf(stderr, "%s: error: ", br_program_name);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fprintf(stderr, " (in the argument %s)\n", reader->argument);
  exit(reader->file ? 1 : 2);
}

static inline bool br_ends_line(char c) {
  return c == '\n' || c == '\r' || c == 0;
}

static inline size_t br_word_length(const char *word) {
  size_t length = 0;
  for (char c; (unsigned char)(c = word[length]) > ' '; length++)
    if (c == ',' || c == ';' || c == '"' || c == '(' || c == ')' || c == '[' || c == ']') break;
  return length;
}

__attribute__((noreturn)) static void br_expected(const br_reader *reader, const char *what) {
  size_t length = br_word_length(reader->at);
  if (br_ends_line(*reader->at)) br_refuse(reader, "expected %s, found nothing", what);
  bool may_be_header = reader->is_row &&
                       strcspn(reader->start, "\r\n") > (size_t)(reader->at - reader->start) &&
                       (*reader->at == '#' || (unsigned char)*reader->at >= 'A');
  br_refuse(reader, "expected %s, found `%.*s`%s", what,
            length > 40 ? 40
            : length    ? (int)length
                        : 1,
            reader->at, may_be_header ? "; if this line is a header or a title, remove it" : "");
}

// Gives the next character that is not blank. In a row, tabs and line ends are not blank.
static inline char br_peek(br_reader *reader) {
  while (*reader->at == ' ' || (!reader->is_row && *reader->at && strchr("\t\r\n", *reader->at)))
    reader->at++;
  return *reader->at;
}

static bool br_accept(br_reader *reader, const char *text) {
  br_peek(reader);
  bool is_there = strncmp(reader->at, text, strlen(text)) == 0;
  if (is_there) reader->at += strlen(text);
  return is_there;
}

static void br_require(br_reader *reader, char bracket) {
  if (br_peek(reader) != bracket) br_expected(reader, (char[]){'`', bracket, '`', 0});
  reader->at++;
}

// A number as it is written: its first 19 digits, times a power of ten.
typedef struct {
  uint64_t digits;
  int64_t tens;
  bool is_negative, is_exact;
} br_decimal;

static bool br_scan_decimal(const char *at, const char *end, br_decimal *number) {
  *number = (br_decimal){.is_negative = *at == '-', .is_exact = true};
  at += *at == '-' || *at == '+';
  bool has_digit = false, has_point = false;
  for (; at < end && (*at | ' ') != 'e'; at++) {
    if (*at == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (*at < '0' || *at > '9') return false;
    has_digit = true;
    bool fits = number->digits < UINT64_C(1000000000000000000);
    if (fits) number->digits = 10 * number->digits + (*at - '0');
    number->is_exact &= fits || *at == '0';
    number->tens += !fits - has_point;
  }
  if (at == end) return has_digit;
  char *stop;
  long long exponent = strtoll(at + 1, &stop, 10);
  bool is_valid =
      stop == end && stop > at + 1 && exponent > -1000000000000000 && exponent < 1000000000000000;
  if (is_valid) number->tens += exponent;
  return has_digit && is_valid;
}

// One operation on long doubles rounds as strtod does, unless it lands midway between two doubles.
#include <float.h>
static double br_decimal_value(br_decimal number, const char *text) {
  if (LDBL_MANT_DIG < 64 || !number.is_exact || number.tens < -27 || number.tens > 27)
    return strtod(text, NULL);
  static long double powers[28] = {1};
  if (powers[27] == 0)
    for (int tens = 1; tens <= 27; tens++)
      powers[tens] = 10 * powers[tens - 1];
  long double value =
      number.tens < 0 ? number.digits / powers[-number.tens] : number.digits * powers[number.tens];
  double nearest = (double)value;
  long double opposite = value + (value - nearest);
  if (opposite != nearest && opposite == (double)opposite) return strtod(text, NULL);
  return number.is_negative ? -nearest : nearest;
}

// R writes 100000 as 1e+05, and spreadsheets write 3 as 3.0.
static bool br_whole_value(br_decimal number, uint64_t *size) {
  for (; number.tens < 0 && number.digits % 10 == 0 && number.digits; number.tens++)
    number.digits /= 10;
  for (; number.tens > 0 && number.digits <= UINT64_MAX / 10 && number.digits; number.tens--)
    number.digits *= 10;
  *size = number.digits;
  return number.is_exact && (number.tens == 0 || number.digits == 0);
}

#include <strings.h>
static bool br_is_word(const char *at, size_t length, const char *word) {
  return length == strlen(word) && strncasecmp(at, word, length) == 0;
}

// Says whether the word is a scalar of this kind.
static bool br_push_scalar(char kind, const char *word, size_t length) {
  if (kind == 'b') {
    br_push_int(br_is_word(word, length, "true"));
    return br_is_word(word, length, "true") || br_is_word(word, length, "false");
  }
  br_decimal number;
  bool is_finite = br_scan_decimal(word, word + length, &number);
  if (number.is_negative && (number.digits || !is_finite) && (kind == 'n' || kind == 'p'))
    return false;
  if (kind == 'n' || kind == 'i') {
    uint64_t size;
    if (!is_finite || !br_whole_value(number, &size) ||
        size > (uint64_t)INT64_MAX + number.is_negative)
      return false;
    br_push_int((int64_t)(number.is_negative ? -size : size));
    return true;
  }
  size_t sign = *word == '-' || *word == '+';
  if (!is_finite && !br_is_word(word + sign, length - sign, "inf") &&
      !br_is_word(word + sign, length - sign, "infinity") &&
      !br_is_word(word + sign, length - sign, "\u221e"))
    return false;
  double value = is_finite            ? br_decimal_value(number, word)
                 : number.is_negative ? -BR_INFINITY
                                      : BR_INFINITY;
  bool is_huge = is_finite && __builtin_fabs(value) > DBL_MAX;
  bool is_far = kind == 'p' && (is_huge || (number.digits && value < DBL_MIN));
  br_push_float(is_far ? (double)number.digits : value);
  if (kind == 'p') br_push_float(is_far ? (double)number.tens : 0);
  return is_far || !is_huge;
}

static void br_read_scalar(br_reader *reader, char kind) {
  bool is_quoted = br_peek(reader) == '"';
  reader->at += is_quoted;
  size_t length = br_word_length(reader->at);
  if (!br_push_scalar(kind, reader->at, length))
    br_expected(reader, kind == 'b'   ? "`true` or `false`"
                        : kind == 'n' ? "a nat (0, 1, 2, ...)"
                        : kind == 'i' ? "an int"
                        : kind == 'p' ? "a prob (a number that is not negative)"
                                      : "a real");
  reader->at += length;
  if (is_quoted && *reader->at == ',')
    br_refuse(reader,
              "a number holds a comma; write decimals with a point, and thousands with nothing");
  if (is_quoted) br_require(reader, '"');
}

static const char *br_after_shape(const char *shape) {
  while (*shape == 'a')
    shape++;
  int depth = 0;
  do
    depth += (*shape == '(' || *shape == '<') - (*shape == ')' || *shape == '>');
  while (shape++, depth > 0);
  return shape;
}

// Moves to the next item of a list that `closer` ends, and says whether there is one. Items are
// separated by spaces or by one kind of mark, which `separator` remembers.
static bool br_next_item(br_reader *reader, char *separator, char closer) {
  const char *before = reader->at;
  char next = br_peek(reader);
  if (closer ? next == closer : br_ends_line(next)) return false;
  char found = next == ',' || next == ';' || next == '\t' ? next : ' ';
  if (found == ' ' && (reader->at == before || !next))
    br_expected(reader, closer ? "`,` or a closing bracket" : "the next field");
  if (*separator && *separator != found)
    br_refuse(
        reader,
        "values are separated in more than one way; if a comma marks decimals, write a point");
  *separator = found;
  reader->at += found != ' ';
  return true;
}

// Whether the text has all the parentheses that the shape starts with. A tuple that ends another
// needs none of its own.
static bool br_opens_tuple(br_reader reader, const char *shape) {
  while (*shape == '(' && br_accept(&reader, "("))
    shape++;
  return *shape != '(';
}

static void br_read_value(br_reader *reader, const char *shape);

static void br_read_fields(br_reader *reader, const char *tuple, char *separator, char closer) {
  for (const char *field = tuple + 1, *next; *field != ')'; field = next) {
    next = br_after_shape(field);
    if (field != tuple + 1 && !br_next_item(reader, separator, closer))
      br_expected(reader, "another field");
    if (*next == ')' && *field == '(' && field[1] != ')' && !br_opens_tuple(*reader, field))
      br_read_fields(reader, field, separator, closer);
    else
      br_read_value(reader, field);
  }
}

static void br_read_elements(br_reader *reader, const char *element, char *separator, char closer) {
  int64_t length_at = br_push_int(0);
  if (closer && br_peek(reader) == closer) return;
  do {
    br_read_value(reader, element);
    br_count_element(length_at);
  } while (br_next_item(reader, separator, closer));
}

static void br_read_case(br_reader *reader, const char *sum) {
  char names[128] = "";
  br_peek(reader);
  size_t length = br_word_length(reader->at);
  int64_t tag = 0;
  for (const char *name = sum + 1; *name != '>'; tag++) {
    const char *mark = name + strcspn(name, ":;");
    if (length == (size_t)(mark - name) && strncmp(reader->at, name, length) == 0) {
      reader->at += length;
      br_push_int(tag);
      if (*mark == ';') {
        br_accept(reader, "()");
        return;
      }
      br_require(reader, '(');
      br_read_value(reader, mark + 1);
      br_require(reader, ')');
      return;
    }
    snprintf(names + strlen(names), sizeof names - strlen(names), "%s`%.*s`", tag ? " or " : "",
             (int)(mark - name), name);
    name = *mark == ':' ? br_after_shape(mark + 1) : mark + 1;
  }
  br_expected(reader, names);
}

static void br_read_value(br_reader *reader, const char *shape) {
  char separator = 0;
  if (*shape == 'a') {
    br_require(reader, '[');
    br_read_elements(reader, shape + 1, &separator, ']');
    br_require(reader, ']');
  } else if (*shape == '(') {
    br_require(reader, '(');
    br_read_fields(reader, shape, &separator, ')');
    br_require(reader, ')');
  } else if (*shape == '<') {
    br_read_case(reader, shape);
  } else {
    br_read_scalar(reader, *shape);
  }
}

static void br_read_literal(br_reader *reader, const char *shape) {
  br_read_value(reader, shape);
  if (br_peek(reader) == ',' && !strchr("a(<", *shape))
    br_refuse(reader,
              "a number holds a comma; write decimals with a point, and thousands with nothing");
  if (br_peek(reader)) br_expected(reader, "nothing more");
}

static inline const char *br_skip_blanks(const char *at, bool and_line_ends) {
  while (*at == ' ' || *at == '\t' || (and_line_ends && (*at == '\r' || *at == '\n')))
    at++;
  return at;
}

static void br_read_row(br_reader *reader, const char *shape) {
  if (*shape == 'a' && br_peek(reader) != '[')
    br_read_elements(reader, shape + 1, &reader->separator, 0);
  else if (*shape == '(' && !br_opens_tuple(*reader, shape))
    br_read_fields(reader, shape, &reader->separator, 0);
  else
    br_read_value(reader, shape);
  reader->at = br_skip_blanks(reader->at, false);
  if (!br_ends_line(*reader->at))
    br_refuse(reader, "this line holds more than one element%s",
              *reader->at == ',' ? "; if the comma marks decimals, write a point" : "");
  reader->at += *reader->at == '\r';
  reader->at += *reader->at == '\n';
}

static void br_read_rows(br_reader *reader, const char *element) {
  int64_t length_at = br_push_int(0);
  reader->is_row = true;
  bool has_warned = false;
  for (const char *next; *(next = br_skip_blanks(reader->at, true));) {
    const char *first = br_skip_blanks(reader->at, false);
    if (first == next) {
      br_read_row(reader, element);
      br_count_element(length_at);
    } else {
      if (*element == 'a')
        br_refuse(reader, "this line is empty; remove it, or write [] for an empty row");
      if (!has_warned)
        fprintf(stderr, "%s:%lld: warning: empty lines, such as this one, hold no element\n",
                reader->file, br_line(reader));
      has_warned = true;
      reader->at = next;
    }
  }
}

static char *br_load(br_reader *reader, const char *path) {
  bool is_stdin = strcmp(path, "-") == 0;
  FILE *file = is_stdin ? stdin : fopen(path, "rb");
  size_t size = 0, capacity = 0;
  char *text = NULL;
  while (file && size == capacity && (text = realloc(text, (capacity = 2 * capacity + 65536) + 1)))
    size += fread(text + size, 1, capacity - size, file);
  if (!text || ferror(file)) br_refuse(reader, "cannot read `%s`: %s", path, strerror(errno));
  if (!is_stdin) fclose(file);
  text[size] = 0;
  reader->file = is_stdin ? "<stdin>" : path;
  reader->start = reader->at = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
  if (strlen(text) < size) br_refuse(reader, "this is UTF-16 or not text; save it as UTF-8");
  return text;
}

// An array that is not a literal is a file, which holds a literal or an element on each line.
static void br_read_argument(const char *text, const char *name, const char *shape) {
  br_reader reader = {.start = text, .at = text, .argument = name};
  if (*shape != 'a' || (br_peek(&reader) == '[' && access(text, F_OK) != 0)) {
    br_read_literal(&reader, shape);
    return;
  }
  char *contents = br_load(&reader, text);
  br_reader ahead = reader;
  if (br_accept(&ahead, "[") &&
      (shape[1] != 'a' || br_peek(&ahead) == '[' || br_peek(&ahead) == ']'))
    br_read_literal(&reader, shape);
  else
    br_read_rows(&reader, shape + 1);
  free(contents);
}

BRAIDC_API void *br_argument_tape(bool floats, int64_t *size) {
  br_tape *tape = floats ? &br_float_tape : &br_int_tape;
  if (!tape->data) {
    br_extend(tape);
    tape->size = 0;
  }
  *size = tape->size;
  return tape->data;
}
