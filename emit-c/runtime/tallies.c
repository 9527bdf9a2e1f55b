// A total weight, a weighted mean, and the weighted sum of the squares of distances from it.
typedef struct {
  double weight, mean, squares;
} br_moments;

enum { BR_HAS_NON_FINITE = 1, BR_HAS_UNDERFLOW = 2 };

// What is known of one number of the draws. The error of a weighted mean comes from the moments
// under the squares of the weights.
typedef struct {
  br_moments by_weight, by_square;
  double low, high;
  int64_t flaws;
} br_tally;

// Distances are counted in this power of two, so that their squares stay in a double's range.
static inline int br_distance_unit(const br_tally *tally) {
  int exponent = br_binary_exponent(br_max_real(-tally->low, tally->high));
  return br_min_int(br_max_int(exponent, -1000), 1000);
}

// By the formula of Chan, Golub and LeVeque, which cancels nothing.
static inline void br_pool_moments(br_moments *into, double into_scale, br_moments from,
                                   double from_scale, double per_unit) {
  double weight = into->weight + from.weight, share = weight > 0 ? from.weight / weight : 0;
  double distance = from.mean * per_unit - into->mean * per_unit;
  into->squares = into->squares * into_scale * into_scale + from.squares * from_scale * from_scale +
                  distance * distance * into->weight * share;
  into->mean = share < 0.5 ? into->mean + distance * share / per_unit
                           : from.mean - distance * (into->weight / weight) / per_unit;
  into->weight = weight;
}

BR_OUTLINE void br_pool_tallies(br_tally *into, const br_tally *from) {
  int64_t flaws = into->flaws | from->flaws;
  if (into->by_weight.weight == 0) {
    *into = *from;
  } else if (from->by_weight.weight > 0) {
    int own = br_distance_unit(into);
    into->low = br_min_real(into->low, from->low);
    into->high = br_max_real(into->high, from->high);
    int unit = br_distance_unit(into);
    double into_scale = br_two_to(own - unit), per_unit = br_two_to(-unit);
    double from_scale = br_two_to(br_distance_unit(from) - unit);
    br_pool_moments(&into->by_weight, into_scale, from->by_weight, from_scale, per_unit);
    br_pool_moments(&into->by_square, into_scale, from->by_square, from_scale, per_unit);
  }
  into->flaws = flaws;
}

// The tallies of a part of the outline, and of all that it holds in the largest draw.
typedef struct br_component {
  const br_draw_part *part;
  br_tally tally;
  br_sketch sketch;
  // For each element, one for each of the part's inner parts.
  struct br_component *inner;
  int64_t element_count;
} br_component;

typedef struct {
  int64_t drawn, rejected, infinite_weights;
  // All weights are counted in 2 to this power, a multiple of 8 that the heaviest draw sets.
  double weight_unit;
  // The sums of the weights, and of their squares.
  double weight, square;
  int64_t component_count;
  br_component whole;
} br_summary;

static inline int64_t br_inner_count(const br_component *outer) {
  return outer->element_count * outer->part->count;
}

BR_OUTLINE void br_add_elements(br_summary *summary, br_component *outer, int64_t count) {
  if (count <= outer->element_count) return;
  int64_t known = br_inner_count(outer), width = outer->part->count;
  outer->inner = br_resized(outer->inner, known, count * width, sizeof(br_component));
  outer->element_count = count;
  for (int64_t at = known; at < count * width; at++)
    outer->inner[at].part = &outer->part->inner[at % width];
  summary->component_count += count * width - known;
}

#define BR_MOST_SKETCHED 4096

// How many buckets each component may have.
static int br_bucket_limit(const br_summary *summary) {
  int64_t count = summary->component_count;
  return count <= 64 ? 4096 : count <= 512 ? 1024 : count <= BR_MOST_SKETCHED ? 512 : 0;
}

BR_SELDOM br_summary br_empty_summary(void) {
  br_summary summary = {.weight_unit = -__DBL_MAX__, .whole = {.part = &br_outline.whole}};
  br_add_elements(&summary, &summary.whole, 1);
  return summary;
}

BR_SELDOM void br_copy_shifts(br_summary *summary, br_component *into, const br_component *from) {
  into->sketch.shift = from->sketch.shift;
  br_add_elements(summary, into, from->element_count);
  for (int64_t at = 0; at < br_inner_count(from); at++)
    br_copy_shifts(summary, &into->inner[at], &from->inner[at]);
}

// An empty summary that need not find the units and the sizes of the buckets again.
BR_SELDOM br_summary br_summary_like(const br_summary *model) {
  br_summary summary = br_empty_summary();
  summary.weight_unit = model->weight_unit;
  br_copy_shifts(&summary, &summary.whole, &model->whole);
  return summary;
}

BR_SELDOM void br_free_component(br_component *outer) {
  for (int64_t at = 0; outer->inner && at < br_inner_count(outer); at++)
    br_free_component(&outer->inner[at]);
  free(outer->inner);
  free(outer->sketch.slots);
}

BR_SELDOM void br_scale_weights(br_component *outer, double factor) {
  br_tally *tally = &outer->tally;
  tally->by_weight.weight *= factor;
  tally->by_weight.squares *= factor;
  tally->by_square.weight *= factor * factor;
  tally->by_square.squares *= factor * factor;
  if (outer->sketch.count)
    br_rebuild_sketch(&outer->sketch, outer->sketch.count, outer->sketch.shift, factor);
  for (int64_t at = 0; at < br_inner_count(outer); at++)
    br_scale_weights(&outer->inner[at], factor);
}

BR_OUTLINE void br_raise_weight_unit(br_summary *summary, double unit) {
  if (!(unit > summary->weight_unit)) return;
  double factor = br_bare_exp2(summary->weight_unit - unit);
  summary->weight_unit = unit;
  summary->weight *= factor;
  summary->square *= factor * factor;
  br_scale_weights(&summary->whole, factor);
}

BR_SELDOM void br_merge_components(br_summary *summary, br_component *into, br_component *from) {
  br_pool_tallies(&into->tally, &from->tally);
  br_merge_sketches(&into->sketch, &from->sketch, br_bucket_limit(summary));
  br_add_elements(summary, into, from->element_count);
  for (int64_t at = 0; at < br_inner_count(from); at++)
    br_merge_components(summary, &into->inner[at], &from->inner[at]);
}

// Frees `from`.
BR_SELDOM void br_merge_summaries(br_summary *into, br_summary *from) {
  br_raise_weight_unit(into, from->weight_unit);
  br_raise_weight_unit(from, into->weight_unit);
  into->drawn += from->drawn;
  into->rejected += from->rejected;
  into->infinite_weights += from->infinite_weights;
  into->weight += from->weight;
  into->square += from->square;
  br_merge_components(into, &into->whole, &from->whole);
  br_free_component(&from->whole);
}
