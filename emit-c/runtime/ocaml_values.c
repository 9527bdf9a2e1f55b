#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#define BRAIDC_API static
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Stubs are the same C on both targets. This is what they need, over OCaml's values.
typedef value br_any;

#define BR_STUB
#define BR_ENTER CAMLparam0()
#define BR_KEEP(name, initial)                                                                     \
  CAMLlocal1(name);                                                                                \
  name = (initial)
#define BR_LEAVE(type, result) CAMLreturnT(type, result)
#define BR_LEAVE_VOID CAMLreturn0

#define br_wrap(bits, number) ((int64_t)(number))

#define br_int(word) Long_val(word)

#define br_of_int(number) Val_long(number)

#define br_real(word) Double_val(word)

#define br_of_real(number) caml_copy_double(number)

#define br_retain_any(word) (void)(word)

#define br_release_any(word) (void)(word)

#define br_length(array) ((int64_t)Wosize_val(array))

#define br_items(array) Op_val(array)

#define br_new_array(length) caml_alloc(length, 0)

#define br_new_record(size) caml_alloc(size, 0)

#define br_set_field(record, at, word) Store_field(record, at, word)

#define br_out_of_memory() caml_raise_out_of_memory()

#define br_fail_external(problem) caml_failwith(problem)

#define br_call_back(closure, count, args) caml_callbackN(closure, count, args)

typedef struct {
  void *pointer;
  void (*finalise)(void *);
} br_resource;

static void br_finalise(value block) {
  br_resource *resource = Data_custom_val(block);
  if (resource->pointer && resource->finalise) resource->finalise(resource->pointer);
}

static void *br_handle(value block) {
  bool is_ours = Is_block(block) && Tag_val(block) == Custom_tag &&
                 Custom_ops_val(block)->finalize == br_finalise;
  if (!is_ours) caml_failwith("a value that OCaml made cannot be a handle for C");
  return ((br_resource *)Data_custom_val(block))->pointer;
}

// The collector hurries by the memory that handles hold, which can only be guessed.
static br_any br_new_handle(void *pointer, void (*finalise)(void *)) {
  static struct custom_operations operations = {.identifier = "braidc", .finalize = br_finalise};
  value block = caml_alloc_custom_mem(&operations, sizeof(br_resource), finalise ? 1 << 16 : 0);
  *(br_resource *)Data_custom_val(block) = (br_resource){pointer, finalise};
  return block;
}

#define br_storage(storage) Caml_ba_data_val(storage)

// Storage for a callback, over memory that belongs to its caller. Whether the callback keeps it
// cannot be told, so it has memory of its own too, for afterwards. That waits in place of a proxy.
static br_any br_lend(const void *data, int64_t count, bool of_reals) {
  int kind = of_reals ? CAML_BA_FLOAT64 : CAML_BA_CAML_INT;
  value storage = caml_ba_alloc_dims(kind | CAML_BA_C_LAYOUT, 1, NULL, (intnat)count);
  struct caml_ba_array *array = Caml_ba_array_val(storage);
  array->flags &= ~CAML_BA_MANAGED_MASK;
  array->proxy = array->data;
  array->data = (void *)data;
  return storage;
}

static void br_take_back(br_any storage, int64_t count) {
  struct caml_ba_array *array = Caml_ba_array_val(storage);
  if (count > 0) memcpy(array->proxy, array->data, 8 * count);
  array->data = array->proxy;
  array->proxy = NULL;
  array->flags |= CAML_BA_MANAGED;
}
