// Consecutive records with the same sizes and cases form a table, which is tallied by columns.
#define BR_MOST_ROWS 512

// It holds only the rows that weigh enough to count.
typedef struct {
  br_summary *summary;
  int count;
  const br_datum *rows[BR_MOST_ROWS];
  double weights[BR_MOST_ROWS];
} br_table;

// Sets the summary's unit by the heaviest of the records.
static void br_find_weight_unit(br_summary *summary, const br_datum *records, int64_t length,
                                int count) {
  double scale = 0, power = -BR_INFINITY;
  for (const br_datum *weight = records; count-- > 0; weight += length) {
    if (BR_RARE(!(weight[0].real < BR_INFINITY)))
      summary->infinite_weights++;
    else if (weight[1].real == 0)
      scale = br_max_real(weight[0].real, scale);
    else
      power = br_max_real(weight[1].real, power);
  }
  double unit = br_max_real(power / BR_LOG_TWO, scale ? br_binary_exponent(scale) : -BR_INFINITY);
  if (__builtin_fabs(unit) < 0x1p52) unit = ((int64_t)unit + 8) & -8;
  br_raise_weight_unit(summary, unit);
}

static void br_fill_table(br_table *table, const br_datum *records, int64_t length, int count) {
  br_summary *summary = table->summary;
  if (!br_outline.weight_length) {
    if (summary->weight_unit < 0) br_raise_weight_unit(summary, 0);
    for (int row = 0; row < count; row++)
      table->rows[row] = records + row * length, table->weights[row] = 1;
    summary->weight += table->count = count;
    summary->square += count;
    return;
  }
  br_find_weight_unit(summary, records, length, count);
  double unit = summary->weight_unit, total = 0, square = 0;
  // In two halves, since the whole may be out of a double's range.
  double half = br_two_to(br_max_real(br_min_real(-unit, 2000), -4000) / 2);
  int kept = 0;
  for (const br_datum *row = records; count-- > 0; row += length) {
    double weight = row[1].real == 0 ? row[0].real * half * half
                                     : br_bare_exp2(row[1].real / BR_LOG_TWO - unit);
    table->rows[kept] = row;
    table->weights[kept] = weight;
    kept += (weight > 0x1p-400) & (weight < BR_INFINITY);
  }
  for (int row = 0; row < kept; row++)
    total += table->weights[row], square += table->weights[row] * table->weights[row];
  table->count = kept;
  summary->weight += total;
  summary->square += square;
}

// A prob as a double, which cannot hold every one.
static inline double br_plain_prob(const br_datum *prob, int64_t *flaws) {
  double power = prob[1].real / BR_LOG_TWO;
  if (power == 0) return prob[0].real;
  if (power <= -1022) *flaws |= BR_HAS_UNDERFLOW;
  return power > 1023 ? BR_INFINITY : br_bare_exp2(power);
}

// Values, each with the weight of the rows that have it and the sum of those weights' squares.
typedef struct {
  int count;
  int64_t flaws;
  double values[BR_MOST_ROWS], weights[BR_MOST_ROWS], squares[BR_MOST_ROWS];
} br_column;

static void br_list_rows(br_column *column, const br_table *table, char kind, int64_t at) {
  int count = 0;
  for (int row = 0; row < table->count; row++) {
    const br_datum *number = table->rows[row] + at;
    double value = kind == 'r'   ? number->real
                   : kind == 'p' ? br_plain_prob(number, &column->flaws)
                                 : (double)number->whole;
    double weight = column->weights[count] = table->weights[row];
    column->squares[count] = weight * weight;
    column->values[count] = value;
    if (BR_RARE(!(__builtin_fabs(value) < BR_INFINITY)))
      column->flaws |= BR_HAS_NON_FINITE;
    else
      count++;
  }
  column->count = count;
}

