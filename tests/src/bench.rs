//! Measuring Scenekeep beside a peer in one run.

use std::process::{Command, Stdio};
use std::time::Instant;

/// What one run cost, or the median of several.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Wall-clock time.
    pub seconds: f64,
    /// The peak resident memory of a whole process, or 0 for work that was timed inside this one.
    pub mebibytes: f64,
}

/// Runs a whole process, which must succeed, under GNU `time`.
pub fn process(command: &Command) -> Cost {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(report.path()).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(key, value)| Some((key, value?))));
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    let start = Instant::now();
    let output = timed.stdout(Stdio::null()).output().expect("GNU time is installed");
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    let kibibytes: f64 = std::fs::read_to_string(report.path()).unwrap().trim().parse().unwrap();
    Cost { seconds, mebibytes: kibibytes / 1024.0 }
}

/// Times `work` inside this process. Dropping its result is not counted.
pub fn timed<T>(work: impl FnOnce() -> T) -> Cost {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let seconds = start.elapsed().as_secs_f64();
    drop(result);
    Cost { seconds, mebibytes: 0.0 }
}

/// The median time and the highest peak of some runs.
pub fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Cost {
        seconds: costs[costs.len() / 2].seconds,
        mebibytes: costs.iter().map(|it| it.mebibytes).fold(0.0, f64::max),
    }
}

/// Runs the contenders in turn, `rounds` times after one round to warm up, and gives the [`median`] of each.
pub fn interleaved<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> Cost; N],
) -> [Cost; N] {
    let runs: Vec<_> = (0..=rounds).map(|_| contenders.each_mut().map(|run| run())).collect();
    std::array::from_fn(|at| median(runs[1..].iter().map(|round| round[at]).collect()))
}

/// A time in a fitting unit.
pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        0.001.. => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

/// Prints a row that compares two times. The goal is that ours is at most `most` times the peer's.
pub fn time_row(name: &str, ours: Cost, peer_name: &str, peer: Cost, most: f64) {
    let shown = |cost: Cost| {
        duration(cost.seconds)
            + &if cost.mebibytes > 0.0 { format!(", {:.0} MiB", cost.mebibytes) } else { String::new() }
    };
    row(name, &shown(ours), &format!("{peer_name}: {}", shown(peer)), ours.seconds / peer.seconds, most);
}

/// Prints the row for the peak memory of the row above it.
pub fn memory_row(ours: Cost, most: f64) {
    let (used, budget) = (format!("{:.0} MiB", ours.mebibytes), format!("the budget: {most} MiB"));
    row("Its peak memory", &used, &budget, ours.mebibytes / most, 1.0);
}

/// Prints a row of the table. The goal is that `ratio` is at most `most`, which is infinite where there is none.
pub fn row(name: &str, ours: &str, peer: &str, ratio: f64, most: f64) {
    let shown = |ratio: f64| match ratio {
        0.5.. => format!("{ratio:.2}"),
        0.1.. => format!("1/{:.1}", 1.0 / ratio),
        _ => format!("1/{:.0}", 1.0 / ratio),
    };
    if most.is_infinite() {
        return println!("| {name} | {ours} | {peer} | {} | none | |", shown(ratio));
    }
    println!(
        "| {name} | {ours} | {peer} | {} | ≤ {} | {} |",
        shown(ratio),
        shown(most),
        if ratio <= most { "yes" } else { "no" }
    );
}
