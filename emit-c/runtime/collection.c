// Calls of entry points that allocate cells. A failure skips the releases that were due, and a
// thread that ends takes its free cells along. So between calls, once enough may have been lost,
// all that the top-level values do not lead to is freed.
typedef struct {
  br_any *items;
  size_t count, capacity;
} br_any_list;

static void br_append_any(br_any_list *list, br_any item) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    list->items = realloc(list->items, list->capacity * sizeof *list->items);
    if (!list->items) abort();
  }
  list->items[list->count++] = item;
}

static struct {
  bool has_started;
  br_any_list roots;
  // The heap's size after the last collection, and how much of it was in use.
  size_t size, live;
  // Each failure counts as so many bytes of growth.
  size_t debt;
} br_calls;

#include <pthread.h>
static pthread_rwlock_t br_turns = PTHREAD_RWLOCK_INITIALIZER;

// No cell is shared between calls, so that bit can mark the live ones.
#define BR_LIVE (UINT64_C(1) << 63)

// Gives the bytes of the cells that it marks. It leaves alone the static ones.
static size_t br_mark_live_cells(void) {
  br_any_list pending = {NULL, 0, 0};
  size_t bytes = 0;
  for (size_t at = 0; at < br_calls.roots.count; at++)
    br_append_any(&pending, br_calls.roots.items[at]);
  while (pending.count > 0) {
    br_any value = pending.items[--pending.count];
    if (br_is_immediate(value) || br_cell_of(value)->header >> 61) continue;
    br_layout layout = br_layout_of(br_cell_of(value));
    br_cell_of(value)->header |= BR_LIVE;
    bytes += 8 * (layout.words + 1);
    for (int64_t at = layout.first; at < layout.end; at++)
      if (!br_is_immediate(br_field(value, at))) br_append_any(&pending, br_field(value, at));
  }
  free(pending.items);
  return bytes;
}

// Says whether the cell is live. A free cell's header is an address, which no resource's tag ends.
static bool br_sweep_cell(br_cell *cell) {
  bool is_live = cell->header & BR_LIVE;
  if (!is_live && br_tag(cell) == BR_RESOURCE) br_finalise(cell);
  cell->header &= ~BR_LIVE;
  return is_live;
}

static void br_sweep_page(br_page *page) {
  br_cell *list = br_depot.cells[page->words], *cell = (br_cell *)(page + 1);
  bool is_used = false;
  for (int64_t left = br_cells_in_page(page->words); left > 0; left--) {
    if (br_sweep_cell(cell))
      is_used = true;
    else
      cell->header = (uint64_t)list, list = cell;
    cell = (br_cell *)(cell->words + page->words);
  }
  if (is_used)
    br_depot.cells[page->words] = list;
  else
    *page = (br_page){br_depot.pages, -1, 0}, br_depot.pages = page;
}

// No call is running.
static void br_collect(void) {
  size_t live = br_mark_live_cells();
  memset(br_depot.cells, 0, sizeof br_depot.cells);
  for (size_t arena = 0; arena < br_depot.bytes / BR_ARENA_BYTES; arena++) {
    char *page = br_depot.arenas[arena], *end = page + BR_ARENA_BYTES;
    for (end = end == br_depot.end ? br_depot.next : end; page < end; page += BR_PAGE_BYTES)
      if (((br_page *)page)->free_count >= 0) br_sweep_page((br_page *)page);
  }
  for (br_large *large = br_depot.large.next, *next; large != &br_depot.large; large = next) {
    next = large->next;
    if (!br_sweep_cell((br_cell *)(large + 1))) br_free_large_cell((br_cell *)(large + 1));
  }
  br_depot.collections++;
  br_lock_depot();
  br_calls.size = br_depot.bytes + br_depot.large_bytes;
  br_calls.live = live;
  br_calls.debt = 0;
  br_unlock_depot();
}

static bool br_is_collection_due(size_t new_debt) {
  br_lock_depot();
  size_t size = br_depot.bytes + br_depot.large_bytes + (br_calls.debt += new_debt);
  bool is_due = size > br_calls.size + br_calls.live + (1 << 20);
  br_unlock_depot();
  return is_due;
}

static void br_leave_call(size_t debt) {
  pthread_rwlock_unlock(&br_turns);
  if (!br_is_collection_due(debt)) return;
  pthread_rwlock_wrlock(&br_turns);
  if (br_is_collection_due(0)) br_collect();
  pthread_rwlock_unlock(&br_turns);
}

static void br_abandon_call(void) {
  if (!br_calls.has_started) br_calls.roots.count = 0;
  br_leave_call(1 << 16);
}

// Says whether the top-level values are yet to be computed. Until they are, calls take turns.
BRAIDC_API bool br_admit_call(bool takes_turns) {
  if (takes_turns || !__atomic_load_n(&br_calls.has_started, __ATOMIC_ACQUIRE))
    pthread_rwlock_wrlock(&br_turns);
  else
    pthread_rwlock_rdlock(&br_turns);
  if (!br_depot.is_collected) {
    br_depot.large.next = br_depot.large.previous = &br_depot.large;
    br_depot.is_collected = true;
  }
  if (br_current_catcher) br_current_catcher->on_failure = br_abandon_call;
  br_stack_floor = (uintptr_t)__builtin_frame_address(0) - (1 << 15);
  br_forget_collected_cells();
  return !br_calls.has_started;
}

// The state of a loop that is spread over threads is the whole program's.
static inline bool br_begin_call(bool takes_turns) {
#ifdef _OPENMP
  takes_turns = true;
#endif
  return br_admit_call(takes_turns);
}

BRAIDC_API void br_keep_value(br_any value) {
  br_append_any(&br_calls.roots, value);
}

BRAIDC_API void br_note_start(void) {
  __atomic_store_n(&br_calls.has_started, true, __ATOMIC_RELEASE);
}

BRAIDC_API void br_end_call(void) {
  if (br_current_catcher) br_current_catcher->on_failure = NULL;
  br_leave_call(0);
}
