//! One run's draws, shared among shards or MPI ranks.

use crate::summaries::{COIN, MIXED};
use crate::support::{C, Folder, OCAML, Run, difference};

/// All on this machine, whatever its cores and networks, and whoever the user is.
const MPIRUN: &str = "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:4 \
    --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo \
    --mca mpi_yield_when_idle 1";

const RUNS: [(&str, &str, &str); 2] =
    [(COIN, "2640 1130 -s 7 -n 400003", "--csv"), (MIXED, "-s 7 -n 30011", "--csv=long")];

#[track_caller]
fn assert_same_summary(found: &str, wanted: &str) {
    assert_eq!(difference(found, wanted, 1e-10, 1e-3), None, "{found}{wanted}");
}

#[test]
fn shards_join_to_a_single_run() {
    for ((program, args, csv), flags) in RUNS.into_iter().zip([OCAML, C]) {
        let folder = Folder::built(program, flags);
        let print = |script: String| folder.shell(&script).success();
        let shards = |options: &str, after: &str| {
            print(format!("for k in 1 2 3; do ./main {args} {options} --shard $k/3 {after}; done"))
        };
        assert!(shards("", "") == print(format!("./main {args}")));
        assert!(shards(csv, "| tail -n +2") == print(format!("./main {args} {csv} | tail -n +2")));
        shards("--summary", "> part$k");
        assert_same_summary(
            &print("./main --csv --join part3 part1 part2".into()),
            &print(format!("./main {args} --summary --csv")),
        );
    }
}

#[test]
fn only_all_the_shards_of_one_run_are_joined() {
    let folder = Folder::built(COIN, C);
    folder.write("other.hk", COIN.replace("beta(2, 2)", "beta(3, 2)"));
    let script = r"shard() { ./main --summary -n 5000 -s 1 --shard 2/2 $@; }
        shard 7 3 --shard 1/2 > one; shard 7 3 > two; shard 7 4 > arguments; shard 7 3 -s 2 > seed
        shard 7 3 -n 6000 > count; shard 7 3 --shard 2/3 > thirds; ./main 7 3 --summary > whole
        $BRAIDC build other.hk; ./other 7 3 --summary -n 5000 -s 1 --shard 2/2 > program
        head -n 20 two > cut; sed '9y/0123/1230/' two > changed; : > empty
        (printf '\xef\xbb\xbfjob 1\n'; cat one; echo done; cat two) | sed 's/$/\r/' | head -c -2 > log
        for k in 1 2 3; do ./main 7 3 --summary -n 2 -s 1 --shard $k/3; done | ./main --join -";
    assert!(folder.shell(script).success().starts_with("draws           2\n"));
    let join = |files: &str| folder.main(&["--join"]).args(files.split(' ')).outcome();
    assert_eq!(join("log").success(), join("one two").success());
    let refusals = [
        ("one", "shard 2/2 is missing"),
        ("one two one", "one:1: error: shard 1 is given twice"),
        ("one arguments", "differs from the first in the arguments"),
        ("one seed", "in the seed"),
        ("one count", "in the number of draws"),
        ("one thirds", "in the number of shards"),
        ("one program", "in the program"),
        ("one cut", "cut short or damaged"),
        ("one changed", "cut short or damaged"),
        ("one empty", "no finished shard"),
        ("whole", "no finished shard"),
    ];
    for (files, complaint) in refusals {
        let outcome = join(files);
        outcome.assert_fails(1, complaint);
        assert_eq!(outcome.stdout, "");
    }
    for shard in ["0/2", "3/2", "1", "1/2x", "-1/2", ""] {
        folder.main(&["7", "3", "-n9", "-s1", "--shard", shard]).outcome().assert_fails(2, "K/N");
    }
    folder.main(&["7", "3", "-n9", "--shard=1/2"]).outcome().assert_fails(2, "needs -n and -s");
}

#[test]
fn ranks_give_a_single_run() {
    let builds: [&[&str]; 2] = [&["--mpi", "-j"], &["--mpi", "--target", "ocaml"]];
    for ((program, args, csv), flags) in RUNS.into_iter().zip(builds) {
        let folder = Folder::built(program, flags);
        folder.braidc(&["build", "main.hk", "-o", "alone"]).args(&flags[1..]).outcome().success();
        let runs = [(1, "--summary --csv"), (2, "--summary --csv"), (4, "--summary --csv")];
        for (ranks, options) in [runs, [(1, ""), (2, csv), (4, "")]].concat() {
            let run = |command: &str| {
                folder.shell(&format!(
                    "OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive {command} {args} {options}"
                ))
            };
            let (found, wanted) = (run(&format!("{MPIRUN} -np {ranks} ./main")), run("./alone"));
            assert!(
                found.stderr.contains(&wanted.stderr.replace("alone", "main")),
                "{}",
                found.stderr
            );
            if options.starts_with("--summary") {
                assert_same_summary(&found.success(), &wanted.success());
            } else {
                assert!(found.success() == wanted.success(), "{ranks} ranks with `{options}`");
            }
        }
    }
}

#[test]
fn a_job_that_loses_a_rank_gives_no_answer() {
    let folder = Folder::built("fn xs array(real): normal(size(xs), 1)", &["--mpi"]);
    // Each rank notes its process, and rank 1 is killed once the draws have begun.
    folder.write("rank", "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec ./main [] --summary -n 1e13");
    for signal in ["KILL", "INT"] {
        let outcome = folder.shell(&format!(
            "rm -f pid1; set -m; {MPIRUN} -np 2 sh rank & job=$!
            until [ -s pid1 ] && (( $(cut -d ' ' -f 14 /proc/$(cat pid1)/stat) > 30 )); do sleep 0.02; done
            kill -{signal} $(cat pid1); wait $job"
        ));
        assert!(outcome.status != Some(0) && !outcome.stdout.contains("mean"), "{outcome:?}");
        assert!(format!("{outcome:?}").contains("rank 1"), "{outcome:?}");
    }
    // Only rank 0 has the standard input.
    let outcome = folder.shell(&format!("seq 3 | {MPIRUN} -np 2 ./main - --summary"));
    outcome.assert_fails(1, "rank 1 differs from rank 0 in the arguments");
    assert!(!outcome.stdout.contains("mean"));
    // Without -s, the ranks share one seed from the system.
    let script = format!(
        "{MPIRUN} -np 2 ./main [] --summary > shared
        {MPIRUN} -np 1 ./main [] --summary -s $(awk '/^seed/ {{print $2}}' shared) | cmp - shared"
    );
    folder.shell(&script).success();
}

#[test]
fn mpi_is_for_samplers() {
    let folder = Folder::with("1 + 1");
    folder.braidc(&["build", "--mpi", "main.hk"]).outcome().assert_fails(2, "needs a sampler");
}
