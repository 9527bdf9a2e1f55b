// What all closures with one code have in common.
typedef struct {
  void (*run)(void);
  // How many captures are words. They come first.
  int64_t word_count;
  // Releases the other captures, if any need it.
  void (*drop)(br_any closure);
  bool is_thread_safe;
  // Of a loop's body: what an iteration last took, and how many runs have not been timed since.
  double seconds_each;
  int untimed_runs;
} br_code;

#define br_code_of(closure) ((br_code *)br_field(closure, 0))

// The words of a cell that may refer to others are those from `first` up to `end`.
typedef struct {
  int64_t first, end, words;
} br_layout;

BR_INLINE br_layout br_layout_of(br_cell *cell) {
  int64_t words = cell->header % BR_ONE_REFERENCE >> 8, tag = br_tag(cell);
  if (tag <= BR_PARTIAL) return (br_layout){0, words, words};
  if (tag < BR_ARRAY) return (br_layout){1, 1 + br_code_of(cell)->word_count, words};
  if (tag == BR_ARRAY) return (br_layout){1, 1 + br_length(cell), 1 + br_length(cell)};
  return (br_layout){0, 0, words};
}

// Nothing frees a shared cell, so a thread need not change its count at once. It notes the change
// here, and threads do not contend for the counts of the cells that they all use.
static __thread struct {
  br_cell *cell;
  int64_t change;
} br_owed[256];

static void br_settle(int slot) {
  if (br_owed[slot].change == 0) return;
  uint64_t change = br_owed[slot].change * BR_ONE_REFERENCE;
  __atomic_add_fetch(&br_owed[slot].cell->header, change, __ATOMIC_RELAXED);
  br_owed[slot].change = 0;
}

BRAIDC_API void br_settle_counts(void) {
  for (int slot = 0; slot < 256; slot++)
    br_settle(slot);
}

BRAIDC_API void br_count_shared(br_cell *cell, int change) {
  int slot = (uint64_t)cell * UINT64_C(0x9e3779b97f4a7c15) >> 56;
  if (cell->header >> 62 == 3) return;
  if (br_owed[slot].cell != cell) br_settle(slot);
  br_owed[slot].cell = cell;
  br_owed[slot].change += change;
}

BR_SMALL void br_retain_any(br_any value) {
  if (br_is_immediate(value)) return;
  if (br_is_shared(value))
    br_count_shared(br_cell_of(value), 1);
  else
    br_cell_of(value)->header += BR_ONE_REFERENCE;
}

// Gives up a reference, unless it is the last to a cell. Says whether it is.
BR_INLINE bool br_is_last(br_any value) {
  if (br_is_immediate(value)) return false;
  if (br_is_unique(value)) return true;
  if (br_is_shared(value))
    br_count_shared(br_cell_of(value), -1);
  else
    br_cell_of(value)->header -= BR_ONE_REFERENCE;
  return false;
}

BR_INLINE void br_finalise(br_cell *cell) {
  int64_t tag = br_tag(cell);
  if (tag == BR_RESOURCE && cell->words[0] && cell->words[1])
    ((void (*)(void *))cell->words[1])(br_handle(cell));
  else if (tag > BR_CLOSURE && tag < BR_ARRAY && br_code_of(cell)->drop)
    br_code_of(cell)->drop((br_any)cell);
}

// Frees without recursion. A cell that waits for one of its words keeps that word's number in its
// count, and the cell that waits for it in the word.
BR_OUTLINE void br_destroy_in_place(br_cell *cell) {
  br_cell *waiting = NULL;
  br_layout layout = br_layout_of(cell);
  for (;;) {
    while (layout.end > layout.first && !br_is_last(cell->words[layout.end - 1]))
      layout.end--;
    br_cell *dead = layout.end > layout.first ? br_cell_of(cell->words[--layout.end]) : NULL;
    if (layout.end > layout.first) {
      cell->header = cell->header % BR_ONE_REFERENCE + layout.end * BR_ONE_REFERENCE;
      cell->words[layout.end] = (br_any)waiting;
      waiting = cell;
    } else {
      if (br_tag(cell) > BR_CLOSURE) br_finalise(cell);
      br_discard((br_any)cell, layout.words);
    }
    if (dead) {
      layout = br_layout_of(cell = dead);
    } else if (waiting) {
      layout = br_layout_of(cell = waiting);
      layout.end = cell->header / BR_ONE_REFERENCE;
      waiting = br_cell_of(cell->words[layout.end]);
    } else {
      return;
    }
  }
}

