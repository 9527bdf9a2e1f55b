// A type as a server's client sees it. A table of them ends with one that has no `leaves`.
typedef struct br_server_type br_server_type;
typedef struct {
  const char *label;
  const br_server_type *type;
} br_server_part;
struct br_server_type {
  enum { BR_PRIMITIVE_TYPE, BR_ARRAY_TYPE, BR_RECORD_TYPE, BR_TUPLE_TYPE, BR_SUM_TYPE } kind;
  // Null for the record of a variant's payload, or of an entry point's parameters.
  const char *name;
  // The scalars and arrays of scalars that a value is made of, separated by spaces. A sum has the
  // number of its variant, and then every payload. An empty record has an array of no booleans.
  const char *leaves;
  int leaf_count;
  // Of an array, whose element is not itself one.
  int rank;
  const br_server_type *element;
  // A record's fields, a sum's payloads, or the arrays of the fields of an array of records.
  int part_count;
  const br_server_part *parts;
};

// `run` is like that of a plain entry point, over the leaves of its parameters and of its result.
typedef struct {
  const char *name;
  const br_server_type *params, *result;
  void (*run)(const br_value *in, br_value *out);
} br_server_entry;

// The leaves' types, shapes and scalars follow it in one allocation. Arrays are shared among
// variables, and copied before they are changed.
typedef struct br_variable {
  char *name;
  const br_server_type *type;
  br_value_type *leaf_types;
  // A fresh variable is being made by this command, and is dropped if that fails.
  bool is_fresh;
  struct br_variable *next_fresh;
  br_value leaves[];
} br_variable;

static struct {
  const br_server_type *types;
  const br_server_entry *entries;
  // A search tree of the variables that have names.
  void *variables;
  br_variable *fresh;
  // What the command holds until it ends: a chain of blocks, and a file or -1.
  void **scratch;
  int file;
  const char *command;
} br_server;

#define BR_REFUSE(...) br_fail(br_server.command, __VA_ARGS__)

static void *br_zeroed(size_t bytes) {
  void *block = calloc(1, bytes);
  if (!block) BR_REFUSE("there is not enough memory");
  return block;
}

static void *br_scratch(size_t bytes) {
  void **block = br_zeroed(sizeof *block + bytes);
  *block = br_server.scratch;
  br_server.scratch = block;
  return block + 1;
}

static const br_server_type *br_type_named(const char *name) {
  for (const br_server_type *type = br_server.types; type->leaves; type++)
    if (type->name && strcmp(type->name, name) == 0) return type;
  BR_REFUSE("there is no type `%s`", name);
}

