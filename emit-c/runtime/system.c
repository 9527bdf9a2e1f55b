static int br_argument_count;
static char **br_arguments;

BRAIDC_API int64_t br_count_arguments(void) {
  return br_argument_count;
}

BRAIDC_API const char *br_argument(int64_t at) {
  return br_arguments[at];
}

static int64_t br_passed = -1, br_failed;

// The last counts are written at the end, to the file that the test runner names.
BRAIDC_API void br_record_counts(int64_t passed, int64_t failed) {
  br_passed = passed;
  br_failed = failed;
}

static void br_write_counts(void) {
  const char *path = br_passed < 0 ? NULL : getenv("BRAIDC_UTEST_COUNTS");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (!file) return;
  fprintf(file, "%lld %lld", (long long)br_passed, (long long)br_failed);
  fclose(file);
}

// A reader that has gone away is not an error.
#include <errno.h>
__attribute__((noreturn)) static void br_cannot_write(void) {
  if (errno == EPIPE) br_stop(0);
  fprintf(stderr, "%s: error: cannot write the output: %s\n", br_program_name, strerror(errno));
  br_stop(1);
}

BRAIDC_API void br_flush_stdout(void) {
  if (fflush(stdout)) br_cannot_write();
}

// What is still in use is no leak, so the leak checker does not run.
BRAIDC_API __attribute__((noreturn)) void br_exit(int64_t status) {
  // Only a call from a client has a ledger, and the process is not that call's to end.
  if (br_current_ledger) br_fail("exit", "the program exits with status %lld", (long long)status);
  br_write_counts();
  br_flush_stdout();
  fflush(NULL);
  br_stop((int)status);
}

BRAIDC_API void br_print(const char *text, size_t size) {
  if (fwrite_unlocked(text, 1, size, stdout) < size) br_cannot_write();
}

BRAIDC_API void br_print_error(const char *text, size_t size) {
  fwrite(text, 1, size, stderr);
}

BRAIDC_API void br_flush_stderr(void) {
  fflush(stderr);
}

BRAIDC_API __attribute__((noreturn)) void br_stop_with(br_any message) {
  br_failure failure = {.whole = NULL};
  failure.whole = br_to_utf8(message, &failure.whole_size);
  br_raise(&failure);
}

// A value's layout in memory, since its type is not known.
BRAIDC_API void br_dump(br_any value) {
  if (value & 1) {
    printf("%lld", (long long)br_int(value));
  } else if (br_is_immediate(value) || br_tag(value) == BR_REAL) {
    printf("%.12g", br_real(value));
  } else if (br_tag(value) < BR_PARTIAL || br_tag(value) == BR_ARRAY) {
    br_layout layout = br_layout_of(br_cell_of(value));
    printf("%d(", br_tag(value) == BR_ARRAY ? 0 : (int)br_tag(value));
    for (int64_t at = layout.first; at < layout.end; at++) {
      if (at > layout.first) printf(", ");
      br_dump(br_field(value, at));
    }
    printf(")");
  } else {
    printf("<opaque>");
  }
}

BRAIDC_API br_any br_show_int(int64_t value) {
  char text[24];
  return br_of_utf8(text, snprintf(text, sizeof text, "%lld", (long long)value));
}

// As OCaml's string_of_float: a whole number ends with a point.
BRAIDC_API br_any br_show_real(double value) {
  char text[32];
  size_t size = snprintf(text, sizeof text, "%.12g", value == value ? value : BR_NAN);
  if (strspn(text, "-0123456789") == size) text[size++] = '.';
  return br_of_utf8(text, size);
}

// As OCaml's float_of_string, which skips underscores. It overwrites the text.
BRAIDC_API bool br_parse_real(char *text, size_t size, double *value) {
  char *end = text, *stop;
  for (size_t at = 0; at < size; at++)
    if (text[at] != '_') *end++ = text[at];
  *end = 0;
  *value = strtod(text, &stop);
  return end > text && stop == end;
}

#include <stdio.h>
typedef FILE br_file;

// Without its newline. The caller frees it.
BRAIDC_API char *br_read_line_from(br_file *file, size_t *size, bool *is_at_end) {
  char *line = NULL;
  size_t room = 0;
  ssize_t read = getline(&line, &room, file);
  *is_at_end = read < 0;
  *size = read < 0 ? 0 : read - (line[read - 1] == '\n');
  return line;
}

