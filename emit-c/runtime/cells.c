// A word that may hold any value. Its lowest two bits tell which kind:
//
//   x1  an integer of 63 bits
//   10  a double whose exponent is ordinary, rotated so that two exponent bits make the mark
//   00  a pointer to a cell
//
// The doubles follow Melancon, Feeley and Serrano, "Float self-tagging" (2025).
typedef uint64_t br_any;

// The header holds, from its lowest bit: a tag, the number of words, and the number of references
// after the first. Its highest bit says that other threads can see the cell, and the next that the
// cell is static.
typedef struct {
  uint64_t header;
  br_any words[];
} br_cell;

#define BR_ONE_REFERENCE (UINT64_C(1) << 28)

#define BR_HEADER(tag, words) ((uint64_t)(tag) | (uint64_t)(words) << 8)

// The tags above those of constructors. An array starts with its length, and a closure with its
// code, whose arity is in the tag.
enum { BR_PARTIAL = 241, BR_CLOSURE = BR_PARTIAL, BR_ARRAY = 250, BR_REAL, BR_RESOURCE };

// Only programs with threads share cells. The precompiled runtime must serve those too.
#if defined(_OPENMP) || defined(BRAIDC_PRECOMPILED)
#define BR_IS_SHARED(cell) BR_RARE((int64_t)(cell)->header < 0)
#define BR_STATIC(tag, words) (BR_HEADER(tag, words) | UINT64_C(3) << 62)
#else
#define BR_IS_SHARED(cell) false
#define BR_STATIC(tag, words) (BR_HEADER(tag, words) | UINT64_C(1) << 61)
#endif

// In a large program these are calls, which compile faster.
#ifdef BRAIDC_COMPACT
#define BR_SMALL static __attribute__((noinline, unused))
#else
#define BR_SMALL BR_INLINE
#endif

#define br_cell_of(value) ((br_cell *)(value))

#define br_is_immediate(value) (((value)&3) != 0)

#define br_of_int(value) ((br_any)(value) << 1 | 1)

#define br_int(value) ((int64_t)(value) >> 1)

#define br_bool(value) ((value) != 1)

#define br_tag(value) ((int64_t)(uint8_t)br_cell_of(value)->header)

#define br_field(value, at) br_cell_of(value)->words[at]

#define br_length(array) ((int64_t)br_field(array, 0))

#define br_items(array) (br_cell_of(array)->words + 1)

#define br_is_unique(value) (br_cell_of(value)->header < BR_ONE_REFERENCE)

#define br_is_sole(value, words) (br_cell_of(value)->header >> 8 == (words))

#define br_is_shared(value) BR_IS_SHARED(br_cell_of(value))

#define br_wrap(bits, value) ((int64_t)((value) << (64 - (bits))) >> (64 - (bits)))

// The sanitizers must see each cell.
#if defined(__SANITIZE_ADDRESS__)
#define BR_SANITIZED 1
#elif defined(__has_feature)
#define BR_SANITIZED __has_feature(address_sanitizer)
#else
#define BR_SANITIZED 0
#endif

// A cell of fewer words than this comes from a list of free cells of its size.
#define BR_SIZE_COUNT 64

// A free cell's header is the next one.
BRAIDC_API __thread br_cell *br_free_cells[BR_SIZE_COUNT] BR_FAST_LOCAL;

// A page holds cells of one size, after this.
typedef struct br_page {
  struct br_page *next;
  int32_t free_count, words;
} br_page;
enum { BR_PAGE_BYTES = 1 << 14, BR_ARENA_BYTES = 1 << 21 };

// What comes before a cell that is in no page.
typedef struct br_large {
  struct br_large *next, *previous;
  size_t bytes;
} br_large;

// What all threads draw on. Pages are never given back to the system.
static struct {
  bool locked;
  br_cell *cells[BR_SIZE_COUNT];
  br_page *pages;
  char *next, *end;
  size_t bytes, bytes_when_tidied;
  // For collections. Only a program that has them keeps the ring of its large cells.
  bool is_collected;
  char **arenas;
  br_large large;
  size_t large_bytes, collections;
} br_depot;

static void br_lock_depot(void) {
  while (__atomic_test_and_set(&br_depot.locked, __ATOMIC_ACQUIRE)) {
  }
}

static void br_unlock_depot(void) {
  __atomic_clear(&br_depot.locked, __ATOMIC_RELEASE);
}

