typedef struct {
  const char *name;
  // As `x : array(real)`.
  const char *declaration;
  const char *shape;
} br_parameter;

// What a kind of program adds to its command line.
typedef struct {
  const char *synopsis, *help;
  // Gives how many of the words make the option that they start with, or 0.
  int (*take)(char **words);
} br_options;

static void br_usage(FILE *to, const br_parameter *parameters, const br_options *options) {
  fprintf(to, "Usage: %s%s", br_program_name, options ? options->synopsis : "");
  bool has_array = false;
  for (const br_parameter *parameter = parameters; parameter->name; parameter++)
    fprintf(to, " %s", parameter->name);
  fprintf(to, "\n");
  for (const br_parameter *parameter = parameters; parameter->name; parameter++) {
    fprintf(to, "  %s\n", parameter->declaration);
    has_array |= *parameter->shape == 'a';
  }
  if (options) fputs(options->help, to);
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

// Moves the words that are not options to follow the program's name, and counts them.
static int br_take_options(int argc, char **argv, const br_parameter *parameters,
                           const br_options *options) {
  int given = 0;
  bool has_options = true;
  for (int at = 1, taken; at < argc; at++) {
    char *word = argv[at];
    if (has_options && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
      br_usage(stdout, parameters, options);
      exit(0);
    } else if (has_options && strcmp(word, "--") == 0) {
      has_options = false;
    } else if (has_options && options && (taken = options->take(argv + at))) {
      at += taken - 1;
    } else {
      argv[++given] = word;
    }
  }
  return given;
}

static void br_read_arguments(int given, char **words, const br_parameter *parameters,
                              const br_options *options) {
  int wanted = 0, from_stdin = 0;
  while (parameters[wanted].name)
    wanted++;
  for (int at = 0; at < given; at++)
    from_stdin += strcmp(words[at], "-") == 0;
  if (given != wanted || from_stdin > 1) {
    if (given == wanted)
      fprintf(stderr, "%s: error: only one argument can come from stdin\n", br_program_name);
    else
      fprintf(stderr, "%s: error: expected %d argument%s, found %d\n", br_program_name, wanted,
              wanted == 1 ? "" : "s", given);
    br_usage(stderr, parameters, options);
    exit(2);
  }
  for (int at = 0; at < wanted; at++)
    br_read_argument(words[at], parameters[at].declaration, parameters[at].shape);
}

// Reads the command line. The parameters end with one that has no name.
BRAIDC_API void br_start(int argc, char **argv, const br_parameter *parameters) {
  br_prepare_process(argc, argv);
  br_read_arguments(br_take_options(argc, argv, parameters, NULL), argv + 1, parameters, NULL);
}

BRAIDC_API int br_finish(void) {
  br_flush();
  return 0;
}
