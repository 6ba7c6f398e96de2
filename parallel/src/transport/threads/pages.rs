//! Finds the meeting for the nth step of a lane, with one lock for each page of meetings and no
//! allocation once enough pages are in circulation.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::lock;
use super::meeting::Meeting;
use crate::tuning::{MEETINGS_PER_PAGE, SPARE_PAGES};

type Page = [Meeting; MEETINGS_PER_PAGE];

fn new_page(size: usize) -> Arc<Page> {
    Arc::new(std::array::from_fn(|_| Meeting::new(size)))
}

/// A lane's pages, shared by its ranks.
pub(super) struct Book {
    size: usize,
    first_page: u64,
    /// Consecutive pages, each with the number of ranks that have yet to reach it.
    pages: VecDeque<(Arc<Page>, usize)>,
}

impl Book {
    pub(super) fn new(size: usize) -> Self {
        Self {
            size,
            first_page: 0,
            pages: (0..SPARE_PAGES).map(|_| (new_page(size), size)).collect(),
        }
    }

    fn open_at(&mut self, number: u64) -> Arc<Page> {
        if number - self.first_page == self.pages.len() as u64 {
            let page = self.recycle_first().unwrap_or_else(|| new_page(self.size));
            self.pages.push_back((page, self.size));
        }
        let (page, yet_to_reach) = &mut self.pages[(number - self.first_page) as usize];
        *yet_to_reach -= 1;
        Arc::clone(page)
    }

    fn recycle_first(&mut self) -> Option<Arc<Page>> {
        let (page, 0) = self.pages.front_mut()? else {
            return None;
        };
        Arc::get_mut(page)?.iter_mut().for_each(Meeting::reset);
        self.first_page += 1;
        self.pages.pop_front().map(|(page, _)| page)
    }
}

/// One rank's place in a book.
pub(super) struct Bookmark {
    next_meeting: u64,
    first_page: u64,
    /// Consecutive pages, each with the number of its meetings that this rank has yet to leave.
    pages: VecDeque<(Arc<Page>, usize)>,
}

impl Bookmark {
    pub(super) fn new() -> Self {
        Self { next_meeting: 0, first_page: 0, pages: VecDeque::with_capacity(SPARE_PAGES) }
    }

    /// The number of this rank's next meeting.
    pub(super) fn take_next(&mut self, book: &Mutex<Book>) -> u64 {
        let number = self.next_meeting;
        self.next_meeting += 1;
        if number.is_multiple_of(MEETINGS_PER_PAGE as u64) {
            let page = lock(book).open_at(number / MEETINGS_PER_PAGE as u64);
            self.pages.push_back((page, MEETINGS_PER_PAGE));
        }
        number
    }

    pub(super) fn meeting(&self, number: u64) -> &Meeting {
        &self.pages[self.page_of(number)].0[(number % MEETINGS_PER_PAGE as u64) as usize]
    }

    pub(super) fn leave(&mut self, number: u64) {
        let page = self.page_of(number);
        self.pages[page].1 -= 1;
        while let Some((_, 0)) = self.pages.front() {
            self.pages.pop_front();
            self.first_page += 1;
        }
    }

    fn page_of(&self, number: u64) -> usize {
        (number / MEETINGS_PER_PAGE as u64 - self.first_page) as usize
    }
}
