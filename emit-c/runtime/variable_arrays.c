static const br_server_type *br_as_array(const br_server_type *type) {
  return br_require_type(type->kind == BR_ARRAY_TYPE, type, "an array");
}

static int64_t br_number_in(const char *word) {
  int64_t number;
  if (br_integer_word(word, word + strlen(word), true, sizeof number, &number) != BR_WORD_FITS)
    BR_REFUSE("expected an integer, found `%s`", word);
  return number;
}

// An element's place in row-major order.
static int64_t br_place_in(const br_variable *array, br_words indices) {
  br_require_count(indices, br_as_array(array->type)->rank, "indices");
  uint64_t place = 0;
  for (int axis = 0; axis < indices.count; axis++) {
    int64_t index = br_number_in(indices.at[axis]), size = array->leaves->shape[axis];
    if (index < 0 || index >= size)
      BR_REFUSE("the index %lld is out of bounds for a size of %lld", (long long)index,
                (long long)size);
    place = place * size + index;
  }
  return place;
}

// Of one element's share of a leaf.
static size_t br_row_bytes(const br_variable *array, int leaf) {
  const br_value_type *type = &array->leaf_types[leaf];
  int rank = array->type->rank;
  return br_product(array->leaves[leaf].shape + rank, type->rank - rank) * type->size;
}

static bool br_row_fits(const br_variable *array, const br_variable *element, int leaf) {
  return memcmp(array->leaves[leaf].shape + array->type->rank, element->leaves[leaf].shape,
                element->leaf_types[leaf].rank * sizeof(int64_t)) == 0;
}

static bool br_is_misfit(const br_variable *array, const br_variable *element, int leaf) {
  return !br_row_fits(array, element, leaf) &&
         br_holds_leaf(element->type, element->leaves, 0, leaf);
}

__attribute__((noreturn)) static void br_refuse_misfit(const br_variable *element) {
  BR_REFUSE("the sizes within `%s` differ from those of the other elements", element->name);
}

// Gives a leaf of a fresh array its elements, with rows as in `model`, which may be null.
static void br_allocate_leaf(br_variable *array, int leaf, const int64_t *shape,
                             const br_variable *model) {
  br_value *value = &array->leaves[leaf];
  const br_value_type *type = &array->leaf_types[leaf];
  int rank = array->type->rank;
  memmove(value->shape, shape, rank * sizeof *shape);
  if (model)
    memcpy(value->shape + rank, model->leaves[leaf].shape, (type->rank - rank) * sizeof *shape);
  int64_t length = br_elements_in_shape(type, value->shape);
  if (length < 0) BR_REFUSE("the shape is too large");
  br_allocate_value(value, length, type->size);
  memset(value->data, 0, length * type->size);
}

static void br_put_row(br_variable *array, int64_t place, const br_variable *element, int leaf) {
  size_t bytes = br_row_bytes(array, leaf);
  if (bytes == 0) return;
  char *to = (char *)array->leaves[leaf].data + place * bytes;
  if (br_row_fits(array, element, leaf))
    memcpy(to, element->leaves[leaf].data, bytes);
  else
    memset(to, 0, bytes);
}

static void br_serve_rank(br_words words) {
  printf("%d\n", br_as_array(br_type_named(words.at[0]))->rank);
}

static void br_serve_elemtype(br_words words) {
  puts(br_as_array(br_type_named(words.at[0]))->element->name);
}

static void br_serve_shape(br_words words) {
  const br_variable *array = br_variable_named(words.at[0]);
  for (int axis = 0; axis < br_as_array(array->type)->rank; axis++)
    printf("%lld\n", (long long)array->leaves->shape[axis]);
}

// The sizes within an element come from the first that holds the leaf, or else from the first.
static void br_fill_leaf(br_variable *array, int leaf, br_variable **elements, int64_t count) {
  int64_t model = 0;
  while (model < count && !br_holds_leaf(array->type->element, elements[model]->leaves, 0, leaf))
    model++;
  br_allocate_leaf(array, leaf, array->leaves->shape, count ? elements[model % count] : NULL);
  for (int64_t place = 0; place < count; place++) {
    if (br_is_misfit(array, elements[place], leaf)) br_refuse_misfit(elements[place]);
    br_put_row(array, place, elements[place], leaf);
  }
}

