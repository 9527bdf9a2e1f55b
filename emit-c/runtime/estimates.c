#define BR_QUANTILE_COUNT 5
static const double br_quantile_levels[BR_QUANTILE_COUNT] = {0.025, 0.25, 0.5, 0.75, 0.975};

// A sketch in the order of its values, in which each bucket has the weight of those before it too.
typedef struct {
  br_sketch sketch;
  double low, high;
  bool is_whole;
} br_distribution;

// What a summary says of one component. NaN stands for what is not known.
typedef struct {
  char *name;
  int64_t flaws;
  double mean, error, deviation, quantiles[BR_QUANTILE_COUNT], effective_size;
  // If a quantile lies in a bucket that holds much of the mass, that bucket's width.
  double blur;
  br_distribution distribution;
} br_estimate;

// It reorders the component's sketch, which is then no hash table.
BR_SELDOM br_distribution br_distribution_of(br_component *component) {
  br_sketch sketch = component->sketch;
  br_sort_buckets(&sketch);
  for (int at = 1; at < sketch.count; at++)
    sketch.slots[at].weight += sketch.slots[at - 1].weight;
  return (br_distribution){sketch, component->tally.low, component->tally.high,
                           br_is_whole(component->part)};
}

BR_SELDOM double br_weight_before(const br_sketch *sketch, int at) {
  return at > 0 ? sketch->slots[at - 1].weight : 0;
}

// The value a fraction of the way through a bucket. The bucket of 0 holds nothing else of any size.
BR_SELDOM double br_value_within(const br_distribution *all, int at, double fraction) {
  int64_t key = all->sketch.slots[at].key, last = ((int64_t)1 << all->sketch.shift) - 1;
  int64_t step = key == 0 ? 0 : br_min_int(fraction * last, last);
  double value = br_of_rank(br_first_rank(&all->sketch, key) + step);
  if (all->is_whole && __builtin_fabs(value) < 0x1p62) value = (int64_t)value;
  return br_max_real(br_min_real(value, all->high), all->low);
}

// The least value with this share of the weight at or below it.
BR_SELDOM double br_quantile(const br_distribution *all, double level, double *blur) {
  const br_sketch *sketch = &all->sketch;
  double total = br_weight_before(sketch, sketch->count);
  int at = 0;
  while (sketch->slots[at].weight < level * total)
    at++;
  double before = br_weight_before(sketch, at), own = sketch->slots[at].weight - before;
  if (own > 0.1 * total)
    *blur = br_max_real(*blur, br_value_within(all, at, 1) - br_value_within(all, at, 0));
  return br_value_within(all, at, (level * total - before) / own);
}

BR_SELDOM double br_weight_below(const br_distribution *all, double value) {
  const br_sketch *sketch = &all->sketch;
  int64_t rank = br_rank_of(value), key = rank >> sketch->shift;
  int at = 0;
  for (int end = sketch->count; at < end;) {
    int middle = (at + end) / 2;
    if (sketch->slots[middle].key < key)
      at = middle + 1;
    else
      end = middle;
  }
  double before = br_weight_before(sketch, at);
  if (at == sketch->count || sketch->slots[at].key != key) return before;
  double fraction = (rank - br_first_rank(sketch, key)) * br_two_to(-sketch->shift);
  return before + fraction * (sketch->slots[at].weight - before);
}

// The error is that of a self-normalised importance sampler, by the delta method: the root of
// sum w^2 (x - mean)^2, over sum w. Both variances have Bessel's correction, by the effective size.
BR_SELDOM void br_estimate_moments(br_estimate *estimate, const br_tally *tally) {
  br_moments plain = tally->by_weight, squared = tally->by_square;
  double unit = br_two_to(br_distance_unit(tally)), offset = (squared.mean - plain.mean) / unit;
  estimate->mean = plain.mean;
  estimate->effective_size = plain.weight / squared.weight * plain.weight;
  if (estimate->effective_size < 1 + 1e-9) return;
  double correction = estimate->effective_size / (estimate->effective_size - 1);
  double spread = squared.squares + squared.weight * offset * offset;
  estimate->deviation = br_bare_sqrt(correction * plain.squares / plain.weight) * unit;
  estimate->error = br_bare_sqrt(correction * spread) / plain.weight * unit;
}

