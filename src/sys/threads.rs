/// Does `work` for each item on a thread of its own, and gives the results in the items' order.
pub(crate) fn side_by_side<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Does two jobs at the same time.
pub(crate) fn both<A: Send, B>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = scope.spawn(one);
        let others = other();
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), others)
    })
}

/// For many small jobs on the file system: each processor gets a share. The results are in the items' order.
pub(crate) fn in_shares<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    const MOST_THREADS: usize = 8;
    const SMALLEST_SHARE: usize = 16;
    let do_share = |share: &[I]| share.iter().map(&work).collect::<Vec<_>>();
    if items.len() <= SMALLEST_SHARE {
        return do_share(items);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let shares = items.chunks(items.len().div_ceil(threads).max(SMALLEST_SHARE));
    side_by_side(shares, do_share).into_iter().flatten().collect()
}
