//! `r#name` and `name` are one identifier.

use isofold_accelerator::KernelStruct;

use super::agrees_with_plain_rust;

#[derive(Clone, Copy, KernelStruct)]
struct Pair {
    r#type: i64,
    r#first: i64,
    second: i64,
}

agrees_with_plain_rust! {
    a_raw_variable_shadows_a_plain_one: 3;

    fn case(n: i64) -> [i64; 3] {
        let x = n;
        let before = x;
        let r#x = n + 100;
        [before, x, r#x]
    }
}

agrees_with_plain_rust! {
    a_field_may_be_raw_in_one_place_and_plain_in_another: 4;

    fn case(n: i64) -> [i64; 4] {
        let old = Pair { r#type: n, r#first: 1, second: 2 };
        let new = Pair { first: 3, r#second: 4, ..old };
        let Pair { first, r#second, .. } = new;
        [new.r#type, first, second, new.first + old.r#second]
    }
}

agrees_with_plain_rust! {
    a_raw_label_means_its_plain_loop: 1;

    fn case(n: i64) -> [i64; 1] {
        let mut rounds = 0;
        'outer: for _ in 0..3 {
            for k in 0..4 {
                if k == n {
                    break 'r#outer;
                }
                rounds += 1;
            }
        }
        [rounds]
    }
}
