static bool br_is_record(const br_type *type) {
  return type->kind == BR_RECORD_TYPE || type->kind == BR_TUPLE_TYPE;
}

static const br_type *br_require_type(bool fits, const br_type *type, const char *what) {
  if (!fits) BR_REFUSE("expected %s, found the type %s", what, type->name);
  return type;
}

static const br_type *br_as_record(const br_type *type) {
  return br_require_type(br_is_record(type), type, "a record");
}

static const br_type *br_as_sum(const br_type *type) {
  return br_require_type(type->kind == BR_SUM_TYPE, type, "a sum");
}

static const br_type *br_as_array(const br_type *type) {
  return br_require_type(type->kind == BR_ARRAY_TYPE, type, "an array");
}

static const br_type *br_as_array_of_records(const br_type *type) {
  return br_require_type(type->element && br_is_record(type->element), type, "an array of records");
}

static int br_part_labelled(const br_type *type, const char *label) {
  for (int part = 0; part < type->part_count; part++)
    if (strcmp(type->parts[part].label, label) == 0) return part;
  BR_REFUSE("the type %s has no %s `%s`", type->name,
            type->kind == BR_SUM_TYPE ? "variant" : "field", label);
}

static void br_serve_fields(br_words words) {
  const br_type *type = br_type_named(words.at[0]);
  (type->element ? br_as_array_of_records : br_as_record)(type);
  for (int part = 0; part < type->part_count; part++)
    fprintf(br_server.replies, "%s %s\n", type->parts[part].label, type->parts[part].type->name);
}

static void br_serve_new(br_words words) {
  const br_type *type = br_as_record(br_type_named(words.at[1]));
  br_variable *record = br_name_new_variable(words.at[0], type);
  br_join_parts(record, 0, type, br_parts_named(br_words_from(words, 2), type, true));
}

static void br_serve_project(br_words words) {
  const br_variable *from = br_variable_named(words.at[1]);
  (from->type->element ? br_as_array_of_records : br_as_record)(from->type);
  int part = br_part_labelled(from->type, words.at[2]);
  br_project(br_name_new_variable(words.at[0], from->type->parts[part].type), from, part);
}

static void br_serve_variants(br_words words) {
  const br_type *type = br_as_sum(br_type_named(words.at[0]));
  for (int variant = 0; variant < type->part_count; variant++) {
    const br_type *payload = type->parts[variant].type;
    br_reply(type->parts[variant].label);
    for (int part = 0; part < payload->part_count; part++)
      fprintf(br_server.replies, "- %s\n", payload->parts[part].type->name);
  }
}

static void br_serve_construct(br_words words) {
  const br_type *type = br_as_sum(br_type_named(words.at[1]));
  int variant = br_part_labelled(type, words.at[2]);
  br_variable *sum = br_name_new_variable(words.at[0], type);
  br_construct(sum, variant,
               br_parts_named(br_words_from(words, 3), type->parts[variant].type, true));
}

static const br_part *br_held_variant(const br_variable *sum) {
  const br_part *variants = br_as_sum(sum->type)->parts;
  return &variants[br_variant_of(sum)];
}

static void br_serve_destruct(br_words words) {
  const br_variable *sum = br_variable_named(words.at[0]);
  br_destruct(sum, br_parts_named(br_words_from(words, 1), br_held_variant(sum)->type, false));
}

static void br_serve_variant(br_words words) {
  br_reply(br_held_variant(br_variable_named(words.at[0]))->label);
}

// One for each axis of the type.
static int64_t *br_numbers_in(br_words words, const br_type *type, const char *what) {
  br_require_count(words, br_as_array(type)->rank, what);
  int64_t *numbers = br_scratch(words.count * sizeof *numbers);
  for (int axis = 0; axis < words.count; axis++) {
    const char *word = words.at[axis];
    if (br_integer_word(word, word + strlen(word), true, 8, &numbers[axis]) != BR_WORD_FITS)
      BR_REFUSE("expected an integer, found `%s`", word);
  }
  return numbers;
}

static void br_serve_rank(br_words words) {
  fprintf(br_server.replies, "%d\n", br_as_array(br_type_named(words.at[0]))->rank);
}

static void br_serve_elemtype(br_words words) {
  br_reply(br_as_array(br_type_named(words.at[0]))->element->name);
}

static void br_serve_shape(br_words words) {
  const br_variable *array = br_variable_named(words.at[0]);
  for (int axis = 0; axis < br_as_array(array->type)->rank; axis++)
    fprintf(br_server.replies, "%lld\n", (long long)array->leaves->shape[axis]);
}

static void br_serve_new_array(br_words words) {
  const br_type *type = br_as_array(br_type_named(words.at[1]));
  br_words sizes = {br_min_int(words.count - 2, type->rank), words.at + 2};
  const int64_t *shape = br_numbers_in(sizes, type, "sizes");
  br_variable *array = br_name_new_variable(words.at[0], type);
  int64_t count = br_set_shape(array, shape);
  br_words names = br_words_from(words, 2 + type->rank);
  br_require_count(names, count, "elements");
  br_variable **elements = br_scratch(count * sizeof *elements);
  for (int64_t place = 0; place < count; place++)
    elements[place] = br_variable_of_type(names.at[place], type->element);
  br_fill_array(array, elements, count);
}

static void br_serve_set(br_words words) {
  br_variable *array = br_variable_named(words.at[0]);
  const int64_t *indices = br_numbers_in(br_words_from(words, 2), array->type, "indices");
  br_set_element(array, indices, br_variable_of_type(words.at[1], array->type->element));
}

static void br_serve_index(br_words words) {
  const br_variable *array = br_variable_named(words.at[1]);
  const int64_t *indices = br_numbers_in(br_words_from(words, 2), array->type, "indices");
  br_get_element(br_name_new_variable(words.at[0], array->type->element), array, indices);
}

static void br_serve_zip(br_words words) {
  const br_type *type = br_as_array_of_records(br_type_named(words.at[1]));
  br_variable *array = br_name_new_variable(words.at[0], type);
  br_join_parts(array, 0, type, br_parts_named(br_words_from(words, 2), type, true));
  br_check_variable(array);
}

static void br_serve_unzip(br_words words) {
  const br_variable *array = br_variable_named(words.at[0]);
  const br_type *type = br_as_array_of_records(array->type);
  br_split_parts(array, 0, type, br_parts_named(br_words_from(words, 1), type, false));
}
