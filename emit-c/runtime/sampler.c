// Reads the command line. `program` is a digest of the sampler's code.
BRAIDC_API void br_start_sampler(int argc, char **argv, const br_parameter *parameters,
                                 uint64_t program) {
  br_prepare_process(argc, argv);
  int given = br_take_options(argc, argv, parameters, &br_sampler_options);
  if (br_run.joins) {
    if (br_run.is_bounded || br_run.is_seeded || br_run.shard)
      br_give_up(2, "--join takes -n, -s and --shard from the files, so leave them out");
    br_join_shards(given, argv + 1);
    exit(0);
  }
  br_read_arguments(given, argv + 1, parameters, &br_sampler_options);
  br_choose_draws();
  br_run.identity.program = program;
  br_run.identity.arguments = br_digest(br_digest(0, br_int_tape.data, 8 * br_int_tape.size),
                                        br_float_tape.data, 8 * br_float_tape.size);
}

// Of all the batches that are done.
static br_summary br_total;

// A rank among several is left to die of a signal, which fails the whole job.
BR_SELDOM void br_start_drawing(void) {
  if (br_makes_records() && !br_outline.text)
    br_give_up(2, "--summary and --csv need the weights, which this build leaves out");
  if (br_run.summarises) br_total = br_empty_summary();
  br_start_progress();
  if (br_ranks.size > 1) return;
  br_catch_interruption(SIGINT);
  br_catch_interruption(SIGTERM);
}

BR_SELDOM void br_conclude_summary(void) {
  bool is_whole = br_total.drawn == br_run.count;
  if (!is_whole)
    br_warn("interrupted after %lld of %lld draws", (long long)br_total.drawn,
            (long long)br_run.count);
  if (br_run.shard && is_whole)
    br_write_shard(&br_total);
  else if (is_whole || (br_total.weight > 0 && !br_total.infinite_weights))
    br_report_summary(&br_total);
}

BR_SELDOM void br_conclude_draws(void) {
  if (br_lacks_columns() && !br_columns.written) {
    br_choose_columns(NULL);
    br_offer_header(br_columns.header);
  }
  if (br_run.rejected && br_run.rejected == br_run.drawn)
    br_warn("all %lld draws were rejected: " BR_NO_MASS, (long long)br_run.drawn);
  else if (br_run.rejected)
    fprintf(stderr, "%s: %lld of %lld draws were rejected\n", br_program_name,
            (long long)br_run.rejected, (long long)br_run.drawn);
}

BR_SELDOM void br_conclude(void) {
  br_clear_progress();
  if (br_run.summarises)
    br_conclude_summary();
  else
    br_conclude_draws();
}

BRAIDC_API int br_finish_sampler(void) {
  if (br_run.summarises) br_gather_summaries(&br_total);
  if (br_ranks.disband) br_ranks.disband();
  if (br_ranks.rank == 0) br_conclude();
  return 0;
}
