// A type as the client of a server or a library sees it. A table of them ends with one that has no
// `leaves`.
typedef struct br_type br_type;
typedef struct {
  const char *label;
  const br_type *type;
} br_part;
struct br_type {
  enum { BR_PRIMITIVE_TYPE, BR_ARRAY_TYPE, BR_RECORD_TYPE, BR_TUPLE_TYPE, BR_SUM_TYPE } kind;
  // Null for the record of a variant's payload, or of an entry point's parameters.
  const char *name;
  // The scalars and arrays of scalars that a value is made of, separated by spaces. A sum has the
  // number of its variant, and then every payload. An empty record has an array of no booleans.
  const char *leaves;
  int leaf_count;
  // Types with the same number differ only in their names.
  int structure;
  // Of an array, whose element is not itself one.
  int rank;
  const br_type *element;
  // A record's fields, a sum's payloads, or the arrays of the fields of an array of records.
  int part_count;
  const br_part *parts;
};

// `run` is like that of a plain entry point, over the leaves of its parameters and of its result.
typedef struct {
  const char *name;
  const br_type *params, *result;
  void (*run)(const br_value *in, br_value *out);
  // A server's: a `*` or a space for each parameter and for the result, and a line for each
  // attribute.
  const char *marks, *attributes;
} br_typed_entry;

// A value that a client holds. The leaves' types, shapes and scalars follow it in one allocation.
// Arrays are shared among variables, and copied before they are changed.
typedef struct br_variable {
  // Only a server's have names, and are consumed.
  char *name;
  bool is_consumed;
  const br_type *type;
  br_value_type *leaf_types;
  // A fresh variable is being made by this request. It is dropped at the end, unless the request
  // succeeds and has kept it.
  bool is_fresh, is_kept;
  struct br_variable *next_fresh;
  br_value leaves[];
} br_variable;

// A server's command, or a call of a library's function.
static __thread struct {
  const char *name;
  br_variable *fresh;
  // A chain of blocks.
  void **scratch;
} br_request;

#define BR_REFUSE(...) br_fail(br_request.name, __VA_ARGS__)

static void *br_zeroed(size_t bytes) {
  void *block = calloc(1, bytes);
  if (!block) br_out_of_memory();
  return block;
}

static void *br_scratch(size_t bytes) {
  void **block = br_zeroed(sizeof *block + bytes);
  *block = br_request.scratch;
  br_request.scratch = block;
  return block + 1;
}

// Its sizes and scalars are zeros.
static br_variable *br_new_variable(const char *name, const br_type *type) {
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
  variable->next_fresh = br_request.fresh;
  br_request.fresh = variable;
  return variable;
}

static const char *br_title(const br_variable *variable) {
  return variable->name ? variable->name : variable->type->name;
}

static void br_drop_variable(br_variable *variable) {
  for (int leaf = 0; leaf < variable->type->leaf_count; leaf++)
    br_release(variable->leaves[leaf].owner);
  free(variable);
}

static void br_end_request(bool succeeded) {
  for (br_variable *variable; (variable = br_request.fresh);) {
    br_request.fresh = variable->next_fresh;
    variable->is_fresh = false;
    if (!succeeded || !variable->is_kept) br_drop_variable(variable);
  }
  for (void **block; (block = br_request.scratch); free(block))
    br_request.scratch = *block;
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

typedef struct {
  const br_typed_entry *entry;
  br_variable *arguments, *result;
} br_entry_call;

static void br_enter_call(void *context) {
  br_entry_call *call = context;
  call->entry->run(call->arguments->leaves, call->result->leaves);
}

// A failure skips the releases that were due. So what the call allocated is freed by its ledger,
// and the arguments' counts are put back.
static void br_call_entry(br_entry_call call) {
  const br_value *leaves = call.arguments->leaves;
  int count = call.arguments->type->leaf_count;
  int64_t *references = br_scratch(count * sizeof *references);
  for (int leaf = 0; leaf < count; leaf++)
    if (leaves[leaf].owner) references[leaf] = leaves[leaf].owner->references;
  br_failure failure;
  if (br_attempt_on_ledger(br_enter_call, &call, &failure, true)) return;
  for (int leaf = 0; leaf < count; leaf++)
    if (leaves[leaf].owner) leaves[leaf].owner->references = references[leaf];
  br_raise(&failure);
}

// The caller frees it. It is null if there is no memory for it.
static char *br_take_message(const br_failure *failure) {
  char *message =
      failure->whole ? strndup(failure->whole, failure->whole_size) : strdup(failure->text);
  free(failure->whole);
  return message;
}

// No events are recorded.
#define BR_EMPTY_REPORT "{\"memory\":{},\"events\":[]}"

#ifdef __GLIBC__
#include <malloc.h>
#endif
static void br_return_memory(void) {
  free(br_take_kept_block());
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
