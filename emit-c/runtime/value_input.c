// The longest number that is read; every double has an exact form that is shorter.
#define BR_LONGEST_WORD 2048

// A window onto a file, with a zero byte at its `end`.
typedef struct {
  int file;
  // For messages: the file's name, and the word for each of its values.
  const char *name, *noun;
  char *at, *end;
  bool is_over;
  // Offsets in the whole input.
  int64_t end_offset, line_offset;
  // Zero once there has been binary data, which has no lines.
  int64_t line;
  // What is being read: the number of the argument, and its type. Null after the last.
  int argument;
  const br_value_type *type;
  char window[(1 << 16) + 1];
} br_input;

static inline int64_t br_input_offset(const br_input *input) {
  return input->end_offset - (input->end - input->at);
}

__attribute__((noreturn, cold, format(printf, 2, 3))) static void
br_refuse_input(const br_input *input, const char *format, ...) {
  long long offset = br_input_offset(input);
  char position[256], problem[256];
  if (input->line)
    snprintf(position, sizeof position, "%.200s:%lld:%lld", input->name, (long long)input->line,
             offset - input->line_offset + 1);
  else
    snprintf(position, sizeof position, "%.200s: byte %lld", input->name, offset);
  va_list values;
  va_start(values, format);
  vsnprintf(problem, sizeof problem, format, values);
  va_end(values);
  if (!input->type) br_fail(position, "%s", problem);
  br_fail(position, "%s (in %s %d, of type %.*s)", problem, input->noun, input->argument,
          input->type->text_length, input->type->text);
}

// Gives 0 only at the end of the input.
#include <errno.h>
#include <poll.h>
#include <unistd.h>
static size_t br_receive(br_input *input, char *to, size_t most) {
  while (!input->is_over) {
    ssize_t count = read(input->file, to, most < 1 << 30 ? most : 1 << 30);
    if (count >= 0) {
      input->is_over = count == 0;
      input->end_offset += count;
      return count;
    }
    if (errno == EAGAIN)
      poll(&(struct pollfd){.fd = input->file, .events = POLLIN}, 1, -1);
    else if (errno != EINTR)
      br_refuse_input(input, "cannot read the input: %s", strerror(errno));
  }
  return 0;
}

BR_OUTLINE bool br_slide_window(br_input *input) {
  size_t kept = input->end - input->at;
  input->at = memmove(input->window, input->at, kept);
  input->end = input->at + kept;
  size_t count = br_receive(input, input->end, sizeof input->window - 1 - kept);
  input->end += count;
  *input->end = 0;
  return count > 0;
}

// Says whether there are this many more bytes, which are then in the window.
static inline bool br_has_input(br_input *input, ptrdiff_t bytes) {
  while (BR_RARE(input->end - input->at < bytes))
    if (!br_slide_window(input)) return false;
  return true;
}

static void br_open_input(br_input *input, int file, const char *name, const char *noun) {
  memset(input, 0, offsetof(br_input, window) + 1);
  input->file = file;
  input->name = name;
  input->noun = noun;
  input->at = input->end = input->window;
  input->line = 1;
  if (br_has_input(input, 3) && memcmp(input->at, "\xef\xbb\xbf", 3) == 0)
    input->at += input->line_offset = 3;
}

// Skips blanks and comments. Gives the next byte, or EOF.
static inline int br_next_mark(br_input *input) {
  for (bool in_comment = false; br_has_input(input, 1); input->at++) {
    unsigned char next = *input->at;
    if (next == '\n') {
      in_comment = false;
      input->line += input->line > 0;
      input->line_offset = br_input_offset(input) + 1;
    } else if (!in_comment && next != ' ' && next != '\t' && next != '\r') {
      in_comment = next == '-' && br_has_input(input, 2) && input->at[1] == '-';
      if (!in_comment) return next;
    }
  }
  return EOF;
}

static inline bool br_is_in_word(char c) {
  return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '.' || c == '-' ||
         c == '+' || c == '_';
}

// Brings the next number or name into the window, and gives its length.
static inline int br_next_word(br_input *input) {
  br_next_mark(input);
  int length = 0;
  do {
    while (br_is_in_word(input->at[length]))
      length++;
    if (length > BR_LONGEST_WORD)
      br_refuse_input(input, "a value is longer than %d characters", BR_LONGEST_WORD);
  } while (input->at + length == input->end && br_slide_window(input));
  return length;
}

__attribute__((noreturn, cold)) static void br_expected_input(br_input *input, const char *what) {
  int length = br_next_word(input), next = br_next_mark(input);
  if (next == EOF) br_refuse_input(input, "expected %s, found the end of the input", what);
  if (next < ' ' || next > '~')
    br_refuse_input(input, "expected %s, found the byte 0x%02x", what, next);
  br_refuse_input(input, "expected %s, found `%.*s`", what, length > 40 ? 40 : length + !length,
                  input->at);
}

static inline bool br_accept_mark(br_input *input, char mark) {
  bool is_there = br_next_mark(input) == mark;
  input->at += is_there;
  return is_there;
}

static inline void br_require_mark(br_input *input, char mark) {
  if (!br_accept_mark(input, mark)) br_expected_input(input, (char[]){'`', mark, '`', 0});
}

static bool br_accept_word(br_input *input, const char *word) {
  size_t length = br_next_word(input);
  bool is_there = length == strlen(word) && memcmp(input->at, word, length) == 0;
  if (is_there) input->at += length;
  return is_there;
}

// Gives how many bytes there were. What is not in the window yet goes straight to its place.
static size_t br_take_bytes(br_input *input, char *to, size_t bytes) {
  size_t waiting = input->end - input->at, done = waiting < bytes ? waiting : bytes;
  memcpy(to, input->at, done);
  input->at += done;
  while (done < bytes && !input->is_over)
    done += br_receive(input, to + done, bytes - done);
  return done;
}

// Gives -1 if that cannot be known, as of a pipe.
#include <sys/stat.h>
static int64_t br_bytes_left(const br_input *input) {
  struct stat file;
  if (fstat(input->file, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size) return -1;
  return file.st_size - lseek(input->file, 0, SEEK_CUR) + (input->end - input->at);
}