// Whether they all have a bit in common that marks an immediate, as in a string.
BR_INLINE bool br_are_immediates(const br_any *words, int64_t count) {
  br_any common = 3;
  int64_t at = 0;
  for (; at + 4 <= count && common; at += 4)
    common &= words[at] & words[at + 1] & words[at + 2] & words[at + 3];
  for (; at < count && common; at++)
    common &= words[at];
  return common != 0;
}

static void br_destroy_within(br_cell *cell, int depth);

// Gives the cell to free next. If there were two, it has freed the other.
BR_INLINE br_cell *br_let_go(br_any word, br_cell *next, int depth) {
  if (!br_is_last(word)) return next;
  if (next) br_destroy_within(next, depth - 1);
  return br_cell_of(word);
}

// The usual cells take the shortest way, and each of their words has a branch of its own to
// predict.
static void br_destroy_within(br_cell *cell, int depth) {
  if (BR_RARE(depth == 0)) return br_destroy_in_place(cell);
  for (br_cell *next; cell; cell = next) {
    int64_t words = cell->header >> 8;
    next = NULL;
    if (br_tag(cell) <= BR_PARTIAL) {
      next = br_let_go(cell->words[0], next, depth);
      if (words > 1) next = br_let_go(cell->words[1], next, depth);
      if (words > 2) next = br_let_go(cell->words[2], next, depth);
      if (words > 3) next = br_let_go(cell->words[3], next, depth);
      for (int64_t at = 4; at < words; at++)
        next = br_let_go(cell->words[at], next, depth);
    } else {
      br_layout layout = br_layout_of(cell);
      if (br_tag(cell) != BR_ARRAY || !br_are_immediates(br_items(cell), br_length(cell)))
        for (int64_t at = layout.first; at < layout.end; at++)
          next = br_let_go(cell->words[at], next, depth);
      br_finalise(cell);
      words = layout.words;
    }
    br_discard((br_any)cell, words);
  }
}

// Frees a cell, and all that only it refers to.
BRAIDC_API void br_destroy(br_cell *cell) {
  br_destroy_within(cell, 64);
}

// Into elements that hold nothing yet.
BRAIDC_API void br_copy(br_any target, int64_t at, br_any source, int64_t from, int64_t count) {
  br_any *to = br_items(target) + at, common = 3;
  for (int64_t done = 0; done < count; done++)
    common &= to[done] = br_items(source)[from + done];
  for (int64_t done = 0; done < count && !common; done++)
    br_retain_any(to[done]);
}

BR_SMALL void br_release_any(br_any value) {
  if (br_is_last(value)) br_destroy(br_cell_of(value));
}

BR_SMALL void br_update(br_any *word, br_any value) {
  br_any old = *word;
  *word = value;
  br_release_any(old);
}

// Only this can close a cycle, which is never freed. The leak checker is told so.
#if BR_SANITIZED
#include <sanitizer/lsan_interface.h>
#endif
BR_SMALL void br_replace(br_any array, int64_t at, br_any value) {
#if BR_SANITIZED
  if (!br_is_immediate(value) && br_tag(value) != BR_REAL) __lsan_ignore_object((void *)array);
#endif
  br_update(&br_items(array)[at], value);
}

static bool br_may_reach_within(br_any from, br_any target, int64_t *steps) {
  if (from == target) return true;
  br_layout layout = br_layout_of(br_cell_of(from));
  if ((*steps -= 1 + layout.end) < 0) return true;
  for (int64_t at = layout.first; at < layout.end; at++) {
    br_any word = br_field(from, at);
    if (!br_is_immediate(word) && br_may_reach_within(word, target, steps)) return true;
  }
  return false;
}

// The target is an array. The longer it is, the more a copy of it would cost, and so may the
// search.
BRAIDC_API bool br_may_reach(br_any from, br_any target) {
  int64_t steps = 256 + br_length(target) / 256;
  return !br_is_immediate(from) && br_may_reach_within(from, target, &steps);
}

// What this thread has noted about some shared cells.
static __thread struct { br_any cell, note; } br_notes[64];

// An array of one element for the shared cell. The element starts as an immediate, and may be
// forgotten.
BRAIDC_API br_any br_note_on(br_any cell) {
  int slot = cell * UINT64_C(0x9e3779b97f4a7c15) >> 58;
  if (br_notes[slot].cell != cell) {
    if (br_notes[slot].cell) br_release_any(br_notes[slot].note);
    br_notes[slot].cell = cell;
    br_notes[slot].note = br_new_array(1);
  }
  br_retain_any(br_notes[slot].note);
  return br_notes[slot].note;
}

BRAIDC_API void br_forget_notes(void) {
  for (int slot = 0; slot < 64; slot++) {
    if (br_notes[slot].cell) br_release_any(br_notes[slot].note);
    br_notes[slot].cell = 0;
  }
}
