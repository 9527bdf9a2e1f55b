static const br_typed_entry *br_entry_named(const char *name) {
  for (const br_typed_entry *entry = br_server.entries; entry->name; entry++)
    if (strcmp(entry->name, name) == 0) return entry;
  BR_REFUSE("there is no entry point `%s`", name);
}

static void br_serve_entry_points(br_words words) {
  (void)words;
  for (const br_typed_entry *entry = br_server.entries; entry->name; entry++)
    br_reply(entry->name);
}

static void br_print_marked(char mark, const br_type *type) {
  fprintf(br_server.replies, "%s%s\n", mark == '*' ? "*" : "", type->name);
}

static void br_serve_inputs(br_words words) {
  const br_typed_entry *entry = br_entry_named(words.at[0]);
  for (int part = 0; part < entry->params->part_count; part++)
    br_print_marked(entry->marks[part], entry->params->parts[part].type);
}

static void br_serve_output(br_words words) {
  const br_typed_entry *entry = br_entry_named(words.at[0]);
  br_print_marked(entry->marks[entry->params->part_count], entry->result);
}

// In the older dialect, a tuple with no alias is an output for each of its parts.
static void br_serve_outputs(br_words words) {
  const br_type *result = br_entry_named(words.at[0])->result;
  bool is_split = result->kind == BR_TUPLE_TYPE && *result->name == '(';
  if (!is_split) br_serve_output(words);
  for (int part = 0; is_split && part < result->part_count; part++)
    br_reply(result->parts[part].type->name);
}

static void br_serve_attributes(br_words words) {
  fputs(br_entry_named(words.at[0])->attributes, br_server.replies);
}

// The number of words tells the dialects apart.
static void br_serve_call(br_words words) {
  const br_typed_entry *entry = br_entry_named(words.at[0]);
  const br_type *type = entry->result;
  br_words outputs = {words.count - 1 - entry->params->part_count, words.at + 1};
  bool is_split = outputs.count != 1;
  if (is_split && (type->kind != BR_TUPLE_TYPE || outputs.count != type->part_count))
    BR_REFUSE("expected a variable for the result of `%s` and %d for its inputs, found %lld in all",
              entry->name, entry->params->part_count, (long long)words.count - 1);
  br_variable **inputs =
      br_parts_named(br_words_from(words, 1 + outputs.count), entry->params, true);
  br_entry_call call = {entry, br_new_variable(NULL, entry->params), NULL};
  br_join_parts(call.arguments, 0, entry->params, inputs);
  // The names are claimed first, so that a wrong one does not cost a run.
  call.result = is_split ? br_new_variable(NULL, type) : br_name_new_variable(outputs.at[0], type);
  br_variable **parts = is_split ? br_parts_named(outputs, type, false) : NULL;
  int64_t start = br_monotonic_nanoseconds();
  br_call_entry(call);
  fprintf(br_server.replies, "runtime: %lld\n",
          (long long)(br_monotonic_nanoseconds() - start) / 1000);
  if (is_split) br_split_parts(call.result, 0, type, parts);
  for (int part = 0; part < entry->params->part_count; part++)
    inputs[part]->is_consumed |= entry->marks[part] == '*';
}

static void br_serve_clear(br_words words) {
  (void)words;
  br_return_memory();
}

// No events are recorded, so there is nothing to pause and the report is empty.
static void br_serve_profiling(br_words words) {
  (void)words;
}

static void br_serve_report(br_words words) {
  (void)words;
  br_reply(BR_EMPTY_REPORT);
}

static void br_serve_tuning_params(br_words words) {
  br_entry_named(words.at[0]);
}

static void br_serve_tuning_param(br_words words) {
  BR_REFUSE("there is no tuning parameter `%s`", words.at[0]);
}

