// Consecutive batches of draws, of one size, that threads may share. Their results are used in
// order.
typedef struct {
  br_closure *draw;
  // The fewest draws that are worth a call.
  int64_t least_size;
  // What is left of this process's range.
  int64_t first, end;
  int64_t batch_size, batch_count;
  size_t longest_text;
  double started;
  // For a summary: how many draws are tallied at once, how many are made between looks at the
  // signals, and what each batch's own summary starts from.
  int64_t table_size, slice_size;
  br_summary model;
} br_round;

// Batches grow while they are quick and their text is short, so the first lines come at once and
// memory stays constant. One thread draws until the columns of a CSV are known.
BR_SELDOM int64_t br_plan_text(br_round *round, int threads, double seconds) {
  const int batches_each = threads > 1 ? 16 : 1;
  int64_t left = round->end - round->first;
  if (round->batch_count == 0)
    round->batch_size = round->least_size;
  else if (seconds < 0.001 * batches_each && round->longest_text < 48 << 10 &&
           round->batch_size < left)
    round->batch_size *= 2;
  return br_lacks_columns() ? 1 : threads * batches_each;
}

// Sums round by their grouping, so here the batches depend on the draws so far, and never on the
// clock or the threads. They grow until merging one costs next to nothing.
BR_SELDOM int64_t br_plan_summary(br_round *round, double seconds) {
  const int64_t batch_count = 256, least = round->least_size;
  int64_t numbers = br_total.component_count + 1, done = round->batch_count * round->batch_size;
  int64_t most = br_min_int(br_run.count / br_ranks.size / batch_count, (1 << 22) / (numbers + 6));
  round->batch_size = br_min_int(br_total.drawn / 16, most);
  round->batch_size = br_max_int(round->batch_size / least, 1) * least;
  round->table_size = br_max_int(br_min_int((1 << 16) / numbers, BR_MOST_ROWS) / least, 1) * least;
  round->slice_size = least;
  while (round->slice_size < round->table_size && round->slice_size * seconds < 0.001 * done)
    round->slice_size *= 2;
  br_free_component(&round->model.whole);
  round->model = br_summary_like(&br_total);
  return batch_count;
}

// Says whether any draws are left.
BRAIDC_API bool br_next_round(br_round *round, int threads) {
  double seconds = br_seconds() - round->started;
  if (round->batch_count == 0) br_start_drawing();
  round->first += br_min_int(round->batch_count * round->batch_size, round->end - round->first);
  while (round->first == round->end) {
    if (br_next_range(&round->first, &round->end)) continue;
    br_free_component(&round->model.whole);
    return false;
  }
  int64_t most =
      br_run.summarises ? br_plan_summary(round, seconds) : br_plan_text(round, threads, seconds);
  round->batch_count = br_min_int((round->end - round->first - 1) / round->batch_size + 1, most);
  round->started = br_seconds();
  return true;
}

typedef struct {
  const br_round *round;
  int64_t first, count;
} br_batch;

static br_batch br_batch_of(const br_round *round, int64_t number) {
  int64_t first = round->first + number * round->batch_size;
  return (br_batch){round, first, br_min_int(round->end - first, round->batch_size)};
}

// Gives how many of the draws were accepted.
static int64_t br_draw_range(const br_round *round, int64_t first, int64_t count) {
  int64_t rejected = br_pending.rejections;
  ((void (*)(br_closure *, int64_t, int64_t))round->draw->code)(round->draw, first, count);
  return count - (br_pending.rejections - rejected);
}

// Of the batch that this thread is on.
static __thread br_summary br_batch_summary;

// A signal cuts the batch short.
static void br_summarise_batch(const br_batch *batch) {
  const br_round *round = batch->round;
  br_summary *summary = &br_batch_summary;
  *summary = br_summary_like(&round->model);
  while (summary->drawn < batch->count && !br_is_interrupted()) {
    int64_t end = br_min_int(summary->drawn + round->table_size, batch->count), accepted = 0;
    while (summary->drawn < end && !br_is_interrupted()) {
      int64_t count = br_min_int(round->slice_size, end - summary->drawn);
      accepted += br_draw_range(round, batch->first + summary->drawn, count);
      summary->drawn += count;
    }
    br_tally_records(summary, accepted);
  }
  summary->rejected = br_pending.rejections;
}

// A summary's records are dropped.
static void br_print_batch(void *context) {
  const br_batch *batch = context;
  int64_t step = br_run.format == BR_LONG_CSV ? 1 : batch->count;
  for (int64_t first = batch->first; first < batch->first + batch->count; first += step) {
    br_records.end = br_records.start;
    int64_t accepted = br_draw_range(batch->round, first, step);
    if (br_run.format != BR_LINES && !br_run.summarises) br_write_csv_rows(accepted, first);
  }
}

static void br_run_batch(void *batch) {
  if (br_run.summarises)
    br_summarise_batch(batch);
  else
    br_print_batch(batch);
}

// Says whether every draw succeeded.
BRAIDC_API bool br_draw_batch(const br_round *round, int64_t number) {
  br_batch batch = br_batch_of(round, number);
  br_failure failure;
  br_pending.is_held = true;
  br_pending.rejections = 0;
  return br_attempt(br_run_batch, &batch, &failure);
}

// A batch that failed is drawn again one by one, so that exactly the draws before the first
// failure are written, however the batches were cut.
BR_SELDOM void br_find_failure(br_batch whole) {
  br_batch one = {whole.round, whole.first, 1};
  br_failure failure;
  br_pending.used = br_pending.rejections = 0;
  for (; one.first < whole.first + whole.count; one.first++) {
    size_t written = br_pending.used;
    if (br_attempt(br_print_batch, &one, &failure)) continue;
    br_pending.used = written;
    br_deliver_text();
    br_clear_progress();
    br_report(&failure);
    br_stop(1);
  }
  // Only a lack of memory passes, and text is whole again, but a summary is not.
  if (br_run.summarises) br_give_up(1, "there is no memory left");
}

BRAIDC_API void br_write_batch(br_round *round, int64_t number, bool succeeded) {
  br_batch batch = br_batch_of(round, number);
  if (!succeeded) br_find_failure(batch);
  br_run.drawn += br_run.summarises ? br_batch_summary.drawn : batch.count;
  br_run.rejected += br_pending.rejections;
  if (br_pending.used > round->longest_text) round->longest_text = br_pending.used;
  if (br_run.summarises)
    br_merge_summaries(&br_total, &br_batch_summary);
  else
    br_deliver_text();
  if (br_is_interrupted()) {
    br_conclude();
    br_die_of(br_interruption);
    br_stop(128 + br_interruption);
  }
  if (br_ranks.rank > 0) return;
  br_show_progress();
  br_watch_rejections();
}

BRAIDC_API void br_batches(br_closure *draw, int64_t least_size) {
  for (br_round round = {.draw = draw, .least_size = least_size}; br_next_round(&round, 1);)
    for (int64_t batch = 0; batch < round.batch_count; batch++)
      br_write_batch(&round, batch, br_draw_batch(&round, batch));
}
