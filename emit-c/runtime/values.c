// A scalar, or a regular array whose elements are flat and in row-major order.
typedef struct {
  int64_t *shape;
  void *data;
  br_object *owner;
} br_value;

// Of sizes whose array exists. It wraps, since huge ones may come before a 0.
static inline int64_t br_product(const int64_t *sizes, int count) {
  uint64_t product = 1;
  for (int axis = 0; axis < count; axis++)
    product *= sizes[axis];
  return product;
}

// An entry point. Its types are separated by spaces, and `?` is one that has no outside form.
// `run` borrows `in`, and gives each array in `out` an owner to release, or none.
typedef struct {
  const char *name;
  const char *params;
  const char *results;
  void (*run)(const br_value *in, br_value *out);
} br_entry;

typedef struct {
  int rank;
  // The element's name, whose first letter is its kind: `b`, `i`, `u` or `f`.
  char element[5];
  // An element's size in bytes.
  int size;
  // As it is written, such as `[][]f32`.
  const char *text;
  int text_length;
} br_value_type;

// Takes the first type off a list.
static br_value_type br_next_value_type(const char **types) {
  br_value_type type = {.text = *types, .text_length = strcspn(*types, " ")};
  type.rank = strspn(type.text, "[]") / 2;
  memcpy(type.element, type.text + 2 * type.rank, type.text_length - 2 * type.rank);
  type.size = *type.element == 'b' ? 1 : atoi(type.element + 1) / 8;
  *types += type.text_length + (type.text[type.text_length] == ' ');
  return type;
}

// Gives -1 if a size is negative, or if the bytes of the other sizes than 0 overflow.
static int64_t br_elements_in_shape(const br_value_type *type, const int64_t *shape) {
  int64_t bytes = type->size;
  bool is_empty = false;
  for (int axis = 0; axis < type->rank; axis++) {
    is_empty |= shape[axis] == 0;
    if (shape[axis] < 0 || (shape[axis] && __builtin_mul_overflow(bytes, shape[axis], &bytes)))
      return -1;
  }
  return is_empty ? 0 : bytes / type->size;
}

// A binary value is this letter and a version, a byte of rank, the element's name in four bytes,
// the shape in words and the elements. Numbers are little-endian, as they are in memory.
enum { BR_BINARY_MARK = 'b', BR_BINARY_VERSION = 2, BR_BINARY_HEADER = 7 };

static void br_binary_header(const br_value_type *type, char header[BR_BINARY_HEADER]) {
  size_t length = strlen(type->element);
  memcpy(header, (char[]){BR_BINARY_MARK, BR_BINARY_VERSION, type->rank, ' ', ' '}, 5);
  memcpy(header + BR_BINARY_HEADER - length, type->element, length);
}
