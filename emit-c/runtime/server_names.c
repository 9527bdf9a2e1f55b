static struct {
  const br_type *types;
  const br_typed_entry *entries;
  // A search tree.
  void *variables;
  // What the command has open, or -1.
  int file;
  FILE *commands, *replies;
} br_server;

static void br_reply(const char *line) {
  fprintf(br_server.replies, "%s\n", line);
}

static const br_type *br_type_named(const char *name) {
  for (const br_type *type = br_server.types; type->leaves; type++)
    if (type->name && strcmp(type->name, name) == 0) return type;
  BR_REFUSE("there is no type `%s`", name);
}

#include <search.h>
static int br_order_variables(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static br_variable *br_find_variable(const char *name) {
  br_variable **found = tfind(&name, &br_server.variables, br_order_variables);
  return found ? *found : NULL;
}

// It may have been consumed.
static br_variable *br_any_variable_named(const char *name) {
  br_variable *variable = br_find_variable(name);
  if (!variable || variable->is_fresh) BR_REFUSE("there is no variable `%s`", name);
  return variable;
}

static br_variable *br_variable_named(const char *name) {
  br_variable *variable = br_any_variable_named(name);
  if (variable->is_consumed) BR_REFUSE("a call has consumed `%s`, which can only be freed", name);
  return variable;
}

static br_variable *br_variable_of_type(const char *name, const br_type *type) {
  br_variable *variable = br_variable_named(name);
  if (variable->type->structure != type->structure)
    BR_REFUSE("expected a variable of type %s, but `%s` has type %s", type->name, name,
              variable->type->name);
  return variable;
}

static br_variable *br_name_new_variable(const char *name, const br_type *type) {
  br_variable *other = br_find_variable(name);
  if (other)
    BR_REFUSE("the variable `%s` %s", name, other->is_fresh ? "is named twice" : "exists already");
  br_variable *variable = br_new_variable(name, type);
  if (!tsearch(variable, &br_server.variables, br_order_variables)) br_out_of_memory();
  variable->is_kept = true;
  return variable;
}

static void br_forget_variable(br_variable *variable) {
  tdelete(variable, &br_server.variables, br_order_variables);
  br_drop_variable(variable);
}

static void br_end_command(bool succeeded) {
  for (br_variable *fresh = br_request.fresh; fresh && !succeeded; fresh = fresh->next_fresh)
    if (fresh->is_kept) tdelete(fresh, &br_server.variables, br_order_variables);
  br_end_request(succeeded);
  if (br_server.file >= 0) close(br_server.file);
  br_server.file = -1;
}

// The words after a command's name.
typedef struct {
  int64_t count;
  char **at;
} br_words;

static br_words br_words_from(br_words words, int64_t first) {
  return (br_words){words.count - first, words.at + first};
}

static void br_require_count(br_words words, int64_t count, const char *what) {
  if (words.count != count)
    BR_REFUSE("expected %lld %s, found %lld", (long long)count, what, (long long)words.count);
}

// A variable for each part of the type: one that exists, or else a new one.
static br_variable **br_parts_named(br_words names, const br_type *type, bool exist) {
  br_require_count(names, type->part_count, exist ? "variables to take from" : "variables to make");
  br_variable **parts = br_scratch(names.count * sizeof *parts);
  for (int part = 0; part < type->part_count; part++)
    parts[part] = (exist ? br_variable_of_type : br_name_new_variable)(names.at[part],
                                                                       type->parts[part].type);
  return parts;
}

static void br_serve_types(br_words words) {
  (void)words;
  for (const br_type *type = br_server.types; type->leaves; type++)
    if (type->name) br_reply(type->name);
}

static void br_serve_kind(br_words words) {
  static const char *const kinds[] = {"primitive", "array", "record", "record", "sum"};
  br_reply(kinds[br_type_named(words.at[0])->kind]);
}

static void br_serve_type(br_words words) {
  br_reply(br_variable_named(words.at[0])->type->name);
}

// It frees all of them or none.
static void br_serve_free(br_words words) {
  qsort(words.at, words.count, sizeof *words.at, br_order_variables);
  for (int64_t at = 0; at < words.count; at++) {
    br_any_variable_named(words.at[at]);
    if (at > 0 && strcmp(words.at[at - 1], words.at[at]) == 0)
      BR_REFUSE("the variable `%s` is named twice", words.at[at]);
  }
  for (int64_t at = 0; at < words.count; at++)
    br_forget_variable(br_any_variable_named(words.at[at]));
}

static void br_serve_rename(br_words words) {
  br_variable *old = br_variable_named(words.at[0]);
  br_share_leaves(br_name_new_variable(words.at[1], old->type), 0, old, 0, old->type->leaf_count);
  br_forget_variable(old);
}
