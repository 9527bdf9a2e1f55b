#include <stdlib.h>
#include <string.h>

static bool negate(bool truth) {
  return !truth;
}

static char *twice(const char *text, size_t size, size_t *doubled) {
  char *both = malloc(*doubled = 2 * size);
  memcpy(both, text, size);
  memcpy(both + size, text, size);
  return both;
}

static void scale(double *values, int count, double factor) {
  for (int at = 0; at < count; at++)
    values[at] *= factor;
}

static long total(const int64_t *values, size_t count) {
  return count == 0 ? 0 : values[0] + total(values + 1, count - 1);
}

static int64_t live;

static int64_t live_counters(void) {
  return live;
}

static int64_t *counter_new(int64_t start) {
  int64_t *counter = malloc(sizeof *counter);
  live++;
  *counter = start;
  return counter;
}

static int64_t counter_next(int64_t *counter) {
  return ++*counter;
}

static void counter_free(int64_t *counter) {
  live--;
  free(counter);
}

// Over 0 to 1, by midpoints.
static double integrate(double (*f)(double, void *), void *context, int64_t steps) {
  double sum = 0;
  for (int64_t step = 0; step < steps; step++)
    sum += f((step + 0.5) / steps, context);
  return sum / steps;
}

static int visit(int (*goes_on)(int, const char *, double *, int64_t, void *), void *context,
                 double *last) {
  for (int number = 0;; number++) {
    double *pair = calloc(2, sizeof *pair);
    pair[0] = number;
    bool is_done = !goes_on(number, "näme", pair, 2, context);
    *last = pair[1];
    free(pair);
    if (is_done) return number + 1;
  }
}
