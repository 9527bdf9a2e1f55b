// A library's context. Its values are used only under its lock.
#include <pthread.h>
typedef struct {
  pthread_mutex_t lock;
  char *error;
  // Below 1 for as many as OpenMP chooses.
  int threads;
} br_context;

// What a function of a library was given. A value comes as its handle, or as the address of a
// scalar; `out` has the address of a handle or of a scalar.
typedef struct {
  const br_type *type;
  const br_typed_entry *entry;
  int part;
  void *const *out;
  const void *const *in;
  const int64_t *numbers;
} br_api_call;

enum { BR_PROGRAM_ERROR = 2, BR_OUT_OF_MEMORY = 3 };

// The count belongs to the calling thread, so it must be put back. Zero leaves it alone.
#ifdef _OPENMP
#include <omp.h>
#endif
static int br_swap_thread_count(int count) {
#ifdef _OPENMP
  if (count < 1) return 0;
  int usual = omp_get_max_threads();
  omp_set_num_threads(count);
  count = usual;
#endif
  return count;
}

static int br_api(br_context *context, const char *name, void (*run)(void *), br_api_call call) {
  pthread_mutex_lock(&context->lock);
  br_request.name = name;
  br_failure failure;
  int usual = br_swap_thread_count(context->threads);
  bool succeeded = br_attempt(run, &call, &failure);
  br_swap_thread_count(usual);
  br_end_request(succeeded);
  int code = 0;
  if (!succeeded) {
    code = strncmp(failure.text, "memory: ", 8) == 0 ? BR_OUT_OF_MEMORY : BR_PROGRAM_ERROR;
    free(context->error);
    context->error = br_take_message(&failure);
  }
  pthread_mutex_unlock(&context->lock);
  return code;
}

static br_variable *br_received(const br_type *type, const void *given) {
  if (type->kind == BR_PRIMITIVE_TYPE) {
    br_variable *scalar = br_new_variable(NULL, type);
    memcpy(scalar->leaves->data, given, scalar->leaf_types->size);
    return scalar;
  }
  if (!given) BR_REFUSE("expected a value of type %s, found a null pointer", type->name);
  return (br_variable *)given;
}

static br_variable **br_received_parts(const br_type *type, const void *const *given) {
  br_variable **parts = br_scratch(type->part_count * sizeof *parts);
  for (int part = 0; part < type->part_count; part++)
    parts[part] = br_received(type->parts[part].type, given[part]);
  return parts;
}

// Nothing may fail after it, since a failure leaves the caller's variable untouched.
static void br_deliver(br_variable *variable, void *out) {
  variable->is_kept = variable->type->kind != BR_PRIMITIVE_TYPE;
  if (variable->is_kept)
    memcpy(out, &variable, sizeof variable);
  else
    memcpy(out, variable->leaves->data, variable->leaf_types->size);
}

static void br_api_enter(void *context) {
  const br_api_call *call = context;
  const br_typed_entry *entry = call->entry;
  br_variable *arguments = br_new_variable(NULL, entry->params);
  br_join_parts(arguments, 0, entry->params, br_received_parts(entry->params, call->in));
  br_variable *result = br_new_variable(NULL, entry->result);
  br_call_entry((br_entry_call){entry, arguments, result});
  br_deliver(result, *call->out);
}

static void br_api_free(void *context) {
  br_variable *variable = (br_variable *)*((br_api_call *)context)->in;
  if (variable) br_drop_variable(variable);
}

// The first leaf's sizes start with those of the whole.
static inline const int64_t *br_api_shape(const void *array) {
  return ((const br_variable *)array)->leaves->shape;
}

static inline void *br_api_data(const void *array) {
  return ((const br_variable *)array)->leaves->data;
}

static inline int br_api_variant(const void *sum) {
  return br_variant_of(sum);
}

// The array's elements stay where the caller has them.
static br_variable *br_borrowed_array(const br_api_call *call) {
  br_variable *array = br_new_variable(NULL, call->type);
  if (br_set_shape(array, call->numbers) == 0) return array;
  if (!*call->in) BR_REFUSE("expected elements, found a null pointer");
  array->leaves->data = (void *)*call->in;
  return array;
}

static void br_api_borrow(void *context) {
  br_deliver(br_borrowed_array(context), *((br_api_call *)context)->out);
}

static void br_api_copy_in(void *context) {
  br_variable *array = br_borrowed_array(context);
  br_value *leaf = array->leaves;
  int64_t length = br_product(leaf->shape, array->type->rank);
  leaf->owner = br_own_copy(NULL, leaf->data, length, array->leaf_types->size);
  leaf->data = br_elements(leaf->owner);
  br_deliver(array, *((br_api_call *)context)->out);
}

static size_t br_leaf_bytes(const br_variable *variable, int leaf) {
  const br_value_type *type = &variable->leaf_types[leaf];
  return br_product(variable->leaves[leaf].shape, type->rank) * type->size;
}

