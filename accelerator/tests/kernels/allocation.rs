use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use isofold_accelerator::{InPlace, IndexList, Reducer, kernel};
use isofold_core::{Real3, Sum};

use crate::{array, queue};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static RELEASES: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        RELEASES.set(RELEASES.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn launches_and_reductions_allocate_nothing_after_the_first() {
    #[kernel]
    fn push(i: usize, mut x: InPlace<f64>, force: Real3) -> f64 {
        *x += force.y * x[i + 1];
        *x
    }

    let queue = queue();
    let (mut x, list) = (array(&queue, &[1.0; 4]), IndexList::new(&queue, &[2, 0]).unwrap());
    let (mut reducer, force) = (Reducer::new(&queue).unwrap(), Real3::new(0.0, 1.0, 0.0));
    let mut step = || {
        queue.launch(&list, push(&mut x, force)).unwrap();
        reducer.reduce(Sum, &list, push(&mut x, force)).unwrap().wait().unwrap()
    };
    assert_eq!(step(), 6.0);
    let counts = || (ALLOCATIONS.get(), queue.runner().counters().allocations());
    let before = counts();
    let last = (0..50).fold(0.0, |_, _| step());
    assert_eq!(counts(), before);
    assert_eq!(last, 206.0);
}

#[test]
fn a_queue_that_is_never_waited_for_lets_go_of_dropped_queues() -> isofold_core::Result<()> {
    const QUEUES: usize = 50;
    let queue = queue();
    let (mut source, mut target) = (array(&queue, &[0.0; 4]), array(&queue, &[0.0; 4]));
    let mut blocks_kept = || -> isofold_core::Result<usize> {
        let (allocations, releases) = (ALLOCATIONS.get(), RELEASES.get());
        for step in 1..=QUEUES {
            queue.runner().queue()?.fill(&mut source, step as f64)?;
            queue.copy(&mut target, &source)?;
        }
        Ok((ALLOCATIONS.get() - allocations).saturating_sub(RELEASES.get() - releases))
    };
    blocks_kept()?;
    let kept = blocks_kept()?;
    assert!(kept < QUEUES / 2, "{kept} blocks");
    assert_eq!(target.to_vec()?, [QUEUES as f64; 4]);
    Ok(())
}
