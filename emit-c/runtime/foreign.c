// The position of the latest call of an external, and the external's name.
BRAIDC_API __thread const char *const *br_blamed BR_FAST_LOCAL;

BRAIDC_API __attribute__((noreturn, cold)) void br_fail_external(const char *problem) {
  if (!br_blamed) br_fail(br_program_name, "%s", problem);
  br_fail(br_blamed[0], "%s %s", br_blamed[1], problem);
}

// Stubs for OCaml must tell its collector about their variables.
#include <stdlib.h>
#define BR_STUB static inline
#define BR_ENTER
#define BR_KEEP(name, value) br_any name = (value)
#define BR_LEAVE(type, result) return (result)
#define BR_LEAVE_VOID return

#define br_new_record(size) br_new_block(0, size)

#define br_set_field(record, at, value) (br_field(record, at) = (value))

#define br_storage(storage) br_handle(storage)

// Storage for a callback, over memory that belongs to its caller.
#define br_lend(data, count, of_reals) br_new_handle((void *)(data), NULL)

// If the callback has kept the storage, that goes on with a copy.
BRAIDC_API void br_take_back(br_any storage, int64_t count) {
  if (!br_is_unique(storage)) {
    void *copy = malloc(8 * count + 1);
    if (!copy) br_out_of_memory();
    if (count > 0) memcpy(copy, br_handle(storage), 8 * count);
    br_field(storage, 0) = (br_any)copy;
    br_field(storage, 1) = (br_any)free;
  }
  br_release_any(storage);
}
