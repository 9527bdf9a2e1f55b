// Ten million frames fit. Only the part that is used takes memory.
#define BR_STACK_BYTES ((size_t)2 << 30)

// A frame may be this large, and still not step over the end of its stack.
#define BR_GUARD_BYTES ((size_t)16 << 20)

static __thread char *br_stack_top;

static void br_on_fault(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  if ((uintptr_t)br_stack_top - (uintptr_t)info->si_addr < BR_STACK_BYTES + BR_GUARD_BYTES) {
    br_write_counts();
    fflush(stdout);
    fprintf(stderr, "%s: error: calls are nested too deeply for the stack\n", br_program_name);
    br_stop(1);
  }
  signal(signal_number, SIG_DFL);
}

// Prepares this thread for deep recursion and for tail calls, unless it is prepared.
BRAIDC_API void br_watch_stack(void) {
  static __thread char room_for_handler[1 << 16];
  stack_t known;
  if (br_stack_top) return;
  br_stack_top = __builtin_frame_address(0);
  br_stack_floor = (uintptr_t)br_stack_top - (1 << 15);
  if (sigaltstack(NULL, &known) == 0 && known.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = room_for_handler, .ss_size = sizeof room_for_handler}, NULL);
}

static void br_run_program(void *program) {
  br_watch_stack();
  (*(void (**)(void))program)();
}

static void *br_on_large_stack(void *program) {
  br_failure failure;
  if (br_attempt(br_run_program, program, &failure)) return NULL;
  br_flush_stdout();
  br_report(&failure);
  br_exit(1);
}

// Runs a program that reads its own command line, on a thread with a large stack.
#include <pthread.h>
BRAIDC_API int br_command(int argc, char **argv, void (*program)(void)) {
  br_argument_count = argc;
  br_arguments = argv;
  br_prepare_process(argc, argv);
  struct sigaction on_fault = {.sa_sigaction = br_on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGSEGV, &on_fault, NULL);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setguardsize(&attributes, BR_GUARD_BYTES);
  // The user may have limited the address space.
  for (size_t bytes = BR_STACK_BYTES;; bytes /= 4) {
    if (bytes < 1 << 20) br_out_of_memory();
    pthread_attr_setstacksize(&attributes, bytes);
    if (pthread_create(&thread, &attributes, br_on_large_stack, &program) == 0) break;
  }
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
  br_write_counts();
  br_flush_stdout();
  return 0;
}

// For a program under `br_command` that is a whole `main`.
BRAIDC_API __attribute__((noreturn)) void br_run_as_main(int (*run)(int, char **)) {
  br_exit(run(br_argument_count, br_arguments));
}
