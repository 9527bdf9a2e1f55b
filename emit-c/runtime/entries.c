typedef struct {
  const char *entry, *times_path;
  // Zero for a single run, with no warm-up.
  int runs;
  int threads;
  bool writes_binary, writes_nothing;
} br_entry_options;

// Here and in the other functions for options, a server passes no entries.
static void br_entries_usage(FILE *to, const br_entry *entries) {
  fprintf(to, "Usage: %s [OPTIONS] < %s\n", br_program_name, entries ? "ARGUMENTS" : "COMMANDS");
  fputs(
      !entries
          ? "Serves its entry points. It reads a command from each line, such as `entry_points`.\n"
          : "Reads an entry point's arguments, as text or in binary, and prints its results.\n"
            "  -e, --entry-point NAME       run this entry point (default: main)\n"
            "  -b, --binary-output          print the results in binary\n"
            "  -n, --no-print-result        do not print the results\n"
            "  -r, --runs COUNT             run this many times, after one warm-up\n"
            "  -t, --write-runtime-to FILE  write the microseconds of each run, one on a line\n",
      to);
  fputs("      --num-threads COUNT      use this many threads (below 1: every core)\n"
        "Without effect: -D, -L, -P, --param, --tuning, --cache-file, --print-params.\n",
        to);
  if (!entries) return;
  fputs("Entry points:\n", to);
  for (; entries->name; entries++)
    fprintf(to, "  %s : (%s) -> (%s)\n", entries->name, entries->params, entries->results);
}

__attribute__((noreturn)) static void br_refuse_option(const br_entry *entries, const char *problem,
                                                       const char *word) {
  fprintf(stderr, "%s: error: %s `%s`\n", br_program_name, problem, word);
  br_entries_usage(stderr, entries);
  exit(2);
}

static bool br_is_count(const char *text, int *count) {
  return br_integer_word(text, text + strlen(text), true, sizeof *count, count) == BR_WORD_FITS;
}

#include <getopt.h>
static br_entry_options br_read_entry_options(int argc, char **argv, const br_entry *entries) {
  enum { threads = 256, print_params, ignored };
  static const struct option long_options[] = {{"entry-point", required_argument, NULL, 'e'},
                                               {"binary-output", no_argument, NULL, 'b'},
                                               {"no-print-result", no_argument, NULL, 'n'},
                                               {"runs", required_argument, NULL, 'r'},
                                               {"write-runtime-to", required_argument, NULL, 't'},
                                               {"num-threads", required_argument, NULL, threads},
                                               {"help", no_argument, NULL, 'h'},
                                               {"debugging", no_argument, NULL, ignored},
                                               {"log", no_argument, NULL, ignored},
                                               {"profile", no_argument, NULL, ignored},
                                               {"param", required_argument, NULL, ignored},
                                               {"tuning", required_argument, NULL, ignored},
                                               {"cache-file", required_argument, NULL, ignored},
                                               {"print-params", no_argument, NULL, print_params},
                                               {NULL, 0, NULL, 0}};
  // A server lacks the first five.
  const struct option *known = long_options + (entries ? 0 : 5);
  br_entry_options options = {.entry = "main"};
  for (;;) {
    const char *word = argv[optind];
    switch (getopt_long(argc, argv, entries ? "+:e:bnr:t:hDLP" : "+:hDLP", known, NULL)) {
    case -1:
      if (optind < argc)
        br_refuse_option(entries, "arguments are read from stdin, but found", argv[optind]);
      return options;
    case 'e':
      options.entry = optarg;
      break;
    case 'b':
      options.writes_binary = true;
      break;
    case 'n':
      options.writes_nothing = true;
      break;
    case 'r':
      if (!br_is_count(optarg, &options.runs) || options.runs < 1)
        br_refuse_option(entries, "expected a positive number of runs, found", optarg);
      break;
    case 't':
      options.times_path = optarg;
      break;
    case threads:
      if (!br_is_count(optarg, &options.threads))
        br_refuse_option(entries, "expected a number of threads, found", optarg);
      break;
    case 'h':
      br_entries_usage(stdout, entries);
      exit(0);
    case print_params:
      // There are no tuning parameters to list.
      exit(0);
    case ':':
      br_refuse_option(entries, "a value must follow", word);
    case '?':
      br_refuse_option(entries, "there is no option", word);
    }
  }
}

