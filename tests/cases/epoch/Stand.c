// Stands in for a library, in externals.epoch.
#include <stdint.h>

typedef struct {
  int16_t id;
  float weight;
  int64_t stamps[2];
  int32_t seen;
} sample;

static void update(sample *it) {
  it->id *= 2;
  it->weight += it->stamps[0];
  it->stamps[1] *= INT64_C(1) << 62;
  it->seen = 4;
}

static const char *greeting(void) {
  return "hi\xf0\x9f\x98\x80";
}
