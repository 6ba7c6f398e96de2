use isofold_accelerator::KernelStruct;

use super::agrees_with_plain_rust;

#[derive(Clone, Copy, KernelStruct)]
struct Span {
    int: i64,
    ends: [i16; 2],
    open: bool,
}

#[derive(Clone, Copy, KernelStruct)]
struct Nest {
    span: Span,
    pair: (u8, i64),
}

const UNIT: Span = Span { int: 9, ends: [0, 1], open: true };
const PRIMES: [[i64; 3]; 2] = [[2, 3, 5], [7, 11, 13]];

agrees_with_plain_rust! {
    arrays_tuples_and_structs_are_values: 8;

    fn widen(mut span: Span, by: i16) -> Span {
        span.ends[1] += by;
        span.open = !span.open;
        span
    }

    fn split(n: i64) -> (i64, [i64; 2]) {
        (n / 4, [n % 4, n & 1])
    }

    fn case(n: i64) -> [i64; 8] {
        let first = Span { int: n, ..UNIT };
        let mut nest = Nest { pair: (3, n), span: widen(first, n as i16) };
        let before = nest;
        nest.span.ends = [4, 5];
        nest.pair.1 *= 2;
        let Nest { span: Span { ends: [_, high], open, .. }, pair: (small, _) } = before;
        let (quotient, [remainder, _]) = split(n);
        let mut long = [n; 40];
        let copy = long;
        long[(n + 20) as usize % 40] = 0;
        let mut grid = [[1_i64; 2]; 3];
        grid[2] = split(n).1;
        [
            first.ends[1] as i64 + first.int,
            high as i64 + open as i64 + small as i64,
            nest.pair.1 + nest.span.ends[0] as i64,
            quotient * 10 + remainder,
            long[21] + copy[21],
            grid[2][0] + grid[1][1],
            split(n).1[1],
            [5, 6, 7][n.rem_euclid(3) as usize],
        ]
    }
}

agrees_with_plain_rust! {
    references_and_slices_borrow_in_place: 7;

    fn total(items: &[i64]) -> i64 {
        let mut total = items.len() as i64;
        for &item in items {
            total = total * 3 + item;
        }
        total
    }

    fn scale<const N: usize>(items: &mut [i64; N], by: &i64) {
        for item in items {
            *item *= *by + N as i64;
        }
    }

    fn clear(items: &mut [i64]) {
        for k in 0..items.len() {
            items[k] = 0;
        }
    }

    fn grow(span: &mut Span) {
        let Span { int, ends, .. } = span;
        *int += ends[1] as i64;
    }

    fn case(n: i64) -> [i64; 7] {
        let mut items = [n, 2, 3, 4, 5];
        scale(&mut items, &2);
        let at = n.rem_euclid(4) as usize;
        clear(&mut items[at..at + 1]);
        let last = &mut items[4];
        *last += 1;
        let mut span = UNIT;
        grow(&mut span);
        let chosen = if n > 0 { &items[0] } else { &items[1] };
        let mut by_value = 0;
        for row in PRIMES {
            by_value = by_value * n + row[1];
        }
        [
            total(&items),
            total(&items[at..]) - total(&items[..at]),
            total(&PRIMES[at % 2]),
            total(PRIMES.as_flattened()),
            span.int,
            *chosen,
            by_value,
        ]
    }
}

const SQUARES: [i64; 4] = [1, 4, 9, 16];

agrees_with_plain_rust! {
    each_branch_coerces_to_the_declared_reference: 3;

    fn case(n: i64) -> [i64; 3] {
        let rule: &[i64] = match n % 3 {
            0 => &SQUARES,
            1 => &PRIMES[1],
            _ => &SQUARES[2..],
        };
        let (mut short, mut long) = ([n, 1], [2, 3, n]);
        let chosen: &mut [i64] = if n > 0 { &mut short } else { &mut long };
        chosen[chosen.len() - 1] += 100;
        let first: &i64 = if n > 5 { &mut short[0] } else { &long[0] };
        [rule[0] * 10 + rule.len() as i64, *first, short[1] + 2 * long[2]]
    }
}

agrees_with_plain_rust! {
    an_item_whose_cfg_holds_is_kept: 2;

    fn case(n: i64) -> [i64; 2] {
        [
            #[cfg(test)]
            n,
            1,
        ]
    }
}
