//! Where records, stacks and ids come from: a private cache, refilled in batches from a shared pool.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::{G, Record, Status};
use crate::engine::{Error, Home, Stack, StackPool};
use crate::events::{GId, MId};

/// A cache holds at most this many records, and as many stacks. It is Go's limit for dead Gs.
const CACHE_LIMIT: usize = 64;

/// How many move between a cache and the pool at a time.
const BATCH: usize = CACHE_LIMIT / 2;

/// Go's `_GoidCacheBatch`. It is why ids do not follow the order of creation.
const ID_BATCH: u64 = 16;

/// Spare goroutine records, stacks and ids that their holder can use without a lock.
///
/// It plays the part of Go's `mcache` and `gFree`. Who holds one is the scheduler's choice: each M
/// in stage 1, and each P from stage 2 on.
#[doc(alias = "mcache", alias = "gFree")]
pub struct Cache {
    pool: Arc<Pool>,
    dead: Vec<G>,
    stacks: Vec<Stack>,
    ids: Range<u64>,
}

impl Cache {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self { pool, dead: Vec::new(), stacks: Vec::new(), ids: 0..0 }
    }

    /// Moves the spare stacks to the shared pool, from which unused ones can be returned to the
    /// system.
    pub fn flush_stacks(&mut self) {
        self.pool.stacks.put(self.stacks.drain(..));
    }

    /// Whether the cache holds any spare stacks.
    pub fn has_stacks(&self) -> bool {
        !self.stacks.is_empty()
    }

    /// A cache keeps only its own pool alive, so it must never hold another's records or stacks.
    #[inline]
    pub(crate) fn checked(&mut self, pool: &Arc<Pool>) -> &mut Self {
        assert!(Arc::ptr_eq(&self.pool, pool), "a cache of another runtime");
        self
    }

    /// A dead record for a child of `parent`, and an id for it.
    #[inline]
    pub(crate) fn blank_goroutine(&mut self, parent: Option<&Record>) -> (G, GId) {
        let g = self.take_record();
        g.record().set_parent(parent);
        (g, self.next_id())
    }

    #[inline]
    fn next_id(&mut self) -> GId {
        if self.ids.is_empty() {
            let first = self.pool.next_id.fetch_add(ID_BATCH, Relaxed);
            self.ids = first..first + ID_BATCH;
        }
        self.ids.start += 1;
        GId(self.ids.start - 1)
    }

    /// Go's `gfget`.
    #[inline]
    pub(crate) fn take_record(&mut self) -> G {
        if self.dead.is_empty() {
            self.pool.take_records(BATCH, &mut self.dead);
        }
        self.dead.pop().expect("the pool gives at least one record")
    }

    /// Go's `gfput`.
    #[inline]
    pub(crate) fn put_record(&mut self, g: G) {
        g.record().kill();
        self.dead.push(g);
        if self.dead.len() >= CACHE_LIMIT {
            self.spill_records();
        }
    }

    #[cold]
    fn spill_records(&mut self) {
        self.pool.records.lock().dead.extend(self.dead.drain(..BATCH));
    }

    #[inline]
    pub(crate) fn take_stack(&mut self, custom_size: Option<usize>) -> Result<Stack, Box<Error>> {
        if custom_size.is_some() || self.stacks.is_empty() {
            self.fetch_stacks(custom_size)?;
        }
        Ok(self.stacks.pop().expect("the pool gives at least one stack"))
    }

    #[cold]
    fn fetch_stacks(&mut self, custom_size: Option<usize>) -> Result<(), Box<Error>> {
        match custom_size {
            Some(size) => self.stacks.push(self.pool.stacks.map_custom(size)?),
            None => self.pool.stacks.take(BATCH, &mut self.stacks)?,
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn put_stack(&mut self, stack: Stack, custom_size: Option<usize>) {
        if custom_size.is_some() {
            return self.pool.stacks.unmap_custom(stack);
        }
        self.stacks.push(stack);
        if self.stacks.len() >= CACHE_LIMIT {
            self.spill_stacks();
        }
    }

    #[cold]
    fn spill_stacks(&mut self) {
        self.pool.stacks.put(self.stacks.drain(..BATCH));
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.flush_stacks();
        self.pool.records.lock().dead.append(&mut self.dead);
    }
}

/// What all the caches of one runtime draw on.
pub(crate) struct Pool {
    home: Arc<Home>,
    pub(crate) stacks: StackPool,
    records: Mutex<Records>,
    next_id: AtomicU64,
}

#[derive(Default)]
struct Records {
    /// Every record, dead or alive: Go's `allgs`. The inner vectors never grow, so records never
    /// move.
    all: Vec<Vec<Record>>,
    dead: Vec<G>,
}

impl Pool {
    pub(crate) fn new(home: Arc<Home>, stack_size: usize) -> Self {
        Self {
            home,
            stacks: StackPool::new(stack_size),
            records: Mutex::default(),
            // 1 is kept for main.
            next_id: AtomicU64::new(2),
        }
    }

    /// Moves at least one dead record, and at most `wanted`, to `into`.
    #[cold]
    fn take_records(&self, wanted: usize, into: &mut Vec<G>) {
        let mut records = self.records.lock();
        let Records { all, dead } = &mut *records;
        if dead.is_empty() {
            let fresh = all.push_mut((0..BATCH).map(|_| Record::dead(self.home.clone())).collect());
            // SAFETY: the records are new, so these are their only `G`s.
            dead.extend(fresh.iter().map(|record| unsafe { G::from_record(record) }));
        }
        into.extend(dead.drain(dead.len().saturating_sub(wanted)..));
        drop(records);
        into.iter().for_each(G::prefetch);
    }

    /// A `G` that holds a place in the run queues for goroutine `id`, which is suspended on `m`.
    pub(crate) fn stand_in(&self, id: GId, m: MId) -> G {
        let mut taken = Vec::new();
        self.take_records(1, &mut taken);
        let g = taken.remove(0);
        g.record().id.store(id.0, Relaxed);
        g.record().set_locked_m(Some(m));
        g.record().status.store(Status::StandIn);
        g
    }

    pub(crate) fn retire_stand_in(&self, g: G) {
        assert!(g.is_suspended() && Arc::ptr_eq(&g.record().home, &self.home));
        g.record().kill();
        self.records.lock().dead.push(g);
    }

    /// Every live goroutine, in Go's format.
    pub(crate) fn dump(&self) -> String {
        let records = self.records.lock();
        let is_goroutine = |g: &&Record| !matches!(g.status.load(), Status::Dead | Status::StandIn);
        let mut live: Vec<_> = records.all.iter().flatten().filter(is_goroutine).collect();
        live.sort_unstable_by_key(|g| g.id());
        live.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Pool {
    /// A goroutine that has run may still be in the wait queue of a channel that outlives its
    /// runtime, so its record must stay. Records are allocated in batches, and stay in batches.
    fn drop(&mut self) {
        for records in self.records.get_mut().all.drain(..) {
            // SAFETY: a thread that could run a goroutine would keep the pool alive.
            let with_frames =
                records.iter().filter(|record| unsafe { record.abandon(&self.stacks) });
            if with_frames.count() > 0 {
                records.leak();
            }
        }
    }
}
