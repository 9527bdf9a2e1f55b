// A thread's text that is not written yet.
typedef struct {
  char *text;
  size_t used, capacity;
  int64_t rejections;
  // Whether it must wait for the text of earlier draws.
  bool is_held;
} br_output;
static __thread br_output br_pending;

static const char *br_program_name = "program";

// Other threads may still be drawing, so it does not run the handlers of exit().
#include <unistd.h>
__attribute__((noreturn)) static void br_stop(int status) {
  _exit(status);
}

// How many characters of progress the terminal shows.
static int br_progress_width;

static void br_clear_progress(void) {
  if (br_progress_width) fprintf(stderr, "\r%*s\r", br_progress_width, "");
  br_progress_width = 0;
}

#include <errno.h>
#include <poll.h>
#include <string.h>
static void br_send(const char *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    ssize_t written = write(STDOUT_FILENO, bytes + done, count - done);
    if (written >= 0) {
      done += written;
    } else if (errno == EPIPE) {
      br_clear_progress();
      br_stop(0);
    } else if (errno == EAGAIN) {
      poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      const char *problem = strerror(errno);
      br_clear_progress();
      fprintf(stderr, "%s: error: cannot write the output: %s\n", br_program_name, problem);
      br_stop(1);
    }
  }
}

static void br_flush(void) {
  br_send(br_pending.text, br_pending.used);
  br_pending.used = 0;
}

BR_OUTLINE void br_make_room(size_t bytes) {
  if (!br_pending.is_held) br_flush();
  if (br_pending.capacity - br_pending.used >= bytes) return;
  br_pending.capacity = 2 * br_pending.capacity + bytes + (1 << 16);
  br_pending.text = realloc(br_pending.text, br_pending.capacity);
  if (br_pending.text) return;
  fprintf(stderr, "%s: error: the text of a draw does not fit in memory\n", br_program_name);
  br_stop(1);
}

static inline char *br_reserve(size_t bytes) {
  if (BR_RARE(br_pending.capacity - br_pending.used < bytes)) br_make_room(bytes);
  return br_pending.text + br_pending.used;
}

static inline void br_commit(const char *end) {
  br_pending.used = end - br_pending.text;
}

BRAIDC_API void br_write_text(const char *text) {
  for (; *text; text++) {
    *br_reserve(1) = *text;
    br_pending.used++;
  }
}

// For at most a short line.
__attribute__((format(printf, 1, 2))) static void br_write_format(const char *format, ...) {
  va_list values;
  va_start(values, format);
  int length = vsnprintf(br_reserve(256), 256, format, values);
  br_pending.used += length < 256 ? length : 255;
  va_end(values);
}

BRAIDC_API void br_count_rejection(void) {
  br_pending.rejections++;
}

// Divides all the parts of a word at once: into halves, then quarters, then single digits.
static inline char *br_put_eight_digits(char *at, uint32_t value) {
  uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
  uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
  uint64_t tens = (quarters * 103 >> 10) & UINT64_C(0x000f000f000f000f);
  uint64_t digits = (tens | (quarters - 10 * tens) << 8) + UINT64_C(0x3030303030303030);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  digits = __builtin_bswap64(digits);
#endif
  memcpy(at, &digits, 8);
  return at + 8;
}

static inline char *br_put_sixteen_digits(char *at, uint64_t value) {
  return br_put_eight_digits(br_put_eight_digits(at, value / 100000000), value % 100000000);
}

static inline char *br_put_whole(char *at, uint64_t value) {
  if (value < 10) {
    *at = '0' + value;
    return at + 1;
  }
  char *end = at + 1;
  for (uint64_t limit = 10; value >= limit && end - at < 19; limit *= 10)
    end++;
  for (char *digit = end; digit > at; value /= 10)
    *--digit = '0' + value % 10;
  return end;
}

static inline char *br_put_sign(char *at, bool is_negative) {
  *at = '-';
  return at + is_negative;
}

BRAIDC_API void br_write_int(int64_t value) {
  char *at = br_put_sign(br_reserve(24), value < 0);
  br_commit(br_put_whole(at, value < 0 ? -(uint64_t)value : (uint64_t)value));
}