BR_SELDOM br_estimate br_unknown_estimate(char *name) {
  br_estimate estimate = {.name = name, .mean = BR_NAN, .error = BR_NAN, .deviation = BR_NAN};
  for (int at = 0; at < BR_QUANTILE_COUNT; at++)
    estimate.quantiles[at] = BR_NAN;
  return estimate;
}

BR_SELDOM br_estimate br_estimate_of(const br_summary *summary, br_component *component,
                                     char *name) {
  br_estimate estimate = br_unknown_estimate(name);
  estimate.flaws = component->tally.flaws;
  // What only the lightest draws have, the sketch has left out.
  if (component->tally.by_weight.weight < 1e-12 * summary->weight) return estimate;
  br_estimate_moments(&estimate, &component->tally);
  br_fit_sketch(&component->sketch, br_bucket_limit(summary));
  estimate.distribution = br_distribution_of(component);
  for (int at = 0; at < BR_QUANTILE_COUNT && component->sketch.count; at++)
    estimate.quantiles[at] =
        br_quantile(&estimate.distribution, br_quantile_levels[at], &estimate.blur);
  return estimate;
}

// Adds those of all that `outer` holds, except the sizes of arrays that never vary.
BR_SELDOM br_estimate *br_list_estimates(const br_summary *summary, br_component *outer,
                                         const br_path *way, br_estimate *next) {
  for (int64_t at = 0; at < br_inner_count(outer); at++) {
    br_component *component = &outer->inner[at];
    br_path element = {way ? way->outer : NULL, outer->part, at / outer->part->count};
    br_path path = {way ? &element : NULL, component->part, -1};
    if (component->part->kind != 'a' || component->tally.low < component->tally.high) {
      br_write_path(&path);
      *next++ = br_estimate_of(summary, component, br_take_text(0));
    }
    next = br_list_estimates(summary, component, &path, next);
  }
  return next;
}

// Of the mean weight, in which a rejected draw counts as 0.
BR_SELDOM br_estimate br_estimate_log_mass(const br_summary *summary) {
  br_estimate estimate = br_unknown_estimate("log_mass");
  double drawn = summary->drawn;
  estimate.mean = br_bare_log(summary->weight / drawn) + summary->weight_unit * BR_LOG_TWO;
  estimate.effective_size = summary->weight / summary->square * summary->weight;
  double excess = drawn / estimate.effective_size - 1;
  if (drawn > 1) estimate.error = excess < 1e-12 ? 0 : br_bare_sqrt(excess / (drawn - 1));
  return estimate;
}

BR_SELDOM br_estimate br_estimate_rejections(const br_summary *summary) {
  br_estimate estimate = br_unknown_estimate("rejected");
  double drawn = estimate.effective_size = summary->drawn;
  estimate.mean = summary->rejected / drawn;
  estimate.error = br_bare_sqrt(estimate.mean * (1 - estimate.mean) / (drawn - 1));
  return estimate;
}

#define BR_LONGEST_FIGURE 40

BR_SELDOM int br_decimal_exponent(double x) {
  return (int)(br_bare_log(__builtin_fabs(x)) / 2.302585092994046 + 400 + 1e-12) - 400;
}

// Shows a value down to the second digit of its error. One with no error has up to 15 digits.
BR_SELDOM int br_show_figure(char *text, double value, double error) {
  if (value != value) return sprintf(text, "-");
  if (error == 0 || value == 0 || value - value != 0) return sprintf(text, "%.15g", value);
  int size = br_decimal_exponent(value);
  int digits = error < BR_INFINITY ? size - br_decimal_exponent(error) + 2 : 4;
  digits = br_min_int(br_max_int(digits, 2), 15);
  if (size < -5 || size > 14) return sprintf(text, "%.*e", digits - 1, value);
  return sprintf(text, "%.*f", (int)br_max_int(digits - 1 - size, 0), value);
}
