// Writes pixels of the form 0xRRGGBB as a PNG file, without compression. See raytracer.epoch.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
  FILE *file;
  uint32_t crc, adler_low, adler_high;
} png_writer;

static void png_byte(png_writer *png, uint8_t byte) {
  putc(byte, png->file);
  png->crc ^= byte;
  for (int bit = 0; bit < 8; bit++)
    png->crc = png->crc >> 1 ^ (png->crc & 1 ? 0xedb88320 : 0);
}

// From the highest byte.
static void png_number(png_writer *png, uint64_t number, int bytes) {
  while (bytes-- > 0)
    png_byte(png, number >> 8 * bytes);
}

static void png_start_chunk(png_writer *png, const char *name, uint32_t size) {
  png_number(png, size, 4);
  png->crc = UINT32_MAX;
  while (*name)
    png_byte(png, *name++);
}

static void png_end_chunk(png_writer *png) {
  png_number(png, ~png->crc, 4);
}

// Each row is a stored block of the deflate format, and starts with its filter, which is none.
static void png_row(png_writer *png, const int32_t *pixels, int width, bool is_last) {
  uint16_t size = 1 + 3 * width, swapped = size << 8 | size >> 8;
  png_byte(png, is_last);
  png_number(png, swapped, 2);
  png_number(png, ~swapped, 2);
  for (int at = -1; at < 3 * width; at++) {
    uint8_t level = at < 0 ? 0 : pixels[at / 3] >> (16 - at % 3 * 8);
    png_byte(png, level);
    png->adler_low = (png->adler_low + level) % 65521;
    png->adler_high = (png->adler_high + png->adler_low) % 65521;
  }
}

static bool write_png(const char *path, const int32_t *pixels, int width, int height) {
  if (width < 1 || width > 16384 || height < 1 || height > 16384) return false;
  png_writer png = {.file = fopen(path, "wb"), .adler_low = 1};
  if (!png.file) return false;
  png_number(&png, 0x89504e470d0a1a0a, 8);

  png_start_chunk(&png, "IHDR", 13);
  png_number(&png, width, 4);
  png_number(&png, height, 4);
  png_number(&png, 0x0802000000, 5); // Eight bits each of red, green and blue.
  png_end_chunk(&png);

  png_start_chunk(&png, "IDAT", 2 + height * (6 + 3 * width) + 4);
  png_number(&png, 0x7801, 2);
  for (int y = 0; y < height; y++)
    png_row(&png, pixels + y * width, width, y == height - 1);
  png_number(&png, png.adler_high << 16 | png.adler_low, 4);
  png_end_chunk(&png);

  png_start_chunk(&png, "IEND", 0);
  png_end_chunk(&png);
  bool is_written = !ferror(png.file);
  return fclose(png.file) == 0 && is_written;
}
