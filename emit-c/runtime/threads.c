#ifdef _OPENMP
#include <omp.h>
#define BR_OMP(directive) _Pragma(#directive)
#define BR_THREAD_COUNT (omp_in_parallel() ? 1 : omp_get_max_threads())
#define BR_SET_THREAD_COUNT omp_set_num_threads
#else
#define BR_SET_THREAD_COUNT NULL
#define BR_OMP(directive)
#define BR_THREAD_COUNT 1
#endif

// Linux may start a thread on its creator's core. The two then spin on each other at every barrier
// for a whole time slice, so each new thread is moved away once, and left free to move again.
#if defined(_OPENMP) && defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
static void br_spread_threads(void) {
  static bool is_done;
  unsigned crowded;
  if (__atomic_test_and_set(&is_done, __ATOMIC_RELAXED)) return;
  if (syscall(SYS_getcpu, &crowded, NULL, NULL) != 0 || crowded >= 1024) return;
#pragma omp parallel
  if (omp_get_thread_num() > 0) {
    uint64_t cores[16] = {0}, bit = UINT64_C(1) << crowded % 64;
    if (syscall(SYS_sched_getaffinity, 0, sizeof cores, cores) > 0 && cores[crowded / 64] & bit) {
      for (int pass = 0; pass < 2; pass++) {
        cores[crowded / 64] ^= bit;
        syscall(SYS_sched_setaffinity, 0, sizeof cores, cores);
      }
    }
  }
}
#else
static void br_spread_threads(void) {
}
#endif

// A run that ends within a millisecond or so starts no thread.
static void br_parallel_batches(br_closure *draw, int64_t least_size) {
  br_round round = {.draw = draw, .least_size = least_size};
  double alone_until = br_seconds() + 0.001;
  while (br_next_round(&round, br_seconds() < alone_until ? 1 : BR_THREAD_COUNT)) {
    if (round.batch_count > 1) br_spread_threads();
    BR_OMP(omp parallel for ordered schedule(dynamic) if (round.batch_count > 1))
    for (int64_t batch = 0; batch < round.batch_count; batch++) {
      bool succeeded = br_draw_batch(&round, batch);
      BR_OMP(omp ordered)
      br_write_batch(&round, batch, succeeded);
    }
  }
}

typedef struct {
  br_closure *worker;
  int64_t number;
} br_block;

static void br_run_block(void *context) {
  br_block *block = context;
  ((void (*)(br_closure *, int64_t))block->worker->code)(block->worker, block->number);
}

// If it is set, each thread calls it before a block.
static void (*br_prepare_worker)(void);

// Nothing jumps out of the region: of the blocks that fail, the lowest is reported after it.
static void br_parallel(br_closure *worker, int64_t count) {
  if (count < 2 || BR_THREAD_COUNT < 2) {
    for (int64_t number = 0; number < count; number++)
      br_run_block(&(br_block){worker, number});
    return;
  }
  br_spread_threads();
  int64_t first_failed = count;
  br_failure first_failure;
  br_ledger *ledger = NULL;
  br_swap_ledger(&ledger);
  BR_OMP(omp parallel for schedule(dynamic))
  for (int64_t number = 0; number < count; number++) {
    if (number > __atomic_load_n(&first_failed, __ATOMIC_RELAXED)) continue;
    if (br_prepare_worker) br_prepare_worker();
    br_failure failure;
    br_ledger *own = ledger;
    br_swap_ledger(&own);
    bool finished = br_attempt(br_run_block, &(br_block){worker, number}, &failure);
    br_swap_ledger(&own);
    if (finished) continue;
    BR_OMP(omp critical)
    if (number < first_failed) {
      __atomic_store_n(&first_failed, number, __ATOMIC_RELAXED);
      first_failure = failure;
    }
  }
  br_swap_ledger(&ledger);
  if (first_failed < count) br_raise(&first_failure);
}
