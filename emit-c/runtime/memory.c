// The start of every array and closure on the heap.
typedef struct br_object {
  int64_t references;
  // Releases what the object holds.
  void (*drop)(struct br_object *);
  int64_t length;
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

BRAIDC_API br_object *br_allocate(int64_t length, size_t element_size, void (*drop)(br_object *)) {
  bool is_plausible = length < (int64_t)1 << 46;
  size_t bytes = sizeof(br_object) + BR_ALIGNMENT + (is_plausible ? length * element_size : 0);
  br_object *object = is_plausible ? malloc(bytes) : NULL;
  if (!object) br_fail("memory", "an array of %lld elements does not fit", (long long)length);
  br_prefer_huge_pages(object, bytes);
  *object = (br_object){.references = 1, .drop = drop, .length = length};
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
    free(object);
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
