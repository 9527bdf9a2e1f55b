// The cells that are shared for one loop. Nothing frees or changes them until it ends.
typedef struct {
  br_cell **cells;
  size_t count, capacity;
} br_shared_cells;

static bool br_share(br_shared_cells *shared, br_any value) {
  // A global that is not set yet is 0.
  if (!value || br_is_immediate(value)) return true;
  int64_t tag = br_tag(value);
  if (tag > BR_CLOSURE && tag < BR_ARRAY && !br_code_of(value)->is_thread_safe) return false;
  bool is_static = br_cell_of(value)->header >> 62 == 3;
  if (br_is_shared(value) && !is_static) return true;
  if (shared->count == shared->capacity) {
    shared->capacity = 2 * shared->capacity + 1024;
    shared->cells = realloc(shared->cells, shared->capacity * sizeof *shared->cells);
    if (!shared->cells) br_out_of_memory();
  }
  br_cell_of(value)->header |= UINT64_C(1) << 63;
  shared->cells[shared->count++] = br_cell_of(value);
  return true;
}

// Shares all that the roots refer to. It gives up after so many steps, or at a closure that could
// change what another thread sees.
static bool br_share_all(br_shared_cells *shared, const br_any *roots, int count, double steps) {
  for (int at = 0; at < count; at++)
    if (!br_share(shared, roots[at])) return false;
  for (size_t done = 0; done < shared->count; done++) {
    br_layout layout = br_layout_of(shared->cells[done]);
    if ((steps -= 8 + layout.end) < 0) return false;
    for (int64_t at = layout.first; at < layout.end; at++)
      if (!br_share(shared, shared->cells[done]->words[at])) return false;
  }
  return true;
}

static void br_unshare_all(br_shared_cells *shared) {
  for (size_t at = 0; at < shared->count; at++)
    if (shared->cells[at]->header >> 62 != 3) shared->cells[at]->header &= ~(UINT64_C(1) << 63);
  free(shared->cells);
}

static void br_run_range(br_any worker, int64_t start, int64_t size) {
  br_any (*run)(br_any, br_any, br_any) =
      (br_any(*)(br_any, br_any, br_any))br_code_of(worker)->run;
  run(worker, br_of_int(start), br_of_int(size));
}

typedef struct {
  br_closure closure;
  br_any worker;
  int64_t start, end, block_size;
} br_spreading;

static void br_run_block_range(void *context) {
  br_block *block = context;
  br_spreading *loop = (br_spreading *)block->worker;
  int64_t start = loop->start + block->number * loop->block_size;
  br_run_range(loop->worker, start, br_min_int(loop->block_size, loop->end - start));
}

// The program may outlive a failure, so this and the whole loop tidy up before they pass one on.
static void br_run_spread_block(br_closure *self, int64_t number) {
  br_failure failure;
  br_watch_stack();
  br_forget_collected_cells();
  bool finished = br_attempt(br_run_block_range, &(br_block){self, number}, &failure);
  br_forget_notes();
  br_settle_counts();
  if (!finished) br_raise(&failure);
}

static void br_run_spread_blocks(void *context) {
  br_spreading *loop = context;
  br_parallel(&loop->closure, 1 + (loop->end - loop->start - 1) / loop->block_size);
}

// OpenMP's threads need stacks as large as the program's. Its two runtimes learn that differently.
// If the user has limited the address space, they get half of it.
#include <pthread.h>
#include <sys/resource.h>
static void br_start_threads(void) {
#ifdef BRAIDC_GUEST
  // A library leaves the settings of the whole process alone.
  return;
#endif
  __attribute__((unused)) size_t bytes = BR_STACK_BYTES;
  struct rlimit limit;
  for (int kind = 0; kind < 2; kind++)
    if (getrlimit(kind ? RLIMIT_AS : RLIMIT_DATA, &limit) == 0)
      bytes = br_min_real(bytes, limit.rlim_cur / 2.0 / BR_THREAD_COUNT);
#ifdef __GLIBC__
  extern int pthread_setattr_default_np(const pthread_attr_t *);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_attr_setguardsize(&attributes, BR_GUARD_BYTES);
  pthread_setattr_default_np(&attributes);
#endif
#ifdef KMP_VERSION_MAJOR
  kmp_set_stacksize_s(bytes);
#endif
}

// The least time that a loop must take for threads to pay, before and after they have started.
static double br_least_seconds = 1e-3;

static bool br_is_spreading;

// The first root is the worker. Says whether the iterations from `start` on have run.
static bool br_run_in_parallel(const br_any *roots, int root_count, int64_t start, int64_t end) {
  double seconds = br_code_of(roots[0])->seconds_each * (end - start);
  br_shared_cells shared = {NULL, 0, 0};
  // A step takes about a nanosecond.
  bool is_shared = br_share_all(&shared, roots, root_count, seconds * 1e9 / 4), failed = false;
  br_failure failure;
  if (is_shared) {
    int64_t blocks = br_min_real(seconds / 2e-5, 16.0 * BR_THREAD_COUNT);
    br_spreading loop = {.closure.code = (void (*)(void))br_run_spread_block,
                         .worker = roots[0],
                         .start = start,
                         .end = end,
                         .block_size = 1 + (end - start - 1) / blocks};
    br_least_seconds = 1e-4;
    br_donate_cells();
    br_is_spreading = true;
    failed = !br_attempt(br_run_spread_blocks, &loop, &failure);
    br_is_spreading = false;
  }
  br_unshare_all(&shared);
  if (failed) br_raise(&failure);
  return is_shared;
}

// Times the first iterations, to tell whether threads would pay. A loop that was short is mostly
// trusted to be short again.
BR_OUTLINE void br_spread(int64_t count, int root_count, const br_any *roots) {
  br_code *code = br_code_of(roots[0]);
  int64_t done = 0;
  static bool has_started;
  if (!has_started) br_start_threads(), has_started = true;
  if (!br_is_spreading && count > 2 &&
      (code->seconds_each * count >= br_least_seconds || code->untimed_runs-- <= 0) &&
      BR_THREAD_COUNT > 1) {
    double start = br_seconds(), seconds = 0;
    while (done < count && seconds < 1e-5) {
      int64_t size = br_min_int(1 + 3 * done, count - done);
      br_run_range(roots[0], done, size);
      done += size;
      seconds = br_seconds() - start;
    }
    code->seconds_each = seconds / done;
    code->untimed_runs = 100;
    if (count - done > 1 && code->seconds_each * (count - done) >= br_least_seconds) {
      if (br_run_in_parallel(roots, root_count, done, count)) return;
      code->seconds_each = 0;
    }
  }
  br_run_range(roots[0], done, count - done);
}
