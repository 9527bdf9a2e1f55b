#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BR_RARE(condition) __builtin_expect(!!(condition), 0)

#define BR_INLINE static inline __attribute__((always_inline, unused))

#define BR_OUTLINE static __attribute__((noinline))

#define BR_DATA static __attribute__((unused))

// A shared library may be loaded late, when there is no room for the faster kind.
#if defined(__PIC__) && !defined(__PIE__)
#define BR_FAST_LOCAL
#else
#define BR_FAST_LOCAL __attribute__((tls_model("initial-exec")))
#endif

#define BR_INFINITY __builtin_inf()

#define BR_NAN __builtin_nan("")

typedef struct {
  char text[512];
  // Where it is set, this is the message.
  char *whole;
  size_t whole_size;
} br_failure;

#include <stdio.h>
#include <string.h>
static void br_report(const br_failure *failure) {
  if (failure->whole)
    fwrite(failure->whole, 1, failure->whole_size, stderr);
  else
    fprintf(stderr, "%s\n", failure->text);
}

#include <setjmp.h>
typedef struct {
  jmp_buf resume;
  br_failure *failure;
  // If it is set, it runs after a failure has been caught.
  void (*volatile on_failure)(void);
} br_catcher;
static __thread br_catcher *br_current_catcher;

#include <stdlib.h>
BRAIDC_API __attribute__((noreturn)) void br_raise(const br_failure *failure) {
  if (br_current_catcher) {
    *br_current_catcher->failure = *failure;
    longjmp(br_current_catcher->resume, 1);
  }
  br_report(failure);
  exit(1);
}

#include <stdarg.h>
BRAIDC_API __attribute__((noreturn, cold)) void br_fail(const char *position, const char *format,
                                                        ...) {
  br_failure failure = {.whole = NULL};
  int used = snprintf(failure.text, sizeof failure.text, "%.300s: error: ", position);
  va_list values;
  va_start(values, format);
  vsnprintf(failure.text + used, sizeof failure.text - used, format, values);
  va_end(values);
  br_raise(&failure);
}

// Says whether `run` finished. If it did not, `failure` says why.
BRAIDC_API bool br_attempt(void (*run)(void *), void *context, br_failure *failure) {
  br_catcher catcher, *outer = br_current_catcher;
  catcher.failure = failure;
  catcher.on_failure = NULL;
  if (setjmp(catcher.resume)) {
    br_current_catcher = outer;
    if (catcher.on_failure) catcher.on_failure();
    return false;
  }
  br_current_catcher = &catcher;
  run(context);
  br_current_catcher = outer;
  return true;
}
