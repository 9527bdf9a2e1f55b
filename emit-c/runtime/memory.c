// The start of every array and closure on the heap.
typedef struct br_object {
  int64_t references;
  // Releases what the object holds.
  void (*drop)(struct br_object *);
  int64_t length;
  size_t bytes;
  struct br_object *next, *previous;
} br_object;

// All that one call of a library function has allocated, so that a failure can free it. An
// executable keeps no ledger.
typedef struct {
  br_object ring;
  bool locked;
} br_ledger;
static __thread br_ledger *br_current_ledger;

static void br_record(br_object *object, bool is_live) {
  br_ledger *ledger = br_current_ledger;
  while (__atomic_test_and_set(&ledger->locked, __ATOMIC_ACQUIRE)) {
  }
  if (is_live) {
    object->previous = &ledger->ring;
    object->next = ledger->ring.next;
    object->next->previous = object->previous->next = object;
  } else {
    object->previous->next = object->next;
    object->next->previous = object->previous;
  }
  __atomic_clear(&ledger->locked, __ATOMIC_RELEASE);
}

BRAIDC_API void br_swap_ledger(br_ledger **ledger) {
  br_ledger *previous = br_current_ledger;
  br_current_ledger = *ledger;
  *ledger = previous;
}

// Frees what `run` leaves allocated, unless it finishes and `keeps` is set.
BRAIDC_API bool br_attempt_on_ledger(void (*run)(void *), void *context, br_failure *failure,
                                     bool keeps) {
  br_ledger ledger = {.ring = {.next = &ledger.ring, .previous = &ledger.ring}}, *outer = &ledger;
  br_swap_ledger(&outer);
  bool finished = br_attempt(run, context, failure);
  br_swap_ledger(&outer);
  if (finished && keeps) return true;
  for (br_object *object = ledger.ring.next, *next; object != &ledger.ring; object = next) {
    next = object->next;
    free(object);
  }
  return finished;
}

// Elements start on a boundary that no vector load straddles.
#define BR_ALIGNMENT 64

static inline void *br_elements(br_object *array) {
  return (void *)(((uintptr_t)(array + 1) + BR_ALIGNMENT - 1) & -(uintptr_t)BR_ALIGNMENT);
}

#include <sys/mman.h>
static void br_prefer_huge_pages(void *start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const uintptr_t page = 4096;
  if (bytes >= 4 << 20) madvise((void *)((uintptr_t)start & -page), bytes, MADV_HUGEPAGE);
#endif
}

// The block of this size that was freed last waits for the next one like it, as in a loop of time
// steps. Small blocks would otherwise split its place, and the heap would grow.
enum { BR_SMALLEST_KEPT = 1 << 17, BR_LARGEST_KEPT = 1 << 25 };
static br_object *br_kept_block;

static br_object *br_take_kept_block(void) {
  return __atomic_exchange_n(&br_kept_block, NULL, __ATOMIC_ACQ_REL);
}

static br_object *br_take_block(size_t bytes) {
  br_object *kept = bytes >= BR_SMALLEST_KEPT ? br_take_kept_block() : NULL;
  if (kept && kept->bytes == bytes) return kept;
  free(kept);
  br_object *fresh = malloc(bytes);
  if (fresh) br_prefer_huge_pages(fresh, bytes);
  return fresh;
}

static void br_return_block(br_object *block) {
  bool is_kept = block->bytes >= BR_SMALLEST_KEPT && block->bytes <= BR_LARGEST_KEPT;
  free(is_kept ? __atomic_exchange_n(&br_kept_block, block, __ATOMIC_ACQ_REL) : block);
}

BRAIDC_API br_object *br_allocate(int64_t length, size_t element_size, void (*drop)(br_object *)) {
  bool is_plausible = length < (int64_t)1 << 46;
  size_t bytes = sizeof(br_object) + BR_ALIGNMENT + (is_plausible ? length * element_size : 0);
  br_object *object = is_plausible ? br_take_block(bytes) : NULL;
  if (!object) br_fail("memory", "an array of %lld elements does not fit", (long long)length);
  *object = (br_object){.references = 1, .drop = drop, .length = length, .bytes = bytes};
  if (br_current_ledger) br_record(object, true);
  return object;
}

// What the object holds joins a queue, so a long chain is freed without recursion.
BRAIDC_API void br_free(br_object *object) {
  static __thread br_object *queue;
  static __thread bool is_draining;
  if (br_current_ledger) br_record(object, false);
  object->next = queue;
  queue = object;
  if (is_draining) return;
  is_draining = true;
  while ((object = queue)) {
    queue = object->next;
    if (object->drop) object->drop(object);
    br_return_block(object);
  }
  is_draining = false;
}

static inline int64_t br_count(br_object *object, int change) {
#ifdef _OPENMP
  return __atomic_add_fetch(&object->references, change, __ATOMIC_ACQ_REL);
#else
  return object->references += change;
#endif
}

// Constants and placeholders have no object.
static inline void br_retain(br_object *object) {
  if (object) br_count(object, 1);
}

static inline void br_release(br_object *object) {
  if (object && br_count(object, -1) == 0) br_free(object);
}

// Takes over a reference to the owner of some elements, and gives a new one with a copy of them.
BRAIDC_API __attribute__((cold)) br_object *br_own_copy(br_object *owner, const void *data,
                                                        int64_t length, size_t element_size) {
  br_object *copy = br_allocate(length, element_size, NULL);
  if (length > 0) __builtin_memcpy(br_elements(copy), data, length * element_size);
  if (owner && __atomic_sub_fetch(&owner->references, 1, __ATOMIC_ACQ_REL) == 0) br_free(owner);
  return copy;
}

// Its captures follow it. Its code takes it before the other arguments.
typedef struct {
  br_object object;
  void (*code)(void);
} br_closure;

static inline void *br_new_closure(size_t size, void (*code)(void), void (*drop)(br_object *)) {
  br_closure *closure = (br_closure *)br_allocate(1, size - sizeof(br_object), drop);
  closure->code = code;
  return closure;
}
