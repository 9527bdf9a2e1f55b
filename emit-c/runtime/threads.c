#ifdef _OPENMP
#include <omp.h>
#define BR_OMP(directive) _Pragma(#directive)
#define BR_THREAD_COUNT (omp_in_parallel() ? 1 : omp_get_max_threads())
#else
#define BR_OMP(directive)
#define BR_THREAD_COUNT 1
#endif

static void br_parallel_batches(br_closure *draw, int64_t least_size) {
  for (br_round round = {.draw = draw, .batch_size = least_size};
       br_next_round(&round, BR_THREAD_COUNT);) {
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

// Nothing jumps out of the region: of the blocks that fail, the lowest is reported after it.
static void br_parallel(br_closure *worker, int64_t count) {
  if (count < 2 || BR_THREAD_COUNT < 2) {
    for (int64_t number = 0; number < count; number++)
      br_run_block(&(br_block){worker, number});
    return;
  }
  int64_t first_failed = count;
  br_failure first_failure;
  br_ledger *ledger = NULL;
  br_swap_ledger(&ledger);
  BR_OMP(omp parallel for schedule(dynamic))
  for (int64_t number = 0; number < count; number++) {
    if (number > __atomic_load_n(&first_failed, __ATOMIC_RELAXED)) continue;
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
