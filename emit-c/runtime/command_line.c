typedef struct {
  const char *name;
  // As `x : array(real)`.
  const char *declaration;
  const char *shape;
} br_parameter;

static uint64_t br_run_seed;
static int64_t br_draw_count = INT64_MAX;

static void br_usage(FILE *to, const br_parameter *parameters, bool samples) {
  fprintf(to, "Usage: %s%s", br_program_name, samples ? " [-n COUNT] [-s SEED]" : "");
  bool has_array = false;
  for (const br_parameter *parameter = parameters; parameter->name; parameter++)
    fprintf(to, " %s", parameter->name);
  fprintf(to, "\n");
  for (const br_parameter *parameter = parameters; parameter->name; parameter++) {
    fprintf(to, "  %s\n", parameter->declaration);
    has_array |= *parameter->shape == 'a';
  }
  if (samples)
    fprintf(to, "  -n COUNT  stop after this many draws (default: never)\n"
                "  -s SEED   fix the draws (default: a seed from the system)\n");
  if (has_array)
    fprintf(to, "An array is a literal such as [1,2,3], or a file with an element on each line, or "
                "- for stdin.\n");
}

static uint64_t br_read_option(const char *text, const char *name, uint64_t most) {
  br_reader reader = {.start = text, .at = text, .argument = name};
  br_decimal number;
  char *stop;
  errno = 0;
  uint64_t value = strtoull(text, &stop, 10);
  bool is_plain = *text >= '0' && *text <= '9' && !*stop && !errno;
  bool is_valid = is_plain || (br_scan_decimal(text, text + strlen(text), &number) &&
                               !number.is_negative && br_whole_value(number, &value));
  if (!is_valid || value > most) br_expected(&reader, "a nat (0, 1, 2, ...)");
  return value;
}

static uint64_t br_system_seed(void) {
  uint64_t seed;
  FILE *source = fopen("/dev/urandom", "rb");
  if (!source || fread(&seed, sizeof seed, 1, source) != 1)
    br_fail(br_program_name, "the system gives no seed; pass one with -s");
  fclose(source);
  return seed;
}

// A sampler frees and allocates the same arrays for every draw, so freed memory is kept.
#ifdef __GLIBC__
#include <malloc.h>
#endif
static void br_keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

#include <signal.h>
static void br_prepare_process(int argc, char **argv) {
  const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;
  if (argc > 0) br_program_name = slash ? slash + 1 : argv[0];
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  br_keep_freed_memory();
}

// Reads the command line. The parameters end with one that has no name.
BRAIDC_API void br_start(int argc, char **argv, const br_parameter *parameters, bool samples) {
  br_prepare_process(argc, argv);
  int given = 0, wanted = 0, from_stdin = 0;
  bool is_seeded = false, has_options = true;
  for (int at = 1; at < argc; at++) {
    char *word = argv[at];
    if (has_options && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
      br_usage(stdout, parameters, samples);
      exit(0);
    } else if (has_options && strcmp(word, "--") == 0) {
      has_options = false;
    } else if (has_options && samples && word[0] == '-' && (word[1] == 'n' || word[1] == 's')) {
      const char *value = word[2] || at + 1 == argc ? word + 2 : argv[++at];
      if (word[1] == 'n')
        br_draw_count = br_read_option(value, "-n", INT64_MAX);
      else
        br_run_seed = br_read_option(value, "-s", UINT64_MAX);
      is_seeded |= word[1] == 's';
    } else {
      from_stdin += strcmp(word, "-") == 0;
      argv[++given] = word;
    }
  }
  while (parameters[wanted].name)
    wanted++;
  if (given != wanted || from_stdin > 1) {
    if (given == wanted)
      fprintf(stderr, "%s: error: only one argument can come from stdin\n", br_program_name);
    else
      fprintf(stderr, "%s: error: expected %d argument%s, found %d\n", br_program_name, wanted,
              wanted == 1 ? "" : "s", given);
    br_usage(stderr, parameters, samples);
    exit(2);
  }
  for (int at = 0; at < wanted; at++)
    br_read_argument(argv[at + 1], parameters[at].declaration, parameters[at].shape);
  if (samples && !is_seeded) br_run_seed = br_system_seed();
}

BRAIDC_API uint64_t br_seed(void) {
  return br_run_seed;
}

BRAIDC_API int br_finish(void) {
  br_flush();
  if (br_rejections)
    fprintf(stderr, "%s: %lld of %lld draws were rejected\n", br_program_name,
            (long long)br_rejections, (long long)br_draw_count);
  return 0;
}
