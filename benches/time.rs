//! Wall-clock benchmarks: `cargo bench --bench time`.

mod workloads;

use cavalcade::perft::Method;
use criterion::{Criterion, criterion_group, criterion_main};

fn measure(criterion: &mut Criterion) {
    let workloads = [
        ("attacks", workloads::attacks()),
        ("movegen", workloads::movegen()),
        ("make_move", workloads::make_move()),
        ("classical", workloads::evaluation(false)),
        ("network", workloads::evaluation(true)),
        ("table", workloads::table()),
        ("perft_bulk", workloads::perft(Method::Bulk)),
        ("perft_make", workloads::perft(Method::Make)),
        ("perft_reuse", workloads::perft(Method::Reuse)),
        ("search", workloads::search()),
    ];
    for (name, mut workload) in workloads {
        criterion.bench_function(name, |bencher| bencher.iter(&mut workload));
    }
}

criterion_group!(benches, measure);
criterion_main!(benches);
