#define BR_FIGURE_COUNT (3 + BR_QUANTILE_COUNT)

#define BR_LEAST_TRUSTED_SIZE 100

BR_SELDOM double br_figure(const br_estimate *estimate, int column) {
  double moments[] = {estimate->mean, estimate->error, estimate->deviation};
  return column < 3 ? moments[column] : estimate->quantiles[column - 3];
}

BR_SELDOM int br_show_cell(char *text, const br_estimate *estimate, int column) {
  double error = column < 3 ? estimate->error : 10 * estimate->error;
  if (column >= 3 && estimate->distribution.is_whole) error = 0;
  return br_show_figure(text, br_figure(estimate, column), error);
}

BR_SELDOM void br_write_estimates(const br_estimate *first, const br_estimate *end) {
  static const char *const titles[BR_FIGURE_COUNT] = {"mean", "error", "deviation", "2.5%",
                                                      "25%",  "50%",   "75%",       "97.5%"};
  char text[BR_LONGEST_FIGURE];
  int label_width = 0, widths[BR_FIGURE_COUNT];
  for (const br_estimate *row = first; row < end; row++)
    label_width = br_max_int(label_width, strlen(row->name));
  br_write_text("\n");
  br_write_label("", label_width);
  for (int column = 0; column < BR_FIGURE_COUNT; column++) {
    widths[column] = strlen(titles[column]);
    for (const br_estimate *row = first; row < end; row++)
      widths[column] = br_max_int(widths[column], br_show_cell(text, row, column));
    br_write_format("  %*s", widths[column], titles[column]);
  }
  br_write_text("\n");
  for (const br_estimate *row = first; row < end; row++) {
    br_write_label(row->name, label_width);
    for (int column = 0; column < BR_FIGURE_COUNT; column++) {
      br_show_cell(text, row, column);
      br_write_format("  %*s", widths[column], text);
    }
    br_write_text("\n");
  }
  int height = end - first <= 6 ? 4 : 1;
  if (height == 1 && first->distribution.sketch.count) br_write_text("\n");
  for (const br_estimate *row = first; row < end; row++)
    br_write_histogram(row, label_width, height);
}

BR_SELDOM void br_write_totals(const br_summary *summary, const br_estimate *mass) {
  char value[BR_LONGEST_FIGURE], error[BR_LONGEST_FIGURE];
  br_write_format("draws           %lld", (long long)summary->drawn);
  if (summary->drawn < br_run.identity.count)
    br_write_format(" of %lld (interrupted)", (long long)br_run.identity.count);
  br_write_format("\nseed            %llu\n", (unsigned long long)br_run.identity.seed);
  br_write_format("rejected        %lld (%.4g%%)\n", (long long)summary->rejected,
                  100.0 * summary->rejected / summary->drawn);
  br_write_format("effective size  %.*f\n", mass->effective_size < 10, mass->effective_size);
  br_show_figure(value, mass->mean, mass->error);
  br_show_figure(error, mass->error, mass->error);
  br_write_format("log mass        %s ± %s\n", value, error);
}

BR_SELDOM void br_write_csv_estimate(const br_estimate *estimate, int64_t drawn) {
  br_write_text(estimate->name);
  for (int column = 0; column < BR_FIGURE_COUNT; column++) {
    double figure = br_figure(estimate, column);
    br_write_format(figure == figure ? ",%.17g" : ",NA", figure);
  }
  br_write_format(",%.17g,%lld\n", estimate->effective_size, (long long)drawn);
}

// Each kind of doubt names the first component that it concerns.
BR_SELDOM void br_warn_of_doubts(const br_summary *summary, const br_estimate *mass,
                                 const br_estimate *first, const br_estimate *end) {
  const br_estimate *scarce = NULL, *blurred = NULL, *non_finite = NULL, *tiny = NULL;
  for (const br_estimate *row = end; row > first;) {
    if ((--row)->effective_size < BR_LEAST_TRUSTED_SIZE)
      scarce = row;
    else if (row->blur > 0)
      blurred = row;
    if (row->flaws & BR_HAS_NON_FINITE) non_finite = row;
    if (row->flaws & BR_HAS_UNDERFLOW) tiny = row;
  }
  if (mass->effective_size < BR_LEAST_TRUSTED_SIZE)
    br_warn("the effective size is %.3g, too small to trust this summary or its errors; make more "
            "draws, or draw nearer to where the weight is",
            mass->effective_size);
  else if (scarce)
    br_warn("few draws have `%s`: its effective size is %.3g, too small to trust", scarce->name,
            scarce->effective_size);
  if (blurred)
    br_warn("the quantiles of `%s` are known only within %.2g", blurred->name, blurred->blur);
  if (non_finite)
    br_warn("some values of `%s` are NaN, infinite or too large for a double, and are left out",
            non_finite->name);
  if (tiny) br_warn("some values of `%s` are too small for a double, and count as 0", tiny->name);
  if (!br_bucket_limit(summary))
    br_warn("a draw has more than %d numbers, so there are no quantiles", BR_MOST_SKETCHED);
}

#define BR_NO_MASS "the measure has no mass, or too little to find with so many draws"

BR_SELDOM void br_require_mass(const br_summary *summary) {
  long long drawn = summary->drawn;
  if (drawn == 0) br_give_up(1, "there are no draws to summarise");
  if (summary->infinite_weights)
    br_give_up(1,
               "%lld of %lld draws have a weight that is infinite or NaN, so there is no summary",
               (long long)summary->infinite_weights, drawn);
  if (summary->rejected == drawn) br_give_up(1, "all %lld draws were rejected: " BR_NO_MASS, drawn);
  if (summary->weight == 0)
    br_give_up(1, "all %lld draws %s weight 0: " BR_NO_MASS, drawn,
               summary->rejected ? "were rejected or have" : "have");
}

// It uses up the summary.
BR_SELDOM void br_report_summary(br_summary *summary) {
  br_require_mass(summary);
  br_pending.is_held = true;
  br_estimate *first = br_resized(NULL, 0, summary->component_count, sizeof(br_estimate));
  br_estimate *end = br_list_estimates(summary, &summary->whole, NULL, first);
  br_estimate mass = br_estimate_log_mass(summary), rejections = br_estimate_rejections(summary);
  if (br_run.format == BR_LINES) {
    br_write_totals(summary, &mass);
    if (end > first) br_write_estimates(first, end);
  } else {
    br_write_text("name,mean,error,deviation,q2.5,q25,q50,q75,q97.5,effective_size,draws\n");
    for (const br_estimate *row = first; row < end; row++)
      br_write_csv_estimate(row, summary->drawn);
    br_write_csv_estimate(&mass, summary->drawn);
    br_write_csv_estimate(&rejections, summary->drawn);
  }
  br_flush();
  br_warn_of_doubts(summary, &mass, first, end);
  while (end > first)
    free((--end)->name);
  free(first);
  br_free_component(&summary->whole);
}
