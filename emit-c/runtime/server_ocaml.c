// The server of an OCaml program is the same C, which copies each leaf to and from OCaml.
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>

// The tags of a column in OCaml.
enum { BR_BOOLS, BR_INTS, BR_FLOATS };

static int br_column_tag(const br_value_type *type) {
  return *type->element == 'b' ? BR_BOOLS : *type->element == 'f' ? BR_FLOATS : BR_INTS;
}

static value br_column_to_ocaml(const br_value_type *type, const br_value *leaf) {
  CAMLparam0();
  CAMLlocal2(elements, boxed);
  int64_t count = br_elements_in_shape(type, leaf->shape);
  int tag = br_column_tag(type), spare = 64 - 8 * type->size;
  elements = tag == BR_FLOATS ? caml_alloc_float_array(count) : caml_alloc(count, 0);
  for (int64_t at = 0; at < count; at++) {
    const char *from = (const char *)leaf->data + at * type->size;
    uint64_t bits = 0;
    memcpy(&bits, from, type->size);
    if (*type->element == 'i') bits = (int64_t)(bits << spare) >> spare;
    if (tag == BR_FLOATS) {
      Store_double_array_field(elements, at, br_float_element(from, type->size));
    } else {
      boxed = tag == BR_INTS ? caml_copy_int64(bits) : Val_bool(bits);
      Store_field(elements, at, boxed);
    }
  }
  boxed = caml_alloc(1, tag);
  Store_field(boxed, 0, elements);
  CAMLreturn(boxed);
}

static value br_leaves_to_ocaml(const br_type *whole, const br_value *leaves) {
  CAMLparam0();
  CAMLlocal4(all, one, shape, column);
  const char *types = whole->leaves;
  all = caml_alloc(whole->leaf_count, 0);
  for (int at = 0; at < whole->leaf_count; at++) {
    br_value_type type = br_next_value_type(&types);
    shape = caml_alloc(type.rank, 0);
    for (int axis = 0; axis < type.rank; axis++)
      Store_field(shape, axis, Val_long(leaves[at].shape[axis]));
    column = br_column_to_ocaml(&type, &leaves[at]);
    one = caml_alloc(2, 0);
    Store_field(one, 0, shape);
    Store_field(one, 1, column);
    Store_field(all, at, one);
  }
  CAMLreturn(all);
}

// It makes no OCaml value and holds no root, so it may fail by a jump.
static void br_leaf_from_ocaml(const br_value_type *type, value from, br_value *leaf) {
  for (int axis = 0; axis < type->rank; axis++)
    leaf->shape[axis] = Long_val(Field(Field(from, 0), axis));
  value elements = Field(Field(from, 1), 0);
  int64_t count = br_elements_in_shape(type, leaf->shape);
  if (type->rank > 0) br_allocate_value(leaf, count, type->size);
  for (int64_t at = 0, tag = br_column_tag(type); at < count; at++) {
    char *to = (char *)leaf->data + at * type->size;
    if (tag == BR_FLOATS) {
      br_put_float_element(Double_array_field(elements, at), type->size, to);
    } else {
      int64_t bits =
          tag == BR_INTS ? Int64_val(Field(elements, at)) : Bool_val(Field(elements, at));
      memcpy(to, &bits, type->size);
    }
  }
}

// The OCaml function takes the entry point's number, and gives `Ok` results or an `Error` message.
static void br_call_ocaml(const br_typed_entry *entry, int number, const br_value *in,
                          br_value *out) {
  value arguments = br_leaves_to_ocaml(entry->params, in);
  value outcome = caml_callback2(*caml_named_value("call_entry"), Val_int(number), arguments);
  if (Tag_val(outcome) != 0) {
    br_failure failure = {.whole = NULL};
    snprintf(failure.text, sizeof failure.text, "%s", String_val(Field(outcome, 0)));
    br_raise(&failure);
  }
  const char *types = entry->result->leaves;
  for (int at = 0; at < entry->result->leaf_count; at++) {
    br_value_type type = br_next_value_type(&types);
    br_leaf_from_ocaml(&type, Field(Field(outcome, 0), at), &out[at]);
  }
}

// The words are copied, since the collector may move them.
static value br_main_for_ocaml(int (*run)(int, char **), value words) {
  static char **argv;
  int argc = Wosize_val(words);
  argv = br_zeroed((argc + 1) * sizeof *argv);
  for (int at = 0; at < argc; at++)
    argv[at] = caml_stat_strdup(String_val(Field(words, at)));
  return Val_int(run(argc, argv));
}
