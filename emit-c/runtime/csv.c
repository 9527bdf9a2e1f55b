// The columns are those of the first draw that is accepted, with every case of its sums.
static struct {
  // Null until they are known.
  char *header;
  bool is_offered;
  // The header of the output, which may be another rank's.
  char *written;
  // Of the arrays, in the order of the columns.
  br_tape sizes;
} br_columns;

#define BR_RAGGED_DRAWS                                                                            \
  "the draws have arrays of different sizes, which fit no one set of columns; use --csv=long"

// In spellings that both pandas and R read.
BR_OUTLINE void br_write_csv_float(double value) {
  if (__builtin_fabs(value) < BR_INFINITY)
    br_write_float(value);
  else
    br_write_text(value > 0 ? "Inf" : value < 0 ? "-Inf" : "NaN");
}

BR_OUTLINE void br_write_csv_number(const br_draw_part *part, const br_datum *number) {
  if (part->kind == 'p' && number[1].real != 0)
    br_write_exp(number[1].real);
  else if (part->kind == 'p' || part->kind == 'r')
    br_write_csv_float(number->real);
  else
    br_write_int(number->whole);
}

BR_OUTLINE void br_write_log_weight(const br_datum *record) {
  if (br_outline.weight_length)
    br_write_csv_float(br_bare_log(record[0].real) + record[1].real);
  else
    br_write_text("0.0");
  br_write_text("\n");
}

// These three take the numbers of what `outer` holds, and give those that follow. The numbers of a
// case that the draw is not in are null.
BR_SELDOM const br_datum *br_name_columns(const br_draw_part *outer, const br_datum *numbers,
                                          const br_path *way) {
  for (const br_draw_part *part = outer->inner; part < outer->inner + outer->count; part++) {
    int64_t count = numbers && br_repeats(part) ? numbers->whole : 0;
    br_path path = {way, part, -1};
    if (part->kind == 'a') {
      *(int64_t *)br_extend(&br_columns.sizes) = count;
    } else {
      br_write_path(&path);
      br_write_text(",");
    }
    if (numbers) numbers += br_own_length(part);
    if (part->kind == 'c' && count == 0) br_name_columns(part, NULL, &path);
    while (++path.index < count)
      numbers = br_name_columns(part, numbers, &path);
  }
  return numbers;
}

BR_OUTLINE const br_datum *br_write_cells(const br_draw_part *outer, const br_datum *numbers,
                                          const int64_t **sizes) {
  for (const br_draw_part *part = outer->inner; part < outer->inner + outer->count; part++) {
    const br_datum *own = numbers;
    if (numbers) numbers += br_own_length(part);
    if (part->kind == 'a') {
      int64_t size = *(*sizes)++;
      if (own && own->whole != size) br_fail(br_program_name, BR_RAGGED_DRAWS);
      while (size-- > 0)
        numbers = br_write_cells(part, numbers, sizes);
      continue;
    }
    if (!own)
      br_write_text("NA");
    else if (part->kind == 'b' || part->kind == 'c')
      br_write_text(own->whole ? "TRUE" : "FALSE");
    else
      br_write_csv_number(part, own);
    br_write_text(",");
    if (part->kind == 'c' && own && own->whole)
      numbers = br_write_cells(part, numbers, sizes);
    else if (part->kind == 'c')
      br_write_cells(part, NULL, sizes);
  }
  return numbers;
}

BR_OUTLINE const br_datum *br_write_long_rows(const br_draw_part *outer, const br_datum *numbers,
                                              const br_path *way, int64_t draw) {
  for (const br_draw_part *part = outer->inner; part < outer->inner + outer->count; part++) {
    int64_t count = br_repeats(part) ? numbers->whole : 0;
    br_path path = {way, part, -1};
    br_write_int(draw);
    br_write_text(",");
    br_write_path(&path);
    br_write_text(",");
    br_write_csv_number(part, numbers);
    br_write_text(",");
    br_write_log_weight(br_records.start);
    numbers += br_own_length(part);
    while (++path.index < count)
      numbers = br_write_long_rows(part, numbers, &path, draw);
  }
  return numbers;
}

// Takes back what this thread has written since `start`. The caller frees it.
BR_SELDOM char *br_take_text(size_t start) {
  char *text = br_copy_of_text(br_reserve(1) - (br_pending.used - start), br_pending.used - start);
  br_pending.used = start;
  return text;
}

static bool br_lacks_columns(void) {
  return br_run.format != BR_LINES && !br_run.summarises && !br_columns.header;
}

BR_SELDOM void br_choose_columns(const br_datum *numbers) {
  size_t start = br_pending.used;
  br_pending.is_held = true;
  if (br_run.format == BR_LONG_CSV)
    br_write_text("draw,name,value,");
  else
    br_name_columns(&br_outline.whole, numbers, NULL);
  br_write_text("log_weight\n");
  br_columns.header = br_take_text(start);
}

// Turns this thread's records into text. In the long form there is at most one, of this draw.
static void br_write_csv_rows(int64_t rows, int64_t draw) {
  for (const br_datum *record = br_records.start; rows-- > 0;) {
    const br_datum *numbers = record + br_outline.weight_length;
    if (!br_columns.header) br_choose_columns(numbers);
    if (br_run.format == BR_LONG_CSV) {
      br_write_long_rows(&br_outline.whole, numbers, NULL, draw);
    } else {
      const int64_t *sizes = br_columns.sizes.data;
      numbers = br_write_cells(&br_outline.whole, numbers, &sizes);
      br_write_log_weight(record);
    }
    record = numbers;
  }
}

// Writes the header before the first row. Ranks find their columns apart, so each offers its own.
BR_SELDOM void br_offer_header(const char *header) {
  if (!br_columns.written) {
    br_columns.written = br_copy_of_text(header, strlen(header));
    br_send(header, strlen(header));
  } else if (strcmp(header, br_columns.written) != 0) {
    br_give_up(1, BR_RAGGED_DRAWS);
  }
}