static void br_serve_new_array(br_words words) {
  const br_server_type *type = br_as_array(br_type_named(words.at[1]));
  if (words.count < 2 + type->rank) br_require_count(br_words_from(words, 2), type->rank, "sizes");
  br_variable *array = br_new_variable(words.at[0], type);
  int64_t *shape = array->leaves->shape;
  for (int axis = 0; axis < type->rank; axis++)
    shape[axis] = br_number_in(words.at[2 + axis]);
  int64_t count = br_elements_in_shape(&(br_value_type){.rank = type->rank, .size = 1}, shape);
  if (count < 0) BR_REFUSE("the shape has a negative size, or is too large");
  br_words names = br_words_from(words, 2 + type->rank);
  br_require_count(names, count, "elements");
  br_variable **elements = br_scratch(count * sizeof *elements);
  for (int64_t place = 0; place < count; place++)
    elements[place] = br_variable_of_type(names.at[place], type->element);
  for (int leaf = 0; leaf < type->leaf_count; leaf++)
    br_fill_leaf(array, leaf, elements, count);
}

static bool br_any_holds_leaf(const br_variable *array, int leaf) {
  for (int64_t place = br_product(array->leaves->shape, array->type->rank); place-- > 0;)
    if (br_holds_leaf(array->type->element, array->leaves, place, leaf)) return true;
  return false;
}

// All that may fail comes before the first change. A payload that no element had takes its sizes
// from the new one.
static void br_serve_set(br_words words) {
  br_variable *array = br_variable_named(words.at[0]);
  int64_t place = br_place_in(array, br_words_from(words, 2));
  const br_variable *element = br_variable_of_type(words.at[1], array->type->element);
  br_variable *resized = br_new_variable(NULL, array->type);
  for (int leaf = 0; leaf < array->type->leaf_count; leaf++) {
    br_value *value = &array->leaves[leaf];
    const br_value_type *type = &array->leaf_types[leaf];
    if (br_is_misfit(array, element, leaf)) {
      if (br_any_holds_leaf(array, leaf)) br_refuse_misfit(element);
      br_allocate_leaf(resized, leaf, value->shape, element);
    } else if (!value->owner || value->owner->references != 1) {
      int64_t length = br_product(value->shape, type->rank);
      value->owner = br_own_copy(value->owner, value->data, length, type->size);
      value->data = br_elements(value->owner);
    }
  }
  for (int leaf = 0; leaf < array->type->leaf_count; leaf++) {
    if (resized->leaves[leaf].owner) {
      br_release(array->leaves[leaf].owner);
      array->leaves[leaf].owner = NULL;
      br_share_leaves(array, leaf, resized, leaf, 1);
    }
    br_put_row(array, place, element, leaf);
  }
}

static void br_serve_index(br_words words) {
  const br_variable *array = br_variable_named(words.at[1]);
  int64_t place = br_place_in(array, br_words_from(words, 2));
  br_variable *element = br_new_variable(words.at[0], array->type->element);
  for (int leaf = 0; leaf < array->type->leaf_count; leaf++) {
    const br_value *from = &array->leaves[leaf];
    const br_value_type *type = &element->leaf_types[leaf];
    br_value *to = &element->leaves[leaf];
    size_t bytes = br_row_bytes(array, leaf);
    memcpy(to->shape, from->shape + array->type->rank, type->rank * sizeof *to->shape);
    if (type->rank > 0) br_allocate_value(to, bytes / type->size, type->size);
    if (bytes > 0) memcpy(to->data, (char *)from->data + place * bytes, bytes);
  }
}

static void br_serve_zip(br_words words) {
  const br_server_type *type = br_as_array_of_records(br_type_named(words.at[1]));
  br_variable *array = br_new_variable(words.at[0], type);
  br_join_parts(array, 0, type, br_words_from(words, 2));
  br_check_leaves(type, array->leaves, 0, array->name);
}

static void br_serve_unzip(br_words words) {
  const br_variable *array = br_variable_named(words.at[0]);
  br_split_parts(array, 0, br_as_array_of_records(array->type), br_words_from(words, 1));
}
