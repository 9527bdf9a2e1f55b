/* The same numbers as noise.fut. */
static inline uint32_t mix(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}
static inline uint32_t bits(uint32_t seed, long i) {
  return mix(seed * 0x9e3779b9u + (uint32_t)i);
}
static inline double unit(uint32_t seed, long i) {
  return (bits(seed, i) >> 8) / 16777216.0;
}
