//! Instruction counts, which stay steady on a noisy machine: `cargo bench --bench instructions`.
//! They need Valgrind and `iai-callgrind-runner`.

mod workloads;

use cavalcade::perft::Method;
use iai_callgrind::{LibraryBenchmarkConfig, library_benchmark, library_benchmark_group, main};
use workloads::Workload;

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
    config = LibraryBenchmarkConfig::default().pass_through_env("CAVALCADE_CPU");
    library_benchmark_groups = all
);
