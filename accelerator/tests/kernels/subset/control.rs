use isofold_core::Real2;

use super::agrees_with_plain_rust;

const SEVEN: i64 = 7;

agrees_with_plain_rust! {
    branches_choose_as_rusts_do: 5;

    fn classify(n: i64) -> i64 {
        match n {
            i64::MIN..=-10 => return -1,
            -3 | 0 | 3 => 100,
            SEVEN => 700,
            small @ 1..5 => small * 2,
            odd if odd % 2 != 0 => odd + 1000,
            40.. => 4,
            _ => 0,
        }
    }

    fn case(n: i64) -> [i64; 5] {
        let sign = if n < 0 { -1 } else if n == 0 { 0 } else { 1 };
        let late: i64;
        match n > 5 {
            true => late = 2,
            false => late = 3,
        }
        let table = [1_i64, 2, 3];
        let guarded = n >= 0 && n < 3 && table[n as usize] > 1 || n != 0 && 10 / n == 1;
        let n = { let n = n + 1; n * n } - n;
        [classify(n - 20), sign, late, guarded as i64, n + classify(sign * n / 30)]
    }
}

agrees_with_plain_rust! {
    loops_and_jumps_run_as_rusts_do: 7;

    fn case(n: i64) -> [i64; 7] {
        let mut out = [0_i64; 7];
        'rows: for row in 0..6 {
            for column in (0..=row).rev() {
                let product = row * column;
                if product == n {
                    break 'rows;
                }
                match column - n {
                    1 => continue 'rows,
                    2 => continue,
                    3 => break,
                    _ => {}
                }
                let weight = product + 1;
                out[0] = out[0] * 3 % 1009 + weight;
            }
        }
        for k in (-7..n).step_by(4) {
            out[1] = out[1] * 2 + k;
        }
        for k in (n..=9).rev().step_by((n.abs() % 3 + 1) as usize) {
            out[2] = out[2] * 2 + k;
        }
        for byte in 250..=u8::MAX {
            out[3] += byte as i64;
        }
        for byte in (i8::MIN..=i8::MAX).step_by(100) {
            out[3] += byte as i64;
        }
        let mut end = n;
        for mut k in 0..end {
            end -= 1;
            k += 5;
            out[4] += k + end;
        }
        let mut rest = n.abs();
        while { out[5] += 1; rest > 1 } {
            rest = if rest % 2 == 0 { rest / 2 } else { 3 * rest + 1 };
        }
        out[6] = loop {
            rest += 3;
            if rest > n {
                break rest * 2;
            }
        };
        out
    }
}

agrees_with_plain_rust! {
    operands_are_evaluated_in_rusts_order: 9;

    fn next(counter: &mut i64) -> i64 {
        *counter += 1;
        *counter
    }

    fn digits(a: i64, b: i64, c: i64) -> i64 {
        a * 10000 + b * 100 + c
    }

    fn case(n: i64) -> [i64; 9] {
        let mut c = n;
        let difference = c - next(&mut c) * next(&mut c) + c;
        let called = digits(next(&mut c), c, next(&mut c));
        let mut cells = [0_i64; 4];
        cells[(next(&mut c) & 3) as usize] = next(&mut c);
        cells[(next(&mut c) & 3) as usize] += c;
        c += { c *= 2; 1 };
        let blocks = c + { c = 5; c } + c;
        let lazy = (n > 0 && next(&mut c) > 0) | (n > 9 || next(&mut c) > 0);
        let (mut a, mut b) = (n, c);
        (a, b) = (b, a + b);
        let folded = digits(cells[0] + cells[1], cells[2], cells[3]);
        [difference, called, folded, blocks, lazy as i64, c, next(&mut c), a, b + c]
    }
}

agrees_with_plain_rust! {
    names_that_c_reserves_are_free: 2;

    fn main(int: i64, r#struct: i64) -> i64 {
        int - 2 * r#struct
    }

    fn f16(short: i64) -> i64 {
        short + 1
    }

    fn fmax(float: i64) -> i64 {
        f16(float)
    }

    fn case(n: i64) -> [i64; 2] {
        let (double, global, local, constant, half, long) = (n, n + 1, n + 2, n + 3, n + 4, n + 5);
        let (class, this, template, goto, default, signed) = (1, 2, 3, 4, 5, 6);
        let (fault, position, term, none, t1, u64) = (7, 8, 9, 10, 11, 12);
        let (x, x_, _x, x2, größe) = (n * 2, n * 3, n * 5, n * 7, n * 11);
        let x = x + x_ * _x - x2 * größe;
        let keywords = double * global - local * constant + half * long + class * this * template;
        let ours = goto * default * signed + fault * position * term + none * t1 * u64;
        [main(keywords, ours), fmax(x)]
    }
}

const ALWAYS: bool = true;

agrees_with_plain_rust! {
    a_branch_on_a_constant_may_jump_away: 2;

    fn early(n: i64) -> i64 {
        let factor = if ALWAYS { return n + 1 } else { n };
        factor * 3
    }

    fn case(n: i64) -> [i64; 2] {
        let mut rounds = 0;
        for _ in 0..3 {
            rounds += n;
            rounds += 2 * if !ALWAYS { n } else { continue };
        }
        [early(n), rounds]
    }
}

#[test]
fn a_name_means_its_latest_variable_whichever_macro_wrote_it() {
    macro_rules! kernel_with {
        ($name:ident) => {
            #[isofold_accelerator::kernel]
            fn shadowed(_: usize, out: &mut i32) {
                let $name = 1;
                let x = $name + 1;
                *out = 10 * x + $name;
            }
        };
    }
    kernel_with!(x);

    let queue = crate::queue();
    let mut out = crate::array(&queue, &[0]);
    queue.launch(0..1, shadowed(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [22]);
}

#[test]
fn an_update_of_a_core_type_evaluates_its_right_side_first() {
    #[isofold_accelerator::kernel]
    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter
    }

    #[isofold_accelerator::kernel]
    fn update(_: usize, row: &mut [Real2; 3]) {
        let mut counter = 0;
        row[next(&mut counter)] += Real2::splat(next(&mut counter) as f64);
    }

    let queue = crate::queue();
    let mut row = crate::array(&queue, &[Real2::ZERO; 3]);
    queue.launch(0..1, update(&mut row)).unwrap();
    assert_eq!(row.to_vec().unwrap(), [Real2::ZERO, Real2::ZERO, Real2::splat(1.0)]);
}

#[test]
fn a_macros_label_is_not_its_callers() {
    macro_rules! counter {
        ($label:tt) => {
            #[isofold_accelerator::kernel]
            fn count(_: usize, out: &mut [i64; 2]) {
                $label: for _ in 0..3 {
                    'rows: for k in 0..3 {
                        out[0] += 1;
                        if k == 0 {
                            continue 'rows;
                        }
                        break $label;
                    }
                    out[1] += 1;
                }
            }
        };
    }
    counter!('rows);

    let queue = crate::queue();
    let mut out = crate::array(&queue, &[[0_i64; 2]]);
    queue.launch(0..1, count(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [[2, 0]]);
}
