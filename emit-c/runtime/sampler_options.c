typedef enum { BR_LINES, BR_WIDE_CSV, BR_LONG_CSV } br_format;

// What names a run's draws. All of its shards and ranks must agree on it.
typedef struct {
  uint64_t program, arguments, seed;
  int64_t count, shard_count;
} br_identity;

// What a sampler has been asked for, and how far it has come.
static struct {
  br_identity identity;
  bool is_seeded, is_bounded, summarises, joins;
  br_format format;
  // From 1, or 0 if the run is whole.
  int64_t shard;
  // The draws of this shard, or all of them.
  int64_t first, count;
  int64_t drawn, rejected;
} br_run;

// For what runs once or seldom. Optimising it would treble the time to compile an emitted sampler.
#if defined(BRAIDC_PRECOMPILED)
#define BR_SELDOM static
#elif defined(__clang__)
#define BR_SELDOM static __attribute__((optnone, noinline))
#else
#define BR_SELDOM static __attribute__((optimize("O0")))
#endif

#define BR_MOST_SHARDS 1000000

__attribute__((cold, format(printf, 2, 0))) static void
br_complain(const char *severity, const char *format, va_list values) {
  br_clear_progress();
  fprintf(stderr, "%s: %s: ", br_program_name, severity);
  vfprintf(stderr, format, values);
  fprintf(stderr, "\n");
}

__attribute__((noreturn, cold, format(printf, 2, 3))) static void
br_give_up(int status, const char *format, ...) {
  va_list values;
  va_start(values, format);
  br_complain("error", format, values);
  va_end(values);
  br_stop(status);
}

__attribute__((cold, format(printf, 1, 2))) static void br_warn(const char *format, ...) {
  va_list values;
  va_start(values, format);
  br_complain("warning", format, values);
  va_end(values);
}

// As realloc, for items of a size, and the new ones are zero.
BR_OUTLINE void *br_resized(void *items, size_t old_count, size_t count, size_t size) {
  char *resized = realloc(items, count * size + 1);
  if (!resized) br_give_up(1, "there is no memory left");
  memset(resized + old_count * size, 0, (count - old_count) * size);
  return resized;
}

BR_SELDOM void br_read_shard_option(const char *text) {
  long long shard = 0, count = 0;
  int length = 0;
  sscanf(text, "%9lld/%9lld%n", &shard, &count, &length);
  if (length == 0 || text[length] || shard < 1 || shard > count || count > BR_MOST_SHARDS)
    br_give_up(2, "--shard takes K/N, with K from 1 to N and N at most %d, but found `%s`",
               BR_MOST_SHARDS, text);
  br_run.shard = shard;
  br_run.identity.shard_count = count;
}

BR_SELDOM int br_take_sampler_option(char **words) {
  const char *word = words[0], *next = words[1] ? words[1] : "";
  if (word[0] == '-' && word[1] == 'n') {
    br_run.identity.count = br_read_option(word[2] ? word + 2 : next, "-n", INT64_MAX);
    br_run.is_bounded = true;
    return word[2] ? 1 : 2;
  } else if (word[0] == '-' && word[1] == 's') {
    br_run.identity.seed = br_read_option(word[2] ? word + 2 : next, "-s", UINT64_MAX);
    br_run.is_seeded = true;
    return word[2] ? 1 : 2;
  } else if (strcmp(word, "--shard") == 0) {
    br_read_shard_option(next);
    return 2;
  } else if (strncmp(word, "--shard=", 8) == 0) {
    br_read_shard_option(word + 8);
  } else if (strcmp(word, "--summary") == 0) {
    br_run.summarises = true;
  } else if (strcmp(word, "--join") == 0) {
    br_run.joins = true;
  } else if (strcmp(word, "--csv") == 0) {
    br_run.format = BR_WIDE_CSV;
  } else if (strcmp(word, "--csv=long") == 0) {
    br_run.format = BR_LONG_CSV;
  } else if (strncmp(word, "--", 2) == 0) {
    br_give_up(2, "there is no option `%s`; --help lists them", word);
  } else {
    return 0;
  }
  return 1;
}

static const br_options br_sampler_options = {
    " [-n COUNT] [-s SEED] [OPTIONS]",
    "  -n COUNT        stop after this many draws (default: never, or a million for a summary)\n"
    "  -s SEED         fix the draws (default: a seed from the system)\n"
    "  --summary       print means, errors, quantiles and histograms in place of the draws\n"
    "  --csv           write CSV, with a column for each number, and log_weight\n"
    "  --csv=long      write CSV with a row for each number, for draws that differ in size\n"
    "  --shard K/N     make only part K, from 1 to N, of the draws; needs -n and -s\n"
    "  --join FILE...  print the summary of the shards that --shard --summary wrote\n",
    br_take_sampler_option};

// Where a part starts, if `count` draws are cut into equal parts.
BR_SELDOM int64_t br_start_of_part(int64_t count, int64_t part, int64_t parts) {
  return count / parts * part + count % parts * part / parts;
}

BR_SELDOM void br_choose_draws(void) {
  br_identity *identity = &br_run.identity;
  if (br_run.shard && !(br_run.is_bounded && br_run.is_seeded))
    br_give_up(2, "--shard needs -n and -s, with the same values for every shard");
  if (!br_run.is_seeded) identity->seed = br_system_seed();
  if (!br_run.is_bounded) identity->count = br_run.summarises ? 1000000 : INT64_MAX;
  br_run.is_bounded |= br_run.summarises;
  br_run.count = identity->count;
  if (!br_run.shard) return;
  br_run.first = br_start_of_part(identity->count, br_run.shard - 1, identity->shard_count);
  br_run.count =
      br_start_of_part(identity->count, br_run.shard, identity->shard_count) - br_run.first;
}

BRAIDC_API uint64_t br_seed(void) {
  return br_run.identity.seed;
}
