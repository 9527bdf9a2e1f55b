#define BR_HISTOGRAM_WIDTH 60

// Equal bins, each a number of characters wide.
typedef struct {
  double start, step;
  int count, width;
  // What the first and the last bin stand for.
  double low, high;
} br_bins;

// They leave out the far tails, which would squeeze the rest into one bin.
BR_SELDOM br_bins br_choose_bins(const br_estimate *estimate) {
  const br_distribution *all = &estimate->distribution;
  double blur = 0, low = br_quantile(all, 0.001, &blur), high = br_quantile(all, 0.999, &blur);
  double lower = estimate->quantiles[1], upper = estimate->quantiles[3];
  if (lower < upper && !(all->is_whole && high - low < BR_HISTOGRAM_WIDTH)) {
    low = br_max_real(low, lower - 5 * (upper - lower));
    high = br_min_real(high, upper + 5 * (upper - lower));
  }
  if (!all->is_whole || high - low > 0x1p52) {
    // The last bin reaches just past the highest value.
    double step = (high / BR_HISTOGRAM_WIDTH - low / BR_HISTOGRAM_WIDTH) * 1.0001;
    return (br_bins){low, step, BR_HISTOGRAM_WIDTH, 1, low, high};
  }
  int64_t span = (int64_t)(high - low), step = span / BR_HISTOGRAM_WIDTH + 1;
  int count = span / step + 1;
  return (br_bins){low - 0.5, step, count, BR_HISTOGRAM_WIDTH / count, low, high};
}

BR_SELDOM void br_write_bars(const br_estimate *estimate, br_bins bins, int line, int height) {
  static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  double weights[BR_HISTOGRAM_WIDTH], most = 0;
  for (int bin = 0; bin < bins.count; bin++) {
    weights[bin] = br_weight_below(&estimate->distribution, bins.start + (bin + 1) * bins.step) -
                   br_weight_below(&estimate->distribution, bins.start + bin * bins.step);
    most = br_max_real(weights[bin], most);
  }
  for (int at = 0; at < bins.count * bins.width; at++) {
    bool is_gap = bins.width > 2 && at % bins.width == bins.width - 1;
    int eighths =
        most > 0 && !is_gap ? (int)(weights[at / bins.width] / most * 8 * height + 0.8) : 0;
    br_write_text(blocks[br_min_int(br_max_int(eighths - 8 * (height - 1 - line), 0), 8)]);
  }
}

BR_SELDOM void br_end_line(void) {
  while (br_pending.used && br_pending.text[br_pending.used - 1] == ' ')
    br_pending.used--;
  br_write_text("\n");
}

// Writes the name, padded to a width in characters.
BR_SELDOM void br_write_label(const char *name, int width) {
  br_write_text(name);
  for (; *name; name++)
    width -= (*name & 0xc0) != 0x80;
  while (width-- > 0)
    br_write_text(" ");
}

// A tall one has its range below it, and one of a single line has it at its ends.
BR_SELDOM void br_write_histogram(const br_estimate *estimate, int label_width, int height) {
  if (!estimate->distribution.sketch.count) return;
  br_bins bins = br_choose_bins(estimate);
  if (!(bins.low < bins.high)) return;
  char low[BR_LONGEST_FIGURE], high[BR_LONGEST_FIGURE];
  double precision = estimate->distribution.is_whole ? 0 : 10 * bins.step;
  br_show_figure(low, bins.low, precision);
  br_show_figure(high, bins.high, precision);
  if (height > 1) br_write_text("\n");
  for (int line = 0; line < height; line++) {
    br_write_label(line == 0 ? estimate->name : "", label_width + 2);
    if (height == 1) br_write_format("%9s ", low);
    br_write_bars(estimate, bins, line, height);
    if (height == 1) br_write_format(" %s", high);
    br_end_line();
  }
  if (height == 1) return;
  br_write_label("", label_width + 2);
  int rest = bins.count * bins.width - (bins.width > 2) - (int)strlen(low);
  br_write_format("%s%*s\n", low, rest, high);
}
