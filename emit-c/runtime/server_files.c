#include <fcntl.h>
static void br_serve_restore(br_words words) {
  static br_input input;
  const char *path = words.at[0];
  if (words.count % 2 == 0) BR_REFUSE("a type must follow `%s`", words.at[words.count - 1]);
  int64_t count = words.count / 2;
  br_variable **variables = br_scratch(count * sizeof *variables);
  for (int64_t at = 0; at < count; at++)
    variables[at] = br_name_new_variable(words.at[1 + 2 * at], br_type_named(words.at[2 + 2 * at]));
  if ((br_server.file = open(path, O_RDONLY)) < 0)
    BR_REFUSE("cannot read `%s`: %s", path, strerror(errno));
  br_open_input(&input, br_server.file, path, "value");
  for (int64_t at = 0; at < count; at++) {
    br_variable *variable = variables[at];
    br_read_values(&input, variable->type->leaves, variable->leaves);
    br_check_variable(variable);
  }
  br_require_end(&input);
}

static bool br_store_leaf(FILE *file, const br_value_type *type, const br_value *leaf) {
  char header[BR_BINARY_HEADER];
  br_binary_header(type, header);
  size_t rank = type->rank, count = br_product(leaf->shape, type->rank);
  return fwrite(header, sizeof header, 1, file) == 1 &&
         fwrite(leaf->shape, sizeof *leaf->shape, rank, file) == rank &&
         (count == 0 || fwrite(leaf->data, type->size, count, file) == count);
}

static void br_serve_store(br_words words) {
  const char *path = words.at[0];
  // A wrong name must leave the file as it is.
  for (int64_t at = 1; at < words.count; at++)
    br_variable_named(words.at[at]);
  FILE *file = fopen(path, "wb");
  bool is_written = file != NULL;
  for (int64_t at = 1; at < words.count; at++) {
    const br_variable *variable = br_variable_named(words.at[at]);
    for (int leaf = 0; is_written && leaf < variable->type->leaf_count; leaf++)
      is_written = br_store_leaf(file, &variable->leaf_types[leaf], &variable->leaves[leaf]);
  }
  if ((file && fclose(file) != 0) || !is_written)
    BR_REFUSE("cannot write `%s`: %s", path, strerror(errno));
}