// Lists each value once, if all are small whole numbers, as counts and bools are.
static bool br_list_small_values(br_column *column, const br_table *table, int64_t at) {
  enum { SMALL = 32 };
  double sums[SMALL][2] = {{0}};
  for (int row = 0; row < table->count; row++) {
    uint64_t value = table->rows[row][at].whole;
    if (value >= SMALL) return false;
    sums[value][0] += table->weights[row];
    sums[value][1] += table->weights[row] * table->weights[row];
  }
  for (int value = 0; value < SMALL; value++) {
    column->values[column->count] = value;
    column->weights[column->count] = sums[value][0];
    column->squares[column->count] = sums[value][1];
    column->count += sums[value][0] > 0;
  }
  return true;
}

// In two passes, so that a mean far from 0 costs the deviation no digits.
static br_tally br_tally_of(const br_column *column) {
  double low = BR_INFINITY, high = -BR_INFINITY;
  br_moments plain = {0, 0, 0}, squared = plain;
  for (int at = 0; at < column->count; at++) {
    double value = column->values[at], share = value / BR_MOST_ROWS;
    low = br_min_real(value, low), high = br_max_real(value, high);
    plain.weight += column->weights[at], plain.mean += column->weights[at] * share;
    squared.weight += column->squares[at], squared.mean += column->squares[at] * share;
  }
  plain.mean = br_min_real(br_max_real(plain.mean / plain.weight * BR_MOST_ROWS, low), high);
  squared.mean = br_min_real(br_max_real(squared.mean / squared.weight * BR_MOST_ROWS, low), high);
  double per_unit = br_two_to(-br_distance_unit(&(br_tally){.low = low, .high = high}));
  for (int at = 0; at < column->count; at++) {
    double value = column->values[at] * per_unit;
    double distance = value - plain.mean * per_unit, other = value - squared.mean * per_unit;
    plain.squares += column->weights[at] * distance * distance;
    squared.squares += column->squares[at] * other * other;
  }
  return (br_tally){plain, squared, low, high, column->flaws};
}

BR_OUTLINE void br_tally_column(const br_table *table, br_component *component, int64_t at) {
  br_column column;
  column.flaws = column.count = 0;
  if (!br_is_whole(component->part) || table->count < 32 ||
      !br_list_small_values(&column, table, at))
    br_list_rows(&column, table, component->part->kind, at);
  br_tally tally = br_tally_of(&column);
  br_pool_tallies(&component->tally, &tally);
  int limit = br_bucket_limit(table->summary);
  br_expect_buckets(&component->sketch, column.count, limit);
  for (int row = 0; limit && row < column.count; row++)
    if (column.weights[row] >= BR_LEAST_SKETCHED)
      br_add_to_sketch(&component->sketch, br_rank_of(column.values[row]), column.weights[row],
                       limit);
}

// Tallies what `outer` holds in a table whose first record is `model`, and gives the next column.
BR_OUTLINE int64_t br_tally_columns(const br_table *table, br_component *outer,
                                    int64_t element_count, const br_datum *model, int64_t at) {
  br_add_elements(table->summary, outer, element_count);
  for (int64_t number = 0; number < element_count * outer->part->count; number++) {
    br_component *component = &outer->inner[number];
    if (table->count) br_tally_column(table, component, at);
    if (br_repeats(component->part))
      at = br_tally_columns(table, component, model[at].whole, model, at + 1);
    else
      at += br_own_length(component->part);
  }
  return at;
}

// Uses up this thread's records, of which there are at most BR_MOST_ROWS.
static void br_tally_records(br_summary *summary, int count) {
  const br_draw_part *whole = &br_outline.whole;
  int start = br_outline.weight_length;
  br_table table;
  table.summary = summary;
  for (const br_datum *first = br_records.start; count > 0;) {
    int64_t length = br_end_of_likeness(whole, first, first, start);
    int rows = whole->inner_length < 0 ? 1 : count;
    while (rows < count && br_end_of_likeness(whole, first, first + rows * length, start) >= 0)
      rows++;
    br_fill_table(&table, first, length, rows);
    br_tally_columns(&table, &summary->whole, 1, first, start);
    first += rows * length;
    count -= rows;
  }
  br_records.end = br_records.start;
}
