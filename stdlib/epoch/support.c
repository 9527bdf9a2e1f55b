// Epoch's buffers and its reals as text, for both targets.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EPOCH_API static inline __attribute__((unused))

// A buffer is a pointer to its bytes, which follow this. Only an open one is ever changed.
typedef struct {
  int64_t size;
  int64_t is_open;
} epoch_header;

#define epoch_size(buffer) ((epoch_header *)(buffer))[-1].size

#define epoch_is_open(buffer) ((epoch_header *)(buffer))[-1].is_open

EPOCH_API void *epoch_new_buffer(int64_t size) {
  epoch_header *header = calloc(sizeof *header + size, 1);
  if (!header) br_out_of_memory();
  header->size = size;
  return header + 1;
}

EPOCH_API void epoch_free_buffer(void *buffer) {
  free((epoch_header *)buffer - 1);
}

EPOCH_API void *epoch_copy_buffer(void *buffer, bool is_open) {
  void *copy = memcpy(epoch_new_buffer(epoch_size(buffer)), buffer, epoch_size(buffer));
  epoch_is_open(copy) = is_open;
  return copy;
}

// Numbers are little-endian, as they are in memory.
EPOCH_API int64_t epoch_load(const char *buffer, int64_t offset, int64_t count) {
  int64_t value = 0;
  memcpy(&value, buffer + offset, count);
  return value;
}

EPOCH_API void epoch_store(char *buffer, int64_t offset, int64_t count, int64_t value) {
  memcpy(buffer + offset, &value, count);
}

// With a zero after the text.
EPOCH_API void *epoch_narrow(const char *text, size_t size) {
  return memcpy(epoch_new_buffer(size + 1), text, size);
}

EPOCH_API const char *epoch_widen(const char *buffer, int64_t count, size_t *size) {
  *size = count;
  return buffer;
}

EPOCH_API const char *epoch_show_real(float value) {
  static char text[16];
  snprintf(text, sizeof text, "%g", value == value ? value : __builtin_nan(""));
  return text;
}

// The text ends with a zero.
EPOCH_API float epoch_parse_real(const char *text, size_t size) {
  (void)size;
  return strtof(text, NULL);
}