BRAIDC_API char *br_read_line(size_t *size) {
  bool is_at_end;
  br_flush_stdout();
  return br_read_line_from(stdin, size, &is_at_end);
}

// The caller frees it.
BRAIDC_API char *br_read_rest(br_file *file, size_t *size) {
  char *text = NULL;
  size_t room = *size = 0;
  while (*size == room) {
    text = realloc(text, room = 2 * room + 65536);
    if (!text) br_out_of_memory();
    *size += fread(text + *size, 1, room - *size, file);
  }
  return text;
}

// Says whether it succeeded, and if not gives the problem.
static bool br_outcome(bool succeeded, const char *path, br_any *problem) {
  char text[1024];
  snprintf(text, sizeof text, "%.900s: %s", path, strerror(errno));
  *problem = br_of_c_string(succeeded ? "" : text);
  return succeeded;
}

BRAIDC_API bool br_read_file(const char *path, br_any *contents) {
  FILE *file = fopen(path, "rb");
  if (!file) return br_outcome(false, path, contents);
  size_t size;
  char *text = br_read_rest(file, &size);
  bool succeeded = !ferror(file) || br_outcome(false, path, contents);
  if (succeeded) *contents = br_of_utf8(text, size);
  free(text);
  fclose(file);
  return succeeded;
}

BRAIDC_API bool br_write_file(const char *path, const char *text, size_t size, br_any *problem) {
  FILE *file = fopen(path, "wb");
  bool is_written = file && fwrite(text, 1, size, file) == size;
  return br_outcome(file && fclose(file) == 0 && is_written, path, problem);
}

BRAIDC_API bool br_file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

BRAIDC_API bool br_delete_file(const char *path, br_any *problem) {
  return br_outcome(!br_file_exists(path) || unlink(path) == 0, path, problem);
}

#include <sys/wait.h>
BRAIDC_API int br_run_command(const char *line) {
  br_flush_stdout();
  int status = system(line);
  return status != -1 && WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

#include <time.h>
BRAIDC_API double br_wall_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

#include <time.h>
BRAIDC_API void br_sleep(int64_t milliseconds) {
  struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
}

static uint64_t br_random_state;
static bool br_random_is_seeded;

BRAIDC_API void br_seed_random(int64_t seed) {
  br_random_state = seed;
  br_random_is_seeded = true;
}

// SplitMix64, with the draws that would favour some results rejected.
BRAIDC_API int64_t br_random_below(uint64_t bound) {
  if (!br_random_is_seeded) br_seed_random(br_system_seed());
  for (;;) {
    uint64_t bits = br_random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    if (bits >= -bound % bound) return bits % bound;
  }
}

// A shift takes its count modulo 64, as in OCaml on most machines.
#define br_shift_left(value, by) ((uint64_t)(value) << ((by)&63))

#define br_shift_right(value, by) ((value) >> ((by)&63))

#define br_shift_bits_right(value, by) (((uint64_t)(value)&INT64_MAX) >> ((by)&63))

// What does not fit is 0, as in OCaml on most machines.
BR_INLINE int64_t br_whole(double value) {
  return __builtin_fabs(value) < 0x1p63 ? (int64_t)value : 0;
}

#define br_floor_to_int(value) br_whole(__builtin_floor(value))

#define br_ceil_to_int(value) br_whole(__builtin_ceil(value))

#define br_round_to_int(value) br_whole(__builtin_round(value))

// Zeros, for ints or doubles.
BRAIDC_API br_any br_new_storage(int64_t count) {
  void *data = calloc(count + 1, 8);
  if (!data) br_fail("memory", "an array of %lld elements does not fit", (long long)count);
  br_prefer_huge_pages(data, 8 * count);
  return br_new_handle(data, free);
}

#define br_load_int(storage, at) ((int64_t *)br_handle(storage))[at]

#define br_store_int(storage, at, value) (br_load_int(storage, at) = (value))

#define br_load_real(storage, at) ((double *)br_handle(storage))[at]

#define br_store_real(storage, at, value) (br_load_real(storage, at) = (value))
