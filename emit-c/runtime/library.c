// Runs one call of a library function, and frees all that a failure leaves behind.
static bool br_library_call(void (*run)(void *), void *context, void (*handler)(const char *)) {
  br_failure failure;
  bool finished = br_attempt_on_ledger(run, context, &failure, false);
  if (!finished && !handler) br_raise(&failure);
  if (!finished) handler(failure.text);
  return finished;
}

// Memory that a library function's caller will own.
static void *br_caller_array(int64_t length, size_t element_size) {
  void *data = length <= INT32_MAX ? malloc(length * element_size + 1) : NULL;
  if (!data) br_fail("memory", "a result of %lld elements does not fit", (long long)length);
  return data;
}

static int64_t br_caller_size(int size, const char *position) {
  if (size < 0) br_fail(position, "an array has the negative size %d", size);
  return size;
}

// The draws of a library function. Until it is seeded, the seed comes from rand().
typedef struct {
  uint64_t seed;
  int64_t drawn;
} br_draws;

static br_draws br_next_draw(br_draws *draws, bool is_seeded) {
  if (!is_seeded) return (br_draws){(uint64_t)rand() << 32 ^ (uint64_t)rand(), 0};
  return (br_draws){draws->seed, __atomic_fetch_add(&draws->drawn, 1, __ATOMIC_RELAXED)};
}
