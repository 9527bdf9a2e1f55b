// Consecutive batches of draws, of one size, that threads may share.
typedef struct {
  br_closure *draw;
  int64_t first, batch_size, batch_count;
  size_t longest_text;
  double started;
} br_round;

#include <time.h>
static double br_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Says whether any draws are left. Batches grow while they are quick and their text is short, so
// the first lines come at once and memory stays constant.
BRAIDC_API bool br_next_round(br_round *round, int threads) {
  const int batches_each = threads > 1 ? 16 : 1;
  double now = br_seconds();
  if (round->batch_count > 0) {
    int64_t done = round->batch_count * round->batch_size;
    if (done >= br_draw_count - round->first) return false;
    round->first += done;
    if (now - round->started < 0.001 * batches_each && round->longest_text < 48 << 10)
      round->batch_size *= 2;
  }
  int64_t left = br_draw_count - round->first,
          needed = left / round->batch_size + (left % round->batch_size > 0);
  round->batch_count = needed < threads * batches_each ? needed : threads * batches_each;
  round->started = now;
  return left > 0;
}

typedef struct {
  br_closure *draw;
  int64_t first, count;
} br_batch;

static br_batch br_batch_of(const br_round *round, int64_t number) {
  int64_t first = round->first + number * round->batch_size, left = br_draw_count - first;
  return (br_batch){round->draw, first, left < round->batch_size ? left : round->batch_size};
}

static void br_run_batch(void *context) {
  br_batch *batch = context;
  ((void (*)(br_closure *, int64_t, int64_t))batch->draw->code)(batch->draw, batch->first,
                                                                batch->count);
}

// Says whether every draw succeeded.
BRAIDC_API bool br_draw_batch(const br_round *round, int64_t number) {
  br_batch batch = br_batch_of(round, number);
  br_failure failure;
  br_pending.is_held = true;
  return br_attempt(br_run_batch, &batch, &failure);
}

// A batch that failed is drawn again one by one, so that exactly the draws before the first
// failure are written, however the batches were cut.
BRAIDC_API void br_write_batch(br_round *round, int64_t number, bool succeeded) {
  if (!succeeded) {
    br_batch whole = br_batch_of(round, number), one = {round->draw, whole.first, 1};
    br_failure failure;
    br_pending.used = br_pending.rejections = 0;
    while (one.first < whole.first + whole.count && br_attempt(br_run_batch, &one, &failure))
      one.first++;
    if (one.first < whole.first + whole.count) {
      br_flush();
      fprintf(stderr, "%s\n", failure.text);
      br_stop(1);
    }
  }
  if (br_pending.used > round->longest_text) round->longest_text = br_pending.used;
  br_flush();
}

BRAIDC_API void br_batches(br_closure *draw, int64_t least_size) {
  for (br_round round = {.draw = draw, .batch_size = least_size}; br_next_round(&round, 1);)
    br_write_batch(&round, 0, br_draw_batch(&round, 0));
}
