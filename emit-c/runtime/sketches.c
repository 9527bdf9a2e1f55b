// A sketch sums weights in buckets of neighbouring doubles. A bucket's key is its values' bits
// without the last `shift`, which is the least that leaves few enough buckets. So the buckets
// depend on the draws and not on their order, and sketches merge without loss. UDDSketch works
// alike.
typedef struct {
  int64_t key;
  // 0 in an empty slot.
  double weight;
} br_bucket;

typedef struct {
  // A hash table of 2^slot_bits slots, or null.
  br_bucket *slots;
  int32_t slot_bits, count;
  int64_t shift;
} br_sketch;

// The heaviest draws weigh about 1. Leaving out those that cannot matter saves the buckets for
// where the mass is, which may be a sliver of where the draws are.
#define BR_LEAST_SKETCHED 0x1p-52

// An integer that is ordered as the doubles are. The two zeros are one.
static inline int64_t br_rank_of(double x) {
  int64_t bits;
  x += 0.0;
  memcpy(&bits, &x, sizeof bits);
  return bits ^ (bits >> 63 & INT64_MAX);
}

static double br_of_rank(int64_t rank) {
  return br_from_bits_word(rank ^ (rank >> 63 & INT64_MAX));
}

static inline int64_t br_slot_count(const br_sketch *sketch) {
  return sketch->slots ? (int64_t)1 << sketch->slot_bits : 0;
}

// The slot that holds the key, or the empty one where it belongs.
static inline br_bucket *br_slot_for(const br_sketch *sketch, int64_t key) {
  uint64_t folded = (uint64_t)key + ((uint64_t)key >> 32);
  uint64_t at = folded * UINT64_C(0x9e3779b97f4a7c15) >> (64 - sketch->slot_bits);
  while (BR_RARE(sketch->slots[at].key != key) && sketch->slots[at].weight != 0)
    at = (at + 1) & (((uint64_t)1 << sketch->slot_bits) - 1);
  return &sketch->slots[at];
}

// Moves the buckets to the first slots, with no branch to mispredict. That is no hash table until
// it is rebuilt.
BR_OUTLINE void br_pack_buckets(br_sketch *sketch) {
  for (int64_t at = 0, kept = 0; kept < sketch->count; at++) {
    sketch->slots[kept] = sketch->slots[at];
    kept += sketch->slots[at].weight != 0;
  }
}

// Moves the buckets to a table with room for so many, with more bits shifted out and other weights.
BR_OUTLINE void br_rebuild_sketch(br_sketch *sketch, int64_t room, int64_t shift, double factor) {
  br_sketch next = {.slot_bits = 2, .shift = shift};
  while ((int64_t)1 << next.slot_bits < 2 * room)
    next.slot_bits++;
  next.slots = br_resized(NULL, 0, (size_t)1 << next.slot_bits, sizeof(br_bucket));
  br_pack_buckets(sketch);
  for (int at = 0; at < sketch->count; at++) {
    br_bucket bucket = sketch->slots[at];
    if (bucket.weight * factor < BR_LEAST_SKETCHED) continue;
    int64_t key = bucket.key >> (shift - sketch->shift);
    br_bucket *slot = br_slot_for(&next, key);
    next.count += slot->weight == 0;
    *slot = (br_bucket){key, slot->weight + bucket.weight * factor};
  }
  free(sketch->slots);
  *sketch = next;
}

static int br_order_buckets(const void *a, const void *b) {
  int64_t first = ((const br_bucket *)a)->key, second = ((const br_bucket *)b)->key;
  return (first > second) - (first < second);
}

BR_OUTLINE void br_sort_buckets(br_sketch *sketch) {
  br_pack_buckets(sketch);
  if (sketch->count) qsort(sketch->slots, sketch->count, sizeof(br_bucket), br_order_buckets);
}

// Exact values may be dozens of shifts from the first that joins two of them, and sorting finds it.
static int br_first_useful_shift(br_sketch *sketch) {
  uint64_t least = UINT64_MAX;
  br_sort_buckets(sketch);
  for (int at = 1; at < sketch->count; at++) {
    uint64_t differing = sketch->slots[at].key ^ sketch->slots[at - 1].key;
    if (differing < least) least = differing;
  }
  return 64 - __builtin_clzll(least);
}

// A limit of 0 keeps no sketch.
BR_OUTLINE void br_fit_sketch(br_sketch *sketch, int limit) {
  if (limit == 0) {
    free(sketch->slots);
    *sketch = (br_sketch){.slots = NULL};
  }
  while (sketch->count > limit) {
    int64_t shift = sketch->shift ? sketch->shift + 1 : br_first_useful_shift(sketch);
    br_rebuild_sketch(sketch, sketch->count < 2 * limit ? limit : sketch->count, shift, 1);
  }
}

// Makes room for so many more buckets at once.
static inline void br_expect_buckets(br_sketch *sketch, int more, int limit) {
  int64_t room = br_min_int(sketch->count + more, limit);
  if (2 * room > br_slot_count(sketch)) br_rebuild_sketch(sketch, room, sketch->shift, 1);
}

BR_OUTLINE void br_add_bucket(br_sketch *sketch, int64_t rank, double weight, int limit) {
  br_expect_buckets(sketch, 1, limit);
  int64_t key = rank >> sketch->shift;
  br_bucket *slot = br_slot_for(sketch, key);
  sketch->count += slot->weight == 0;
  *slot = (br_bucket){key, slot->weight + weight};
  if (sketch->count > limit) br_fit_sketch(sketch, limit);
}

// The sketch must have slots, and the limit must not be 0.
static inline void br_add_to_sketch(br_sketch *sketch, int64_t rank, double weight, int limit) {
  br_bucket *slot = br_slot_for(sketch, rank >> sketch->shift);
  if (BR_RARE(slot->weight == 0))
    br_add_bucket(sketch, rank, weight, limit);
  else
    slot->weight += weight;
}

static int64_t br_first_rank(const br_sketch *sketch, int64_t key) {
  return (int64_t)((uint64_t)key << sketch->shift);
}

// It leaves `from` packed.
static void br_merge_sketches(br_sketch *into, br_sketch *from, int limit) {
  if (limit > 0 && from->count > 0) {
    if (from->shift > into->shift) br_rebuild_sketch(into, into->count, from->shift, 1);
    // Keys come in the order of their hashes, which would pile up in a table that is still growing.
    br_expect_buckets(into, from->count, limit);
    br_pack_buckets(from);
    for (const br_bucket *bucket = from->slots; bucket < from->slots + from->count; bucket++)
      br_add_to_sketch(into, br_first_rank(from, bucket->key), bucket->weight, limit);
  }
  br_fit_sketch(into, limit);
}
