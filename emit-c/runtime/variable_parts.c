static bool br_is_record(const br_server_type *type) {
  return type->kind == BR_RECORD_TYPE || type->kind == BR_TUPLE_TYPE;
}

static const br_server_type *br_require_type(bool fits, const br_server_type *type,
                                             const char *what) {
  if (!fits) BR_REFUSE("expected %s, found the type %s", what, type->name);
  return type;
}

static const br_server_type *br_as_record(const br_server_type *type) {
  return br_require_type(br_is_record(type), type, "a record");
}

static const br_server_type *br_as_sum(const br_server_type *type) {
  return br_require_type(type->kind == BR_SUM_TYPE, type, "a sum");
}

static const br_server_type *br_as_array_of_records(const br_server_type *type) {
  return br_require_type(type->element && br_is_record(type->element), type, "an array of records");
}

static int br_part_labelled(const br_server_type *type, const char *label) {
  for (int part = 0; part < type->part_count; part++)
    if (strcmp(type->parts[part].label, label) == 0) return part;
  BR_REFUSE("the type %s has no %s `%s`", type->name,
            type->kind == BR_SUM_TYPE ? "variant" : "field", label);
}

static int br_first_leaf(const br_server_type *type, int part) {
  int leaf = type->kind == BR_SUM_TYPE;
  while (part-- > 0)
    leaf += type->parts[part].type->leaf_count;
  return leaf;
}

// Fills the leaves of `whole`, from `leaf` on, with a variable for each part of `type`.
static void br_join_parts(br_variable *whole, int leaf, const br_server_type *type,
                          br_words names) {
  br_require_count(names, type->part_count, "variables to take from");
  for (int part = 0; part < type->part_count; part++) {
    const br_variable *from = br_variable_of_type(names.at[part], type->parts[part].type);
    br_share_leaves(whole, leaf, from, 0, from->type->leaf_count);
    leaf += from->type->leaf_count;
  }
}

// Makes a variable of each part of `type`, whose leaves in `whole` start at `leaf`.
static void br_split_parts(const br_variable *whole, int leaf, const br_server_type *type,
                           br_words names) {
  br_require_count(names, type->part_count, "variables to make");
  for (int part = 0; part < type->part_count; part++) {
    br_variable *to = br_new_variable(names.at[part], type->parts[part].type);
    br_share_leaves(to, 0, whole, leaf, to->type->leaf_count);
    leaf += to->type->leaf_count;
  }
}

static void br_serve_fields(br_words words) {
  const br_server_type *type = br_type_named(words.at[0]);
  (type->element ? br_as_array_of_records : br_as_record)(type);
  for (int part = 0; part < type->part_count; part++)
    printf("%s %s\n", type->parts[part].label, type->parts[part].type->name);
}

static void br_serve_new(br_words words) {
  const br_server_type *type = br_as_record(br_type_named(words.at[1]));
  br_join_parts(br_new_variable(words.at[0], type), 0, type, br_words_from(words, 2));
}

// Of an array of records, it gives the array of one field.
static void br_serve_project(br_words words) {
  const br_variable *from = br_variable_named(words.at[1]);
  (from->type->element ? br_as_array_of_records : br_as_record)(from->type);
  int part = br_part_labelled(from->type, words.at[2]);
  br_variable *to = br_new_variable(words.at[0], from->type->parts[part].type);
  br_share_leaves(to, 0, from, br_first_leaf(from->type, part), to->type->leaf_count);
}

static void br_serve_variants(br_words words) {
  const br_server_type *type = br_as_sum(br_type_named(words.at[0]));
  for (int variant = 0; variant < type->part_count; variant++) {
    const br_server_type *payload = type->parts[variant].type;
    puts(type->parts[variant].label);
    for (int part = 0; part < payload->part_count; part++)
      printf("- %s\n", payload->parts[part].type->name);
  }
}

static void br_serve_construct(br_words words) {
  const br_server_type *type = br_as_sum(br_type_named(words.at[1]));
  int variant = br_part_labelled(type, words.at[2]);
  br_variable *sum = br_new_variable(words.at[0], type);
  *(int32_t *)sum->leaves->data = variant;
  br_join_parts(sum, br_first_leaf(type, variant), type->parts[variant].type,
                br_words_from(words, 3));
}

static int br_variant_of(const br_variable *sum) {
  br_as_sum(sum->type);
  return *(int32_t *)sum->leaves->data;
}

static void br_serve_destruct(br_words words) {
  const br_variable *sum = br_variable_named(words.at[0]);
  int variant = br_variant_of(sum);
  br_split_parts(sum, br_first_leaf(sum->type, variant), sum->type->parts[variant].type,
                 br_words_from(words, 1));
}

static void br_serve_variant(br_words words) {
  const br_variable *sum = br_variable_named(words.at[0]);
  int variant = br_variant_of(sum);
  puts(sum->type->parts[variant].label);
}

// Says whether the leaf is outside the payloads that the value's sums lack, whose sizes mean
// nothing. The value is at `place` in an array with these leaves, or stands alone at 0.
static bool br_holds_leaf(const br_server_type *type, const br_value *leaves, int64_t place,
                          int leaf) {
  if (type->kind == BR_ARRAY_TYPE) return true;
  for (int part = 0, first = br_first_leaf(type, 0); part < type->part_count; part++) {
    const br_server_type *inner = type->parts[part].type;
    if (leaf >= first && leaf < first + inner->leaf_count)
      return (type->kind != BR_SUM_TYPE || ((int32_t *)leaves->data)[place] == part) &&
             br_holds_leaf(inner, leaves + first, place, leaf - first);
    first += inner->leaf_count;
  }
  return true;
}