#include <search.h>
static int br_order_variables(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static br_variable *br_find_variable(const char *name) {
  br_variable **found = tfind(&name, &br_server.variables, br_order_variables);
  return found ? *found : NULL;
}

static br_variable *br_variable_named(const char *name) {
  br_variable *variable = br_find_variable(name);
  if (!variable || variable->is_fresh) BR_REFUSE("there is no variable `%s`", name);
  return variable;
}

static br_variable *br_variable_of_type(const char *name, const br_server_type *type) {
  br_variable *variable = br_variable_named(name);
  if (variable->type != type)
    BR_REFUSE("expected a variable of type %s, but `%s` has type %s", type->name, name,
              variable->type->name);
  return variable;
}

// Its sizes and scalars are zeros. One with no name lasts only as long as the command.
static br_variable *br_new_variable(const char *name, const br_server_type *type) {
  br_variable *other = name ? br_find_variable(name) : NULL;
  if (other)
    BR_REFUSE("the variable `%s` %s", name, other->is_fresh ? "is named twice" : "exists already");
  // No type is shorter than the number of words that it needs.
  size_t words = strlen(type->leaves), count = type->leaf_count;
  br_variable *variable =
      br_zeroed(sizeof *variable + count * (sizeof(br_value) + sizeof(br_value_type)) +
                words * sizeof(int64_t) + (name ? strlen(name) + 1 : 0));
  variable->type = type;
  variable->leaf_types = (br_value_type *)(variable->leaves + count);
  int64_t *room = (int64_t *)(variable->leaf_types + count);
  if (name) variable->name = strcpy((char *)(room + words), name);
  const char *types = type->leaves;
  for (size_t leaf = 0; leaf < count; leaf++) {
    variable->leaf_types[leaf] = br_next_value_type(&types);
    variable->leaves[leaf] = (br_value){.data = room, .shape = room + 1};
    room += 1 + variable->leaf_types[leaf].rank;
  }
  variable->is_fresh = true;
  variable->next_fresh = br_server.fresh;
  br_server.fresh = variable;
  if (name && !tsearch(variable, &br_server.variables, br_order_variables))
    BR_REFUSE("there is not enough memory");
  return variable;
}

static void br_drop_variable(br_variable *variable) {
  if (variable->name) tdelete(variable, &br_server.variables, br_order_variables);
  for (int leaf = 0; leaf < variable->type->leaf_count; leaf++)
    br_release(variable->leaves[leaf].owner);
  free(variable);
}

static void br_end_command(bool succeeded) {
  for (br_variable *variable; (variable = br_server.fresh);) {
    br_server.fresh = variable->next_fresh;
    variable->is_fresh = false;
    if (!succeeded || !variable->name) br_drop_variable(variable);
  }
  for (void **block; (block = br_server.scratch); free(block))
    br_server.scratch = *block;
  if (br_server.file >= 0) close(br_server.file);
  br_server.file = -1;
}

// Fills `count` leaves that own nothing yet.
static void br_share_leaves(br_variable *to, int to_first, const br_variable *from, int from_first,
                            int count) {
  for (int at = 0; at < count; at++) {
    const br_value_type *type = &from->leaf_types[from_first + at];
    const br_value *source = &from->leaves[from_first + at];
    br_value *target = &to->leaves[to_first + at];
    memcpy(target->shape, source->shape, type->rank * sizeof *source->shape);
    if (type->rank == 0) {
      memcpy(target->data, source->data, type->size);
    } else {
      // An empty leaf may point into its variable, which this one may outlive.
      if (source->owner || br_product(source->shape, type->rank) > 0) target->data = source->data;
      br_retain(target->owner = source->owner);
    }
  }
}

// The words after a command's name.
typedef struct {
  int64_t count;
  char **at;
} br_words;

static br_words br_words_from(br_words words, int64_t first) {
  return (br_words){words.count - first, words.at + first};
}

static void br_require_count(br_words words, int64_t count, const char *what) {
  if (words.count != count)
    BR_REFUSE("expected %lld %s, found %lld", (long long)count, what, (long long)words.count);
}

static void br_serve_types(br_words words) {
  (void)words;
  for (const br_server_type *type = br_server.types; type->leaves; type++)
    if (type->name) puts(type->name);
}

static void br_serve_kind(br_words words) {
  static const char *const kinds[] = {"primitive", "array", "record", "record", "sum"};
  puts(kinds[br_type_named(words.at[0])->kind]);
}

static void br_serve_type(br_words words) {
  puts(br_variable_named(words.at[0])->type->name);
}

// It frees all of them or none.
static void br_serve_free(br_words words) {
  qsort(words.at, words.count, sizeof *words.at, br_order_variables);
  for (int64_t at = 0; at < words.count; at++) {
    br_variable_named(words.at[at]);
    if (at > 0 && strcmp(words.at[at - 1], words.at[at]) == 0)
      BR_REFUSE("the variable `%s` is named twice", words.at[at]);
  }
  for (int64_t at = 0; at < words.count; at++)
    br_drop_variable(br_variable_named(words.at[at]));
}

static void br_serve_rename(br_words words) {
  br_variable *old = br_variable_named(words.at[0]);
  br_share_leaves(br_new_variable(words.at[1], old->type), 0, old, 0, old->type->leaf_count);
  br_drop_variable(old);
}
