// An element's place in row-major order.
static int64_t br_place_in(const br_variable *array, const int64_t *indices) {
  uint64_t place = 0;
  for (int axis = 0; axis < array->type->rank; axis++) {
    int64_t index = indices[axis], size = array->leaves->shape[axis];
    if (index < 0 || index >= size)
      BR_REFUSE("the index %lld is out of bounds for a size of %lld", (long long)index,
                (long long)size);
    place = place * size + index;
  }
  return place;
}

// Gives a fresh array its sizes, and says how many elements it then needs.
static int64_t br_set_shape(br_variable *array, const int64_t *shape) {
  br_value_type type = {.rank = array->type->rank, .size = array->leaf_types->size};
  int64_t count = br_elements_in_shape(&type, shape);
  if (count < 0) BR_REFUSE("the shape has a negative size, or is too large");
  memcpy(array->leaves->shape, shape, type.rank * sizeof *shape);
  return count;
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
  BR_REFUSE("the sizes within `%s` differ from those of the other elements", br_title(element));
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

static void br_fill_array(br_variable *array, br_variable **elements, int64_t count) {
  for (int leaf = 0; leaf < array->type->leaf_count; leaf++)
    br_fill_leaf(array, leaf, elements, count);
}

static bool br_any_holds_leaf(const br_variable *array, int leaf) {
  for (int64_t place = br_product(array->leaves->shape, array->type->rank); place-- > 0;)
    if (br_holds_leaf(array->type->element, array->leaves, place, leaf)) return true;
  return false;
}

// All that may fail comes before the first change. A payload that no element had takes its sizes
// from the new one.
static void br_set_element(br_variable *array, const int64_t *indices, const br_variable *element) {
  int64_t place = br_place_in(array, indices);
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

static void br_get_element(br_variable *element, const br_variable *array, const int64_t *indices) {
  int64_t place = br_place_in(array, indices);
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