static br_page *br_page_of(br_cell *cell) {
  return (br_page *)((uintptr_t)cell & -(uintptr_t)BR_PAGE_BYTES);
}

static int64_t br_cells_in_page(int words) {
  return (BR_PAGE_BYTES - sizeof(br_page)) / (8 * (words + 1));
}

// Lets other sizes have the pages whose cells are all in this thread's list.
static void br_reclaim_pages(int words) {
  for (br_cell *cell = br_free_cells[words]; cell; cell = br_cell_of(cell->header))
    br_page_of(cell)->free_count++;
  br_cell *kept = NULL;
  for (br_cell *cell = br_free_cells[words], *next; cell; cell = next) {
    br_page *page = br_page_of(cell);
    next = br_cell_of(cell->header);
    if (page->free_count == br_cells_in_page(words)) {
      *page = (br_page){br_depot.pages, -1, 0};
      br_depot.pages = page;
    } else if (page->free_count >= 0) {
      page->free_count = 0;
      cell->header = (uint64_t)kept;
      kept = cell;
    }
  }
  br_free_cells[words] = kept;
}

__attribute__((noreturn, cold)) static void br_out_of_memory(void) {
  br_fail("memory", "there is no memory left");
}

// The depot is locked. The heap grows by a quarter between searches for free pages, so those cost
// little.
static br_page *br_take_page(void) {
  bool is_used_up = !br_depot.pages && br_depot.next == br_depot.end;
  if (is_used_up && br_depot.bytes > br_depot.bytes_when_tidied / 4 * 5) {
    br_depot.bytes_when_tidied = br_depot.bytes;
    for (int words = 0; words < BR_SIZE_COUNT; words++)
      br_reclaim_pages(words);
  }
  br_page *page = br_depot.pages;
  if (page) {
    br_depot.pages = page->next;
    return page;
  }
  if (is_used_up) {
    size_t count = br_depot.bytes / BR_ARENA_BYTES;
    void *arena, *arenas = realloc(br_depot.arenas, (count + 1) * sizeof *br_depot.arenas);
    if (arenas) br_depot.arenas = arenas;
    if (!arenas || posix_memalign(&arena, BR_ARENA_BYTES, BR_ARENA_BYTES)) return NULL;
    br_depot.arenas[count] = arena;
#ifdef MADV_HUGEPAGE
    if (br_depot.bytes > 0) madvise(arena, BR_ARENA_BYTES, MADV_HUGEPAGE);
#endif
    br_depot.end = (br_depot.next = arena) + BR_ARENA_BYTES;
    br_depot.bytes += BR_ARENA_BYTES;
  }
  br_depot.next += BR_PAGE_BYTES;
  return (br_page *)(br_depot.next - BR_PAGE_BYTES);
}

// Gives a list of free cells.
BRAIDC_API __attribute__((cold)) br_cell *br_refill(int words) {
  int64_t count = br_cells_in_page(words);
  br_lock_depot();
  br_cell *first = br_depot.cells[words], *last = first;
  br_page *page = first ? NULL : br_take_page();
  if (first) {
    while (last->header && --count > 0)
      last = br_cell_of(last->header);
    br_depot.cells[words] = br_cell_of(last->header);
  }
  br_unlock_depot();
  if (page) {
    *page = (br_page){NULL, 0, words};
    for (first = last = (br_cell *)(page + 1); --count > 0; last = br_cell_of(last->header))
      last->header = (uint64_t)(last->words + words);
  }
  if (!first) br_out_of_memory();
  last->header = 0;
  return first;
}

// Offers this thread's free cells to the others. It may have freed what they allocated.
BRAIDC_API void br_donate_cells(void) {
  br_lock_depot();
  for (int words = 0; words < BR_SIZE_COUNT; words++) {
    if (br_depot.cells[words]) continue;
    br_depot.cells[words] = br_free_cells[words];
    br_free_cells[words] = NULL;
  }
  br_unlock_depot();
}

// A collection gives every free cell to the depot.
BRAIDC_API void br_forget_collected_cells(void) {
  static __thread size_t known_collections;
  if (known_collections != br_depot.collections) memset(br_free_cells, 0, sizeof br_free_cells);
  known_collections = br_depot.collections;
}