static void br_api_copy_out(void *context) {
  const br_api_call *call = context;
  const br_variable *array = br_received(call->type, *call->in);
  size_t bytes = br_leaf_bytes(array, 0);
  if (bytes > 0) memcpy(*call->out, array->leaves->data, bytes);
}

static void br_api_index(void *context) {
  const br_api_call *call = context;
  br_variable *element = br_new_variable(NULL, call->type->element);
  br_get_element(element, br_received(call->type, *call->in), call->numbers);
  br_deliver(element, *call->out);
}

static void br_api_set(void *context) {
  const br_api_call *call = context;
  br_set_element(br_received(call->type, call->in[0]), call->numbers,
                 br_received(call->type->element, call->in[1]));
}

static void br_api_gather(void *context) {
  const br_api_call *call = context;
  br_variable *array = br_new_variable(NULL, call->type);
  int64_t count = br_set_shape(array, call->numbers);
  br_variable **elements = br_scratch(count * sizeof *elements);
  for (int64_t place = 0; place < count; place++) {
    const void *handle;
    memcpy(&handle, (const char *)*call->in + place * sizeof handle, sizeof handle);
    elements[place] = br_received(call->type->element, handle);
  }
  br_fill_array(array, elements, count);
  br_deliver(array, *call->out);
}

// Makes a record, or an array of them.
static void br_api_join(void *context) {
  const br_api_call *call = context;
  br_variable *whole = br_new_variable(NULL, call->type);
  br_join_parts(whole, 0, call->type, br_received_parts(call->type, call->in));
  if (call->type->element) br_check_variable(whole);
  br_deliver(whole, *call->out);
}

static void br_api_project(void *context) {
  const br_api_call *call = context;
  br_variable *field = br_new_variable(NULL, call->type->parts[call->part].type);
  br_project(field, br_received(call->type, *call->in), call->part);
  br_deliver(field, *call->out);
}

static void br_api_construct(void *context) {
  const br_api_call *call = context;
  br_variable *sum = br_new_variable(NULL, call->type);
  br_construct(sum, call->part, br_received_parts(call->type->parts[call->part].type, call->in));
  br_deliver(sum, *call->out);
}

static void br_api_destruct(void *context) {
  const br_api_call *call = context;
  const br_variable *sum = br_received(call->type, *call->in);
  const br_part *held = &call->type->parts[br_variant_of(sum)];
  if (br_variant_of(sum) != call->part) BR_REFUSE("the value is of the variant `%s`", held->label);
  br_variable **payload = br_scratch(held->type->part_count * sizeof *payload);
  for (int part = 0; part < held->type->part_count; part++)
    payload[part] = br_new_variable(NULL, held->type->parts[part].type);
  br_destruct(sum, payload);
  for (int part = 0; part < held->type->part_count; part++)
    br_deliver(payload[part], call->out[part]);
}

static char *br_append(char *to, const void *bytes, size_t count) {
  return count > 0 ? (char *)memcpy(to, bytes, count) + count : to;
}

// The bytes are those of a server's `store`.
static void br_api_store(void *context) {
  const br_api_call *call = context;
  const br_variable *value = br_received(call->type, *call->in);
  void **start = call->out[0];
  size_t *size = call->out[1];
  *size = 0;
  for (int leaf = 0; leaf < call->type->leaf_count; leaf++)
    *size += BR_BINARY_HEADER + 8 * value->leaf_types[leaf].rank + br_leaf_bytes(value, leaf);
  if (!start) return;
  if (!*start && !(*start = malloc(*size))) br_out_of_memory();
  char *to = *start;
  for (int leaf = 0; leaf < call->type->leaf_count; leaf++) {
    const br_value_type *type = &value->leaf_types[leaf];
    br_binary_header(type, to);
    to = br_append(to + BR_BINARY_HEADER, value->leaves[leaf].shape, 8 * type->rank);
    to = br_append(to, value->leaves[leaf].data, br_leaf_bytes(value, leaf));
  }
}

static void br_api_restore(void *context) {
  const br_api_call *call = context;
  br_variable *value = br_new_variable(NULL, call->type);
  const char *from = *call->in;
  for (int at = 0; at < call->type->leaf_count; at++) {
    const br_value_type *type = &value->leaf_types[at];
    br_value *leaf = &value->leaves[at];
    char header[BR_BINARY_HEADER];
    br_binary_header(type, header);
    for (int byte = 0; byte < BR_BINARY_HEADER; byte++)
      if (!from || *from++ != header[byte])
        BR_REFUSE("the bytes are not those of a stored %s", call->type->name);
    memcpy(leaf->shape, from, 8 * type->rank);
    from += 8 * type->rank;
    int64_t count = br_elements_in_shape(type, leaf->shape);
    if (count < 0) BR_REFUSE("the shape has a negative size, or is too large");
    if (type->rank > 0) br_allocate_value(leaf, count, type->size);
    br_append(leaf->data, from, count * type->size);
    from += count * type->size;
  }
  br_check_variable(value);
  br_deliver(value, *call->out);
}
