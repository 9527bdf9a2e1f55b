#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// A channel outlives its file, so that using it after `close` is an error and not a crash.
typedef struct {
  FILE *file;
  bool is_closed;
} file_ext_channel;

static file_ext_channel file_ext_standard[3] __attribute__((unused));

#define FILE_EXT_STDIN (file_ext_standard[0].file = stdin, &file_ext_standard[0])
#define FILE_EXT_STDOUT (file_ext_standard[1].file = stdout, &file_ext_standard[1])
#define FILE_EXT_STDERR (file_ext_standard[2].file = stderr, &file_ext_standard[2])

static inline void file_ext_check(bool succeeded) {
  if (!succeeded) br_fail_external(strerror(errno));
}

static inline FILE *file_ext_file(file_ext_channel *channel) {
  if (channel->is_closed) br_fail_external("the channel is closed");
  return channel->file;
}

static inline void file_ext_delete(const char *path) {
  file_ext_check(remove(path) == 0 || errno == ENOENT);
}

static inline int64_t file_ext_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : 0;
}

static inline file_ext_channel *file_ext_open(const char *path, const char *mode, bool *is_open) {
  file_ext_channel *channel = malloc(sizeof *channel);
  file_ext_check(channel != NULL);
  *is_open = (channel->file = fopen(path, mode)) != NULL;
  channel->is_closed = !*is_open;
  return channel;
}

#define file_ext_open_to_write(path, is_open) file_ext_open(path, "wb", is_open)
#define file_ext_open_to_read(path, is_open) file_ext_open(path, "rb", is_open)

// The runtime goes on using the standard streams, so those are only flushed.
static inline void file_ext_close(file_ext_channel *channel) {
  if (channel->is_closed) return;
  FILE *file = channel->file;
  channel->is_closed = true;
  if (file != stdin)
    file_ext_check((file == stdout || file == stderr ? fflush : fclose)(file) == 0);
}

static inline void file_ext_free(file_ext_channel *channel) {
  file_ext_close(channel);
  free(channel);
}

static inline void file_ext_write(file_ext_channel *channel, const char *text, size_t size) {
  file_ext_check(fwrite(text, 1, size, file_ext_file(channel)) == size);
}

static inline void file_ext_flush(file_ext_channel *channel) {
  file_ext_check(channel->is_closed || fflush(channel->file) == 0);
}

static inline char *file_ext_read_line(file_ext_channel *channel, size_t *size, bool *is_at_end) {
  char *line = br_read_line_from(file_ext_file(channel), size, is_at_end);
  file_ext_check(!ferror(channel->file));
  return line;
}

static inline char *file_ext_read_rest(file_ext_channel *channel, size_t *size) {
  char *text = br_read_rest(file_ext_file(channel), size);
  file_ext_check(!ferror(channel->file));
  return text;
}