static const br_entry *br_find_entry(const br_entry *entries, const char *name) {
  const br_entry *entry = entries;
  while (entry->name && strcmp(entry->name, name) != 0)
    entry++;
  if (!entry->name) br_refuse_option(entries, "there is no entry point", name);
  if (!entry->run)
    br_fail(br_program_name,
            "the entry point `%s` cannot be run from the command line: only scalars and arrays "
            "of them can be %s",
            name, strchr(entry->params, '?') ? "read" : "printed");
  return entry;
}

// Values of the given types, each with zeroed room for its shape and for a scalar.
typedef struct {
  int count;
  br_value *values;
  int64_t *room;
} br_value_list;

static br_value_list br_new_value_list(const char *types) {
  // No type is shorter than the number of words that it needs.
  size_t most = strlen(types) + 1;
  br_value_list list = {0, calloc(most, sizeof(br_value)), calloc(most, sizeof(int64_t))};
  if (!list.values || !list.room) br_fail("memory", "the entry point's values do not fit");
  for (int64_t *room = list.room; *types; list.count++) {
    list.values[list.count] = (br_value){.data = room, .shape = room + 1};
    room += 1 + br_next_value_type(&types).rank;
  }
  return list;
}

static void br_free_value_list(br_value_list list) {
  for (int at = 0; at < list.count; at++)
    br_release(list.values[at].owner);
  free(list.values);
  free(list.room);
}

#include <time.h>
static int64_t br_monotonic_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static br_value_list br_time_entry(const br_entry *entry, br_value_list arguments, FILE *times) {
  br_value_list results = br_new_value_list(entry->results);
  int64_t start = br_monotonic_nanoseconds();
  entry->run(arguments.values, results.values);
  if (times) fprintf(times, "%lld\n", (long long)(br_monotonic_nanoseconds() - start) / 1000);
  return results;
}

__attribute__((noreturn)) static void br_cannot_write_times(const char *path) {
  br_fail(br_program_name, "cannot write `%s`: %s", path, strerror(errno));
}

// The whole of `main`. The entries end with one that has no name; `set_threads` may be null.
BRAIDC_API int br_run_entries(int argc, char **argv, const br_entry *entries,
                              void (*set_threads)(int)) {
  br_prepare_process(argc, argv);
  br_entry_options options = br_read_entry_options(argc, argv, entries);
  const br_entry *entry = br_find_entry(entries, options.entry);
  if (set_threads && options.threads >= 1) set_threads(options.threads);

  br_value_list arguments = br_new_value_list(entry->params);
  bool is_typed = isatty(STDIN_FILENO);
  if (is_typed && arguments.count)
    fprintf(stderr, "Type the arguments (%s), and then Ctrl-D.\n", entry->params);
  if (!is_typed || arguments.count) {
    static br_input input;
    br_open_input(&input, STDIN_FILENO, "<stdin>", "argument");
    br_read_values(&input, entry->params, arguments.values);
    br_require_end(&input);
  }

  FILE *times = options.times_path ? fopen(options.times_path, "w") : NULL;
  if (options.times_path && !times) br_cannot_write_times(options.times_path);
  for (int run = 0; run < options.runs; run++)
    br_free_value_list(br_time_entry(entry, arguments, run > 0 ? times : NULL));
  br_value_list results = br_time_entry(entry, arguments, times);
  if (times && fclose(times) != 0) br_cannot_write_times(options.times_path);

  if (!options.writes_nothing)
    br_write_values(entry->results, results.values, options.writes_binary);
  br_free_value_list(results);
  br_free_value_list(arguments);
  return 0;
}