BRAIDC_API br_cell *br_large_cell(int64_t words) {
  size_t bytes = sizeof(br_large) + 8 * ((size_t)words + 1);
  br_large *large = words < (int64_t)1 << 34 ? malloc(bytes) : NULL;
  if (!large) br_fail("memory", "an array of %lld elements does not fit", (long long)words - 1);
  br_prefer_huge_pages(large, bytes);
  large->bytes = br_depot.is_collected ? bytes : 0;
  if (large->bytes) {
    br_lock_depot();
    *large = (br_large){br_depot.large.next, &br_depot.large, bytes};
    br_depot.large.next = large->next->previous = large;
    br_depot.large_bytes += bytes;
    br_unlock_depot();
  }
  return (br_cell *)(large + 1);
}

BRAIDC_API void br_free_large_cell(br_cell *cell) {
  br_large *large = (br_large *)cell - 1;
  if (large->bytes) {
    br_lock_depot();
    large->previous->next = large->next;
    large->next->previous = large->previous;
    br_depot.large_bytes -= large->bytes;
    br_unlock_depot();
  }
  free(large);
}

BR_INLINE br_any br_new_cell(uint64_t header, int64_t words) {
  br_cell *cell;
  if (!BR_SANITIZED && words < BR_SIZE_COUNT) {
    cell = br_free_cells[words];
    if (BR_RARE(!cell)) cell = br_refill(words);
    br_free_cells[words] = br_cell_of(cell->header);
  } else {
    cell = br_large_cell(words);
  }
  cell->header = header;
  return (br_any)cell;
}

BR_SMALL br_any br_new_block(int tag, int64_t words) {
  return br_new_cell(BR_HEADER(tag, words), words);
}

// A constructor of one field. If that is a small integer, the two make one integer.
BR_SMALL br_any br_pack(int tag, br_any field) {
  br_any packed = (field - 1) << 8 | (br_any)tag << 1 | 1;
  if (field & 1 && ((int64_t)packed >> 8 | 1) == (int64_t)field) return packed;
  br_any block = br_new_cell(BR_HEADER(tag, 1), 1);
  br_field(block, 0) = field;
  return block;
}

BR_SMALL int64_t br_case(br_any value) {
  return value & 1 ? (uint8_t)(value >> 1) : br_tag(value);
}

BR_SMALL br_any br_payload(br_any value) {
  return value & 1 ? (br_any)((int64_t)value >> 8 | 1) : br_field(value, 0);
}

// Frees the cell itself, and leaves alone what it refers to.
#include <stdlib.h>
BR_SMALL void br_discard(br_any value, int64_t words) {
  if (!BR_SANITIZED && words < BR_SIZE_COUNT) {
    br_cell_of(value)->header = (uint64_t)br_free_cells[words];
    br_free_cells[words] = br_cell_of(value);
  } else {
    br_free_large_cell(br_cell_of(value));
  }
}

BRAIDC_API br_any br_new_array(int64_t length) {
  br_any array = br_new_cell(BR_ARRAY, length + 1);
  br_field(array, 0) = length;
  for (int64_t at = 0; at < length; at++)
    br_items(array)[at] = br_of_int(0);
  return array;
}

BRAIDC_API __attribute__((cold)) br_any br_new_real(uint64_t bits) {
  br_any real = br_new_block(BR_REAL, 1);
  br_field(real, 0) = bits;
  return real;
}

// With it, the exponents of zero, of infinity, and from 2^-127 to 2^128 have the bits 10.
#define BR_REAL_OFFSET (UINT64_C(5) << 59)

BR_SMALL br_any br_of_real(double value) {
  uint64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  br_any word = (bits + BR_REAL_OFFSET) << 4 | (bits + BR_REAL_OFFSET) >> 60;
  return BR_RARE((word & 3) != 2) ? br_new_real(bits) : word;
}

BR_SMALL double br_real(br_any word) {
  if (BR_RARE((word & 3) == 0)) return br_from_bits_word(br_field(word, 0));
  return br_from_bits_word((word >> 4 | word << 60) - BR_REAL_OFFSET);
}

// Memory or a handle from outside, as a pointer and the function that frees it, if any.
BRAIDC_API br_any br_new_handle(void *pointer, void (*finalise)(void *)) {
  br_any resource = br_new_block(BR_RESOURCE, 2);
  br_field(resource, 0) = (br_any)pointer;
  br_field(resource, 1) = (br_any)finalise;
  return resource;
}

#define br_handle(resource) ((void *)br_field(resource, 0))
