//! Conflict markers, as git writes them.

/// Past this many differing lines, all that differs goes between one pair of markers.
const MOST_EDITS: usize = 2000;

/// The lines that two texts share, with both versions of the others between markers. Keeping the same side of every
/// pair gives that text exactly.
pub(super) fn marked(ours: &str, theirs: &str) -> String {
    let newline = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    let [a, b] = [ours, theirs].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut text, mut i, mut j) = (String::new(), 0, 0);
    for (x, y) in shared_lines(&a, &b).into_iter().chain([(a.len(), b.len())]) {
        if (x, y) != (i, j) {
            for (marker, lines) in
                [("<<<<<<< ours", &a[i..x]), ("=======", &b[j..y]), (">>>>>>> theirs", &[])]
            {
                text.extend([marker, newline].into_iter().chain(lines.iter().copied()));
                text.extend((!text.ends_with('\n')).then_some(newline));
            }
        }
        text.extend(a.get(x).copied());
        (i, j) = (x + 1, y + 1);
    }
    text
}

/// The index pairs of a longest common subsequence, by Myers's algorithm.
fn shared_lines(a: &[&str], b: &[&str]) -> Vec<(usize, usize)> {
    let run = |x: usize, y: usize| a.iter().skip(x).zip(b.iter().skip(y)).take_while(|(a, b)| a == b).count();
    // `rounds[d][k]` is how far into `a` one gets with `d` edits, of which `k` are removals.
    let mut rounds = vec![vec![run(0, 0)]];
    let start = |last: &[usize], k: usize| match k == 0 || k < last.len() && last[k - 1] < last[k] {
        true => (last[k], k),
        false => (last[k - 1] + 1, k - 1),
    };
    let y_of = |x: usize, d: usize, k: usize| x + d - 2 * k;
    let mut k = loop {
        let (d, last) = (rounds.len() - 1, &rounds[rounds.len() - 1]);
        if let Some(k) = (0..=d).find(|k| last[*k] == a.len() && y_of(last[*k], d, *k) == b.len()) {
            break k;
        }
        if d == MOST_EDITS {
            let head = rounds[0][0];
            let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            return (0..head)
                .map(|at| (at, at))
                .chain((1..=tail).rev().map(|n| (a.len() - n, b.len() - n)))
                .collect();
        }
        let next = (0..=d + 1).map(|k| (start(last, k).0, k)).map(|(x, k)| x + run(x, y_of(x, d + 1, k)));
        rounds.push(next.collect());
    };
    let mut pairs = Vec::new();
    for d in (0..rounds.len()).rev() {
        let (from, before) = if d == 0 { (0, 0) } else { start(&rounds[d - 1], k) };
        pairs.extend((from..rounds[d][k]).rev().map(|x| (x, y_of(x, d, k))));
        k = before;
    }
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::marked;

    fn side(text: &str, unwanted: char) -> String {
        let mut after = '>';
        let keep = |line: &&str| {
            let is_marker = line.starts_with(['<', '=', '>']);
            after = if is_marker { char::from(line.as_bytes()[0]) } else { after };
            !is_marker && after != unwanted
        };
        text.split_inclusive('\n').filter(keep).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn keeping_one_side_gives_that_text(ours in "([abc]\n){0,12}", theirs in "([abc]\n){0,12}") {
            let text = marked(&ours, &theirs);
            prop_assert_eq!(side(&text, '='), ours);
            prop_assert_eq!(side(&text, '<'), theirs);
        }
    }

    #[test]
    fn texts_that_differ_everywhere_get_one_pair() {
        let [ours, theirs] =
            ["a", "b"].map(|word| format!("top\n{}end\n", format!("{word}\nsame\n").repeat(1500)));
        let text = marked(&ours, &theirs);
        assert_eq!((text.matches("<<<<<<<").count(), side(&text, '='), side(&text, '<')), (1, ours, theirs));
    }
}
