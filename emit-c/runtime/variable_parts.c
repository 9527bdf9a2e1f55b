static int br_first_leaf(const br_type *type, int part) {
  int leaf = type->kind == BR_SUM_TYPE;
  while (part-- > 0)
    leaf += type->parts[part].type->leaf_count;
  return leaf;
}

// Fills the leaves of `whole`, from `leaf` on, with a variable for each part of `type`.
static void br_join_parts(br_variable *whole, int leaf, const br_type *type, br_variable **parts) {
  for (int part = 0; part < type->part_count; part++) {
    br_share_leaves(whole, leaf, parts[part], 0, parts[part]->type->leaf_count);
    leaf += parts[part]->type->leaf_count;
  }
}

// Fills a variable for each part of `type`, whose leaves in `whole` start at `leaf`.
static void br_split_parts(const br_variable *whole, int leaf, const br_type *type,
                           br_variable **parts) {
  for (int part = 0; part < type->part_count; part++) {
    br_share_leaves(parts[part], 0, whole, leaf, parts[part]->type->leaf_count);
    leaf += parts[part]->type->leaf_count;
  }
}

// Of an array of records, it gives the array of one field.
static void br_project(br_variable *to, const br_variable *from, int part) {
  br_share_leaves(to, 0, from, br_first_leaf(from->type, part), to->type->leaf_count);
}

static void br_construct(br_variable *sum, int variant, br_variable **payload) {
  *(int32_t *)sum->leaves->data = variant;
  br_join_parts(sum, br_first_leaf(sum->type, variant), sum->type->parts[variant].type, payload);
}

static int br_variant_of(const br_variable *sum) {
  return *(int32_t *)sum->leaves->data;
}

static void br_destruct(const br_variable *sum, br_variable **payload) {
  int variant = br_variant_of(sum);
  br_split_parts(sum, br_first_leaf(sum->type, variant), sum->type->parts[variant].type, payload);
}

// Says whether the leaf is outside the payloads that the value's sums lack, whose sizes mean
// nothing. The value is at `place` in an array with these leaves, or stands alone at 0.
static bool br_holds_leaf(const br_type *type, const br_value *leaves, int64_t place, int leaf) {
  if (type->kind == BR_ARRAY_TYPE) return true;
  for (int part = 0, first = br_first_leaf(type, 0); part < type->part_count; part++) {
    const br_type *inner = type->parts[part].type;
    if (leaf >= first && leaf < first + inner->leaf_count)
      return (type->kind != BR_SUM_TYPE || ((int32_t *)leaves->data)[place] == part) &&
             br_holds_leaf(inner, leaves + first, place, leaf - first);
    first += inner->leaf_count;
  }
  return true;
}

// Refuses leaves that no value has. They lie within `depth` arrays.
static void br_check_leaves(const br_type *type, const br_value *leaves, int depth,
                            const char *name) {
  if (type->kind == BR_ARRAY_TYPE) {
    depth += type->rank;
    for (int leaf = 1; leaf < type->leaf_count; leaf++)
      if (memcmp(leaves[leaf].shape, leaves->shape, depth * sizeof *leaves->shape) != 0)
        BR_REFUSE("the parts of an array in `%s` differ in size", name);
    type = type->element;
  }
  if (type->kind == BR_SUM_TYPE) {
    const int32_t *tags = leaves->data;
    for (int64_t at = br_product(leaves->shape, depth); at-- > 0;)
      if (tags[at] < 0 || tags[at] >= type->part_count)
        BR_REFUSE("the type %s in `%s` has no variant number %d", type->name, name, tags[at]);
    leaves++;
  } else if (type->kind == BR_TUPLE_TYPE && !type->part_count && leaves->shape[depth] != 0) {
    BR_REFUSE("an empty record in `%s` has elements", name);
  }
  for (int part = 0; part < type->part_count; part++) {
    br_check_leaves(type->parts[part].type, leaves, depth, name);
    leaves += type->parts[part].type->leaf_count;
  }
}

static void br_check_variable(const br_variable *variable) {
  br_check_leaves(variable->type, variable->leaves, 0, br_title(variable));
}
