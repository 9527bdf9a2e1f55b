#include <time.h>
BR_SELDOM double br_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// The signal that has asked the run to end, or 0.
static int br_interruption;

static inline int br_is_interrupted(void) {
  return __atomic_load_n(&br_interruption, __ATOMIC_RELAXED);
}

// A shell stops its script only if the program has died of the signal.
BR_SELDOM void br_die_of(int signal_number) {
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

// A second Ctrl-C does not wait for a slow draw. `timeout` sends two signals at once, which are
// one.
BR_SELDOM void br_on_interruption(int signal_number) {
  static int64_t first_at;
  int64_t now = 1000 * br_seconds(), none = 0;
  if (!__atomic_compare_exchange_n(&first_at, &none, now, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED) &&
      now - none > 200)
    br_die_of(signal_number);
  // Nobody is there to send a second SIGTERM, so an alarm ends a run that is stuck.
  if (signal_number == SIGTERM) alarm(5);
  __atomic_store_n(&br_interruption, signal_number, __ATOMIC_RELAXED);
}

// A job in the background of a script starts with Ctrl-C ignored, and stays so.
BR_SELDOM void br_catch_interruption(int signal_number) {
  struct sigaction known, action = {.sa_handler = br_on_interruption, .sa_flags = SA_RESTART};
  if (sigaction(signal_number, NULL, &known) == 0 && known.sa_handler != SIG_IGN)
    sigaction(signal_number, &action, NULL);
}

static struct {
  bool is_shown;
  double started, next_at;
} br_progress;

// Draws that go to the terminal are their own progress.
BR_SELDOM void br_start_progress(void) {
  br_progress.is_shown = isatty(STDERR_FILENO) && (br_run.summarises || !isatty(STDOUT_FILENO));
  br_progress.started = br_seconds();
  br_progress.next_at = br_progress.started + 0.5;
}

// The line is short, since one that wraps cannot be written over.
BR_SELDOM void br_show_progress(void) {
  double now = br_progress.is_shown ? br_seconds() : 0;
  if (now < br_progress.next_at || br_run.drawn == 0) return;
  br_progress.next_at = now + 0.1;
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return;
  char line[96];
  double share = (double)br_run.drawn / br_run.count;
  double left = (now - br_progress.started) * (1 - share) / share;
  int width = sprintf(line, "%lld draws", (long long)br_run.drawn);
  int unit = (left > 120) + (left > 7200);
  if (br_run.is_bounded)
    width += sprintf(line + width, " (%d%%), %.0f %s left", (int)(100 * share),
                     left / (int[]){1, 60, 3600}[unit], (const char *[]){"s", "min", "h"}[unit]);
  br_progress_width = br_max_int(br_progress_width, width);
  fprintf(stderr, "\r%-*s", br_progress_width, line);
}

// A run that prints nothing would never learn that its reader has gone, nor say why it is silent.
BR_SELDOM void br_watch_rejections(void) {
  static bool has_warned;
  if (br_run.rejected < br_run.drawn || br_run.drawn == 0) return;
  if (!br_run.is_bounded && br_run.drawn >= 100000000)
    br_give_up(1, "the first 100000000 draws were all rejected: " BR_NO_MASS "; -n allows more");
  if (!has_warned && br_seconds() > br_progress.started + 5) {
    br_warn("all %lld draws so far were rejected", (long long)br_run.drawn);
    has_warned = true;
  }
}