// Rounds a mantissa between 1 and 10 to at most 16 digits, and drops the zeros that end it.
static char *br_put_scientific(char *at, long double mantissa, int digit_count, int64_t exponent) {
  uint64_t unit = 1;
  for (int dropped = digit_count; dropped < 16; dropped++)
    unit *= 10;
  uint64_t digits = (uint64_t)(int64_t)(mantissa * 1e15L / unit + 0.5L) * unit;
  if (digits >= UINT64_C(10000000000000000)) {
    digits /= 10;
    exponent++;
  }
  char *end = br_put_sixteen_digits(at + 1, digits);
  at[0] = at[1];
  at[1] = '.';
  while (end[-1] == '0')
    end--;
  end -= end[-1] == '.';
  *end++ = 'e';
  *end++ = exponent < 0 ? '-' : '+';
  if (exponent > -10 && exponent < 10) *end++ = '0';
  return br_put_whole(end, exponent < 0 ? -exponent : exponent);
}

static char *br_put_extreme(char *at, double size) {
  static const long double up[] = {1e1L, 1e2L, 1e4L, 1e8L, 1e16L, 1e32L, 1e64L, 1e128L, 1e256L};
  static const long double down[] = {1e-1L,  1e-2L,  1e-4L,   1e-8L,  1e-16L,
                                     1e-32L, 1e-64L, 1e-128L, 1e-256L};
  long double mantissa = size;
  int exponent = 0, direction = size < 1 ? -1 : 1;
  for (int step = 8; step >= 0; step--) {
    if (direction < 0 ? mantissa > down[step] : mantissa < up[step]) continue;
    mantissa *= direction < 0 ? up[step] : down[step];
    exponent += direction * (1 << step);
  }
  return mantissa < 1 ? br_put_scientific(at, 10 * mantissa, 16, exponent - 1)
                      : br_put_scientific(at, mantissa, 16, exponent);
}

// Exactly what printf("%.17f") gives, for zero and for sizes from 1e-4 to 1e16.
static inline char *br_put_fixed(char *at, double size) {
  __extension__ typedef unsigned __int128 wide;
  const uint64_t ten_to_16 = UINT64_C(10000000000000000);
  int64_t whole = (int64_t)size;
  // The fraction is a multiple of 2^-66, so it is exactly high * 2^-33 + low * 2^-66.
  double scaled = (size - (double)whole) * 0x1p33;
  int64_t high = (int64_t)scaled, low = (int64_t)((scaled - (double)high) * 0x1p33);
  wide product = ((wide)high << 33 | (wide)low) * (10 * ten_to_16);
  uint64_t is_odd = (uint64_t)(product >> 66) & 1;
  uint64_t digits = (uint64_t)((product + ((wide)1 << 65) - 1 + is_odd) >> 66);
  at = br_put_whole(at, whole);
  at[0] = '.';
  at[1] = '0' + digits / ten_to_16;
  return br_put_sixteen_digits(at + 2, digits % ten_to_16);
}

BRAIDC_API void br_write_float(double value) {
  double size = __builtin_fabs(value);
  if (BR_RARE(!(size < BR_INFINITY))) {
    br_write_text(value > 0 ? "inf" : value < 0 ? "-inf" : "nan");
    return;
  }
  char *at = br_put_sign(br_reserve(48), value < 0);
  bool is_ordinary = (size >= 1e-4 && size <= 1e16) || size == 0;
  br_commit(is_ordinary ? br_put_fixed(at, size) : br_put_extreme(at, size));
}

// Shows only the digits that the logarithm settles, and needs nothing from libm.
BRAIDC_API void br_write_exp(double logarithm) {
  const long double log_ten = 2.302585092994045684018L;
  long double tens = logarithm / log_ten;
  char *at = br_reserve(340);
  if (tens < -1e15L || tens > 1e15L) {
    br_commit(at + sprintf(at, "1e%+.0f", (double)tens));
    return;
  }
  int64_t exponent = (int64_t)tens - (tens < 0);
  double sixteenth = (double)((tens - exponent) * log_ten) / 16, mantissa = 1;
  static const double inverses[] = {1,      1 / 2., 1 / 3., 1 / 4., 1 / 5.,
                                    1 / 6., 1 / 7., 1 / 8., 1 / 9., 1 / 10.};
  for (int term = 9; term >= 0; term--)
    mantissa = 1 + mantissa * (sixteenth * inverses[term]);
  for (int squaring = 0; squaring < 4; squaring++)
    mantissa *= mantissa;
  int digit_count = 15;
  for (int64_t rest = exponent; rest != 0 && digit_count > 1; rest /= 10)
    digit_count--;
  br_commit(br_put_scientific(at, mantissa, digit_count, exponent));
}
