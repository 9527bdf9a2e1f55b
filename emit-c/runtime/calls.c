// A tail call bounces if the stack has grown below this.
BRAIDC_API __thread uintptr_t br_stack_floor BR_FAST_LOCAL;

#define br_is_deep() ((uintptr_t)__builtin_frame_address(0) < br_stack_floor)

// The call that has bounced. It owns the closure and the arguments.
typedef struct {
  br_any closure;
  int64_t count;
  br_any args[8];
} br_pending_call;
BRAIDC_API __thread br_pending_call br_bounced BR_FAST_LOCAL;

// What a function gives if it has bounced.
#define BR_BOUNCE ((br_any)0)

static br_any br_run_closure(br_any f, const br_any *a) {
  typedef br_any T;
  void (*run)(void) = br_code_of(f)->run;
  switch (br_tag(f) - BR_CLOSURE) {
  case 1:
    return ((T(*)(T, T))run)(f, a[0]);
  case 2:
    return ((T(*)(T, T, T))run)(f, a[0], a[1]);
  case 3:
    return ((T(*)(T, T, T, T))run)(f, a[0], a[1], a[2]);
  case 4:
    return ((T(*)(T, T, T, T, T))run)(f, a[0], a[1], a[2], a[3]);
  case 5:
    return ((T(*)(T, T, T, T, T, T))run)(f, a[0], a[1], a[2], a[3], a[4]);
  case 6:
    return ((T(*)(T, T, T, T, T, T, T))run)(f, a[0], a[1], a[2], a[3], a[4], a[5]);
  case 7:
    return ((T(*)(T, T, T, T, T, T, T, T))run)(f, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
  default:
    return ((T(*)(T, T, T, T, T, T, T, T, T))run)(f, a[0], a[1], a[2], a[3], a[4], a[5], a[6],
                                                  a[7]);
  }
}

BRAIDC_API br_any br_land(void);

static br_any br_bounce_with(br_any closure, int64_t count, const br_any *args) {
  br_bounced.closure = closure;
  br_bounced.count = count;
  for (int64_t at = 0; at < count; at++)
    br_bounced.args[at] = args[at];
  return BR_BOUNCE;
}

// Makes the bounced call with too few or too many arguments. A partial application is a block of a
// closure and its first arguments.
BR_OUTLINE br_any br_run_misfit(br_any closure) {
  br_any args[16];
  int64_t count = 0;
  if (br_tag(closure) == BR_PARTIAL) {
    for (; count < br_layout_of(br_cell_of(closure)).words - 1; count++)
      br_retain_any(args[count] = br_field(closure, count + 1));
    closure = br_field(closure, 0);
  }
  for (int64_t at = 0; at < br_bounced.count; at++)
    args[count++] = br_bounced.args[at];
  int64_t arity = br_tag(closure) - BR_CLOSURE;
  if (count < arity) {
    br_any partial = br_new_block(BR_PARTIAL, count + 1);
    br_retain_any(br_field(partial, 0) = closure);
    for (int64_t at = 0; at < count; at++)
      br_field(partial, at + 1) = args[at];
    return partial;
  }
  br_any result = br_run_closure(closure, args);
  if (count == arity) return result;
  return br_bounce_with(result == BR_BOUNCE ? br_land() : result, count - arity, args + arity);
}

// Makes the call that has bounced, and each that bounces in turn.
BRAIDC_API br_any br_land(void) {
  uintptr_t outer_floor = br_stack_floor, floor = (uintptr_t)__builtin_frame_address(0) - 2048;
  if (floor < outer_floor) br_stack_floor = floor;
  br_any result;
  do {
    br_any closure = br_bounced.closure;
    bool fits = br_tag(closure) == BR_CLOSURE + br_bounced.count;
    result = fits ? br_run_closure(closure, br_bounced.args) : br_run_misfit(closure);
    br_release_any(closure);
  } while (result == BR_BOUNCE);
  br_stack_floor = outer_floor;
  return result;
}

BR_SMALL br_any br_landed(br_any result) {
  return BR_RARE(result == BR_BOUNCE) ? br_land() : result;
}

// It borrows the closure, and takes over the arguments.
BRAIDC_API br_any br_call_back(br_any closure, int count, br_any *args) {
  br_retain_any(closure);
  br_bounce_with(closure, count, args);
  return br_land();
}
