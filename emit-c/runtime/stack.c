// Room for the largest frame, and for reporting that there is no more.
#define BR_STACK_MARGIN ((uintptr_t)1 << 16)

// The lowest address of this thread's stack, or 0 where the system does not say.
#include <pthread.h>
static uintptr_t br_find_stack_end(void) {
  void *end = NULL;
#ifdef __linux__
  // Its header declares it only under _GNU_SOURCE.
  extern int attributes_of(pthread_t, pthread_attr_t *) __asm__("pthread_getattr_np");
  pthread_attr_t attributes;
  size_t size;
  if (attributes_of(pthread_self(), &attributes) != 0) return 0;
  pthread_attr_getstack(&attributes, &end, &size);
  pthread_attr_destroy(&attributes);
#endif
  return (uintptr_t)end;
}

static __thread uintptr_t br_stack_limit BR_FAST_LOCAL = UINTPTR_MAX;

// A caller's own coroutine may lie anywhere, so only the margin itself counts as full.
__attribute__((cold)) BR_OUTLINE void br_examine_stack(uintptr_t frame) {
  if (br_stack_limit == UINTPTR_MAX) br_stack_limit = br_find_stack_end() + BR_STACK_MARGIN;
  if (br_stack_limit - frame <= BR_STACK_MARGIN)
    br_fail("stack", "calls are nested too deeply for the stack");
}

// In a server or a library, a full stack is a failure like any other.
BR_INLINE void br_check_stack(void) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  if (BR_RARE(frame < br_stack_limit)) br_examine_stack(frame);
}
