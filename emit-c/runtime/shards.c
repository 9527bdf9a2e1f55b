// A summary as 64-bit words, to pass between processes. One walk both writes and reads them.
typedef struct {
  br_tape words;
  bool is_reading;
  int64_t read;
} br_archive;

BR_SELDOM void br_transfer(br_archive *archive, void *data, size_t size) {
  for (char *word = data; size > 0; word += 8, size -= 8) {
    if (!archive->is_reading)
      memcpy(br_extend(&archive->words), word, 8);
    else if (archive->read < archive->words.size)
      memcpy(word, (uint64_t *)archive->words.data + archive->read++, 8);
    else
      br_give_up(1, "a part of the summary ends too early");
  }
}

BR_SELDOM void br_transfer_component(br_archive *archive, br_summary *summary,
                                     br_component *outer) {
  br_sketch *sketch = &outer->sketch;
  int64_t counts[] = {outer->element_count, sketch->count};
  br_transfer(archive, counts, sizeof counts);
  br_transfer(archive, &outer->tally, sizeof outer->tally);
  br_transfer(archive, &sketch->shift, sizeof sketch->shift);
  if (archive->is_reading) {
    sketch->count = counts[1];
    sketch->slots = br_resized(NULL, 0, sketch->count, sizeof(br_bucket));
  } else {
    br_pack_buckets(sketch);
  }
  br_transfer(archive, sketch->slots, sketch->count * sizeof(br_bucket));
  br_add_elements(summary, outer, counts[0]);
  for (int64_t at = 0; at < br_inner_count(outer); at++)
    br_transfer_component(archive, summary, &outer->inner[at]);
}

// The sketches come out packed, so the summary is fit only to be merged into another.
BR_SELDOM void br_transfer_summary(br_archive *archive, br_summary *summary) {
  br_transfer(archive, summary, offsetof(br_summary, component_count));
  br_transfer_component(archive, summary, &summary->whole);
}

// Frees the archive.
BR_SELDOM void br_merge_archive(br_summary *into, br_archive *archive) {
  br_summary part = br_empty_summary();
  br_transfer_summary(archive, &part);
  br_merge_summaries(into, &part);
  free(archive->words.data);
}

// It guards against accidents, not against forgery.
BR_OUTLINE uint64_t br_digest(uint64_t digest, const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + at, size - at < 8 ? size - at : 8);
    digest = (digest ^ word) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    digest ^= digest >> 29;
  }
  return digest + size;
}

// A shard's file has this line, the outline, and words in hexadecimal up to a line with `end`: the
// run's identity, the shard's number, its summary, and a digest of the outline and the other words.
#define BR_SHARD_MARK "braidc shard, format 1"

BR_SELDOM uint64_t br_shard_digest(const char *outline, size_t length, const br_tape *words) {
  return br_digest(br_digest(0, outline, length), words->data, 8 * words->size);
}

BR_SELDOM void br_write_shard(br_summary *summary) {
  br_archive archive = {.is_reading = false};
  br_transfer(&archive, &br_run.identity, sizeof br_run.identity);
  br_transfer(&archive, &br_run.shard, sizeof br_run.shard);
  br_transfer_summary(&archive, summary);
  uint64_t digest = br_shard_digest(br_outline.text, strlen(br_outline.text), &archive.words);
  br_transfer(&archive, &digest, sizeof digest);
  br_write_format(BR_SHARD_MARK ": part %lld of %lld of a summary, for %.99s --join\n",
                  (long long)br_run.shard, (long long)br_run.identity.shard_count, br_program_name);
  br_write_text(br_outline.text);
  br_write_text(";");
  for (int64_t at = 0; at < archive.words.size; at++)
    br_write_format("%c%llx", at % 6 ? ' ' : '\n', ((unsigned long long *)archive.words.data)[at]);
  br_write_text("\nend\n");
  br_flush();
  free(archive.words.data);
}

// The reader is at the mark. The first shard's outline becomes this program's.
BR_SELDOM br_archive br_read_shard(br_reader *reader) {
  br_archive archive = {.is_reading = true};
  const char *outline = br_skip_blanks(reader->at + strcspn(reader->at, "\r\n"), true);
  size_t length = strcspn(outline, ";\r\n");
  reader->at = outline + length + (outline[length] == ';');
  while (br_peek(reader) && !br_accept(reader, "end")) {
    char *end;
    *(uint64_t *)br_extend(&archive.words) = strtoull(reader->at, &end, 16);
    if (end == reader->at) br_refuse(reader, "this shard is damaged; run it again");
    reader->at = end;
  }
  if (archive.words.size-- == 0 || ((uint64_t *)archive.words.data)[archive.words.size] !=
                                       br_shard_digest(outline, length, &archive.words))
    br_refuse(reader, "this shard is cut short or damaged; run it again");
  if (!br_outline.text) br_parse_outline(outline, length);
  return archive;
}

// In which way two runs differ, or null.
BR_SELDOM const char *br_difference_of_runs(br_identity a, br_identity b) {
  return a.program != b.program           ? "the program or its build"
         : a.arguments != b.arguments     ? "the arguments"
         : a.seed != b.seed               ? "the seed"
         : a.count != b.count             ? "the number of draws"
         : a.shard_count != b.shard_count ? "the number of shards"
                                          : NULL;
}

// A file may hold several shards, and other text around them, as a job's log does.
BR_SELDOM void br_join_shards(int count, char **paths) {
  if (count == 0) br_give_up(2, "--join needs the files that --shard --summary wrote");
  br_summary summary;
  bool *is_joined = NULL;
  for (int file = 0; file < count; file++) {
    br_reader reader = {.argument = "--join"};
    char *text = br_load(&reader, paths[file]);
    if (!strstr(text, BR_SHARD_MARK))
      br_refuse(&reader, "this is no finished shard, as --shard K/N --summary writes it");
    while ((reader.at = strstr(reader.at, BR_SHARD_MARK))) {
      br_reader mark = reader;
      br_archive archive = br_read_shard(&reader);
      br_identity identity;
      int64_t shard;
      br_transfer(&archive, &identity, sizeof identity);
      br_transfer(&archive, &shard, sizeof shard);
      if (!is_joined) {
        br_run.identity = identity;
        summary = br_empty_summary();
        is_joined = br_resized(NULL, 0, identity.shard_count + 1, sizeof(bool));
      }
      const char *difference = br_difference_of_runs(identity, br_run.identity);
      if (difference) br_refuse(&mark, "this shard differs from the first in %s", difference);
      if (is_joined[shard]) br_refuse(&mark, "shard %lld is given twice", (long long)shard);
      is_joined[shard] = true;
      br_merge_archive(&summary, &archive);
    }
    free(text);
  }
  for (long long shard = 1; shard <= br_run.identity.shard_count; shard++)
    if (!is_joined[shard])
      br_give_up(1, "shard %lld/%lld is missing", shard, (long long)br_run.identity.shard_count);
  free(is_joined);
  br_report_summary(&summary);
}