// A form has a word for each that the command needs, and ends with `...` if more may follow.
static const struct {
  const char *name, *form;
  void (*serve)(br_words);
} br_server_commands[] = {
    {"call", " ENTRY ...", br_serve_call},
    {"restore", " FILE ...", br_serve_restore},
    {"store", " FILE ...", br_serve_store},
    {"free", " ...", br_serve_free},
    {"rename", " OLD NEW", br_serve_rename},
    {"types", "", br_serve_types},
    {"entry_points", "", br_serve_entry_points},
    {"inputs", " ENTRY", br_serve_inputs},
    {"output", " ENTRY", br_serve_output},
    {"outputs", " ENTRY", br_serve_outputs},
    {"kind", " TYPE", br_serve_kind},
    {"type", " VARIABLE", br_serve_type},
    {"rank", " TYPE", br_serve_rank},
    {"elemtype", " TYPE", br_serve_elemtype},
    {"shape", " ARRAY", br_serve_shape},
    {"new_array", " NEW TYPE ...", br_serve_new_array},
    {"set", " ARRAY ELEMENT ...", br_serve_set},
    {"index", " NEW ARRAY ...", br_serve_index},
    {"zip", " NEW TYPE ...", br_serve_zip},
    {"unzip", " ARRAY ...", br_serve_unzip},
    {"fields", " TYPE", br_serve_fields},
    {"new", " NEW TYPE ...", br_serve_new},
    {"project", " NEW RECORD FIELD", br_serve_project},
    {"variants", " TYPE", br_serve_variants},
    {"construct", " NEW TYPE VARIANT ...", br_serve_construct},
    {"destruct", " SUM ...", br_serve_destruct},
    {"variant", " SUM", br_serve_variant},
    {"clear", "", br_serve_clear},
    {"pause_profiling", "", br_serve_profiling},
    {"unpause_profiling", "", br_serve_profiling},
    {"report", "", br_serve_report},
    {"attributes", " ENTRY", br_serve_attributes},
    {"tuning_params", " ENTRY", br_serve_tuning_params},
    {"tuning_param_class", " PARAMETER", br_serve_tuning_param},
    {"set_tuning_param", " PARAMETER VALUE", br_serve_tuning_param},
};

// Cuts up the line in place. A word in double quotes may have spaces.
static br_words br_split_words(char *line) {
  const char *blanks = " \t\r\n";
  br_words words = {0, br_scratch((strlen(line) / 2 + 1) * sizeof(char *))};
  while (*(line += strspn(line, blanks))) {
    bool is_quoted = *line == '"';
    words.at[words.count++] = line += is_quoted;
    line += strcspn(line, is_quoted ? "\"" : blanks);
    if (is_quoted && !*line) BR_REFUSE("a quote is not closed");
    if (*line) *line++ = 0;
  }
  return words;
}

static void br_serve_line(void *line) {
  br_request.name = br_program_name;
  br_words words = br_split_words(line);
  if (words.count == 0) BR_REFUSE("expected a command");
  for (size_t at = 0; at < sizeof br_server_commands / sizeof *br_server_commands; at++) {
    const char *name = br_server_commands[at].name, *form = br_server_commands[at].form;
    if (strcmp(name, words.at[0]) != 0) continue;
    br_request.name = name;
    bool is_open = strchr(form, '.') != NULL;
    int least = 1 - is_open;
    for (const char *letter = form; *letter; letter++)
      least += *letter == ' ';
    if (is_open ? words.count < least : words.count != least)
      BR_REFUSE("expected `%s%s`", name, form);
    br_server_commands[at].serve(br_words_from(words, 1));
    return;
  }
  BR_REFUSE("there is no command `%s`", words.at[0]);
}

// No line of the message may pass for one of the protocol's own.
static void br_print_failure(const br_failure *failure) {
  char *message = br_take_message(failure);
  br_reply("%%% FAILURE");
  // Test blocks match a failed call by this word.
  if (strcmp(br_request.name, "call") == 0) br_reply("Error:");
  for (char *rest = message, *line; (line = strsep(&rest, "\n"));)
    if (rest || *line)
      fprintf(br_server.replies, "%s%s\n", strncmp(line, "%%%", 3) == 0 ? " " : "", line);
  free(message);
}

// Says whether the client still listens.
static bool br_prompt(void) {
  fflush(stdout);
  br_reply("%%% OK");
  return fflush(br_server.replies) == 0;
}

// The program's own input is then empty, and what it prints goes to stderr.
#include <fcntl.h>
static void br_take_over_streams(void) {
  br_server.commands = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "r");
  br_server.replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  if (!br_server.commands || !br_server.replies || !freopen("/dev/null", "r", stdin))
    br_fail(br_program_name, "cannot use stdin and stdout: %s", strerror(errno));
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

// The whole of a server's `main`. The entries end with one that has no name; `set_threads` may be
// null.
BRAIDC_API int br_serve(int argc, char **argv, const br_type *types, const br_typed_entry *entries,
                        void (*set_threads)(int)) {
  br_prepare_process(argc, argv);
  int threads = br_read_entry_options(argc, argv, NULL).threads;
  if (set_threads && threads >= 1) set_threads(threads);
  br_server.types = types;
  br_server.entries = entries;
  br_server.file = -1;
  br_take_over_streams();
  char *line = NULL;
  size_t capacity = 0;
  while (br_prompt() && getline(&line, &capacity, br_server.commands) >= 0) {
    br_failure failure;
    bool succeeded = br_attempt(br_serve_line, line, &failure);
    br_end_command(succeeded);
    if (!succeeded) br_print_failure(&failure);
  }
  free(line);
  while (br_server.variables)
    br_forget_variable(*(br_variable **)br_server.variables);
  return feof(br_server.commands) ? 0 : 1;
}
