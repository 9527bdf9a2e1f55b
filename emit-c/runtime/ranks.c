// The processes that share a run. Rank 0 writes all the output. An operation that cannot be done
// ends them all.
typedef struct {
  int rank, size;
  void (*send_to_first)(const void *bytes, size_t size);
  void (*receive)(int rank, void *bytes, size_t size);
  void (*broadcast)(void *bytes, size_t size);
  void (*disband)(void);
} br_team;

static br_team br_ranks = {.size = 1};

// It follows the reading of the command line, and comes before the first draw.
BRAIDC_API void br_join_team(br_team team) {
  br_ranks = team;
  struct {
    br_identity identity;
    int64_t shard, format, summarises;
  } own = {br_run.identity, br_run.shard, br_run.format, br_run.summarises}, first = own;
  team.broadcast(&first, sizeof first);
  if (!br_run.is_seeded) br_run.identity.seed = own.identity.seed = first.identity.seed;
  const char *difference = br_difference_of_runs(own.identity, first.identity);
  if (memcmp(&own, &first, sizeof own) != 0)
    br_give_up(1, "rank %d differs from rank 0 in %s; each must read the same files, and not stdin",
               team.rank, difference ? difference : "its options");
}

BR_SELDOM void br_send_message(const void *bytes, uint64_t size) {
  br_ranks.send_to_first(&size, sizeof size);
  br_ranks.send_to_first(bytes, size);
}

// A zero byte follows it. The caller frees it.
BR_SELDOM void *br_receive_message(int rank, uint64_t *size) {
  br_ranks.receive(rank, size, sizeof *size);
  void *bytes = br_resized(NULL, 0, *size + 1, 1);
  br_ranks.receive(rank, bytes, *size);
  return bytes;
}

// The text that a rank other than 0 has made since it last sent any.
static br_output br_outbox;

// Passes on this thread's text, which follows all that was passed on before.
static void br_deliver_text(void) {
  if (br_ranks.rank == 0) {
    if (br_columns.header && !br_columns.is_offered) {
      br_offer_header(br_columns.header);
      br_columns.is_offered = true;
    }
    br_flush();
  } else if (br_pending.used) {
    size_t used = br_outbox.used + br_pending.used;
    if (used > br_outbox.capacity)
      br_outbox.text = br_resized(br_outbox.text, br_outbox.used, br_outbox.capacity = 2 * used, 1);
    memcpy(br_outbox.text + br_outbox.used, br_pending.text, br_pending.used);
    br_outbox.used = used;
    br_pending.used = 0;
  }
}

// Writes the other ranks' text in order, and gives the length of the longest.
BR_SELDOM size_t br_gather_text(void) {
  const char *header = br_columns.header ? br_columns.header : "";
  uint64_t size, longest = 0;
  if (br_ranks.rank > 0) {
    br_ranks.send_to_first((int64_t[]){br_run.drawn, br_run.rejected}, 2 * sizeof(int64_t));
    br_send_message(header, strlen(header));
    br_send_message(br_outbox.text, br_outbox.used);
    br_run.drawn = br_run.rejected = br_outbox.used = 0;
    return 0;
  }
  for (int rank = 1; rank < br_ranks.size; rank++) {
    int64_t counts[2];
    br_ranks.receive(rank, counts, sizeof counts);
    br_run.drawn += counts[0];
    br_run.rejected += counts[1];
    char *text = br_receive_message(rank, &size);
    if (size) br_offer_header(text);
    free(text);
    text = br_receive_message(rank, &size);
    br_send(text, size);
    free(text);
    if (size > longest) longest = size;
  }
  return longest;
}

// Gives this rank its next draws, if any are left. For a summary it gets all of its share at once.
// Text must come out in order, so for that the ranks take short ranges in turn, which grow while
// they are quick and their text is short.
BR_SELDOM bool br_next_range(int64_t *first, int64_t *end) {
  static int64_t dealt, length = 8;
  static double dealt_at;
  bool takes_turns = br_ranks.size > 1 && !br_run.summarises;
  if (takes_turns && dealt > 0) {
    if (br_gather_text() < 1 << 20 && br_seconds() < dealt_at + 0.2) length *= 2;
    br_ranks.broadcast(&length, sizeof length);
  }
  int64_t count = br_run.count - dealt;
  if (takes_turns && count / br_ranks.size > length) count = length * br_ranks.size;
  *first = br_run.first + dealt + br_start_of_part(count, br_ranks.rank, br_ranks.size);
  *end = br_run.first + dealt + br_start_of_part(count, br_ranks.rank + 1, br_ranks.size);
  dealt += count;
  dealt_at = br_seconds();
  return count > 0;
}

// Rank 0 waits for every other's summary, so it never reports a part as the whole.
BR_SELDOM void br_gather_summaries(br_summary *summary) {
  br_archive archive = {.is_reading = br_ranks.rank == 0};
  if (br_ranks.rank > 0) {
    br_transfer_summary(&archive, summary);
    br_send_message(archive.words.data, 8 * archive.words.size);
    free(archive.words.data);
    return;
  }
  for (int rank = 1; rank < br_ranks.size; rank++) {
    uint64_t size;
    archive.words.data = br_receive_message(rank, &size);
    archive.words.size = size / 8;
    archive.read = 0;
    br_merge_archive(summary, &archive);
  }
}
