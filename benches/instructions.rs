//! Instructions, cache misses and mispredictions, which are simulated, and so stay steady on a noisy
//! machine: `cargo bench --bench instructions`. They need Valgrind and `iai-callgrind-runner`.

mod workloads;

use cavalcade::perft::Method;
use iai_callgrind::{
    Callgrind, CallgrindMetrics, LibraryBenchmarkConfig, library_benchmark,
    library_benchmark_group, main,
};
use workloads::Workload;

const MACHINE: [&str; 4] = [
    "--I1=32768,8,64",
    "--D1=32768,8,64",
    "--LL=1048576,8,64",
    "--branch-sim=yes",
];

#[library_benchmark]
#[bench::attacks(workloads::attacks())]
#[bench::movegen(workloads::movegen())]
#[bench::make_move(workloads::make_move())]
#[bench::classical(workloads::evaluation(false))]
#[bench::network(workloads::evaluation(true))]
#[bench::table(workloads::table())]
#[bench::perft_bulk(workloads::perft(Method::Bulk))]
#[bench::perft_make(workloads::perft(Method::Make))]
#[bench::perft_reuse(workloads::perft(Method::Reuse))]
#[bench::search(workloads::search())]
fn run(mut workload: Workload) -> (u64, Workload) {
    // Returning the workload keeps its teardown out of the count.
    (workload(), workload)
}

library_benchmark_group!(name = all; benchmarks = run);
main!(
    config = LibraryBenchmarkConfig::default()
        .pass_through_env("CAVALCADE_CPU")
        .tool(Callgrind::with_args(MACHINE).format([CallgrindMetrics::All]));
    library_benchmark_groups = all
);
