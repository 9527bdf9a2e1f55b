// An OCaml sampler makes the draws, and this runtime does the rest, as it does for one in C.
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>

// The words are copied, since the collector may move them.
static char **br_words_from_ocaml(value words) {
  static char **argv;
  argv = caml_stat_alloc((Wosize_val(words) + 1) * sizeof *argv);
  for (size_t at = 0; at < Wosize_val(words); at++)
    argv[at] = caml_stat_strdup(String_val(Field(words, at)));
  argv[Wosize_val(words)] = NULL;
  return argv;
}

static value br_fitting_int(int64_t whole) {
  if (whole < Min_long || whole > Max_long)
    br_fail("OCaml", "%lld does not fit in this target's 63 bits", (long long)whole);
  return Val_long(whole);
}

static value br_tape_to_ocaml(bool floats) {
  int64_t size;
  void *data = br_argument_tape(floats, &size);
  value cells = floats ? caml_alloc_float_array(size) : caml_alloc(size, 0);
  for (int64_t at = 0; at < size; at++) {
    if (floats)
      Store_double_array_field(cells, at, ((double *)data)[at]);
    else
      Field(cells, at) = br_fitting_int(((int64_t *)data)[at]);
  }
  return cells;
}

// The OCaml function gives the message of a failure, or the empty string.
static void br_draw_in_ocaml(br_closure *self, int64_t first, int64_t count) {
  (void)self;
  br_fitting_int(first + count);
  value outcome = caml_callback2(*caml_named_value("draw"), Val_long(first), Val_long(count));
  if (caml_string_length(outcome) == 0) return;
  br_failure failure = {.whole = NULL};
  snprintf(failure.text, sizeof failure.text, "%s", String_val(outcome));
  br_raise(&failure);
}

static value br_batches_for_ocaml(value least_size) {
  br_batches(&(br_closure){.code = (void (*)(void))br_draw_in_ocaml}, Long_val(least_size));
  return Val_unit;
}
