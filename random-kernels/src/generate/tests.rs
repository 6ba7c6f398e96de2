use super::{FIXED_SEEDS, case};

/// Pieces of source that show a construct, separated by commas.
const CONSTRUCTS: &str = "
    i8, i16, i32, i64, isize, u8, u16, u32, u64, f32, f64, bool, Real2, Real3, Real2x2, Real3x3,
    HpReal, Located, ::new(, ::splat(, ::from(, ::ZERO, ::NAN, ::INFINITY, ::MAX, ::MIN,
    .dot(, .cross(, .norm(, .outer(, .transpose(, .trace(, .determinant(, .inverse(, .mul_vector(,
    .mul_matrix(, .high(, .low(, .extent(, .x, .y, .z,
    ) + , ) - , ) * , ) / , ) % , ) & , ) | , ) ^ , <<, >>, &&, ||, ==, !=, <=, >=, (!, (-, as T,
    +=, -=, *=, /=, %=, &=, |=, ^=, <<=, >>=,
    if , else if, match , false =>, @, while , loop {, for , .rev(), .step_by(, ..=, break;,
    break 'loop, continue, return , let [, let (, const LOCAL, const CONSTANT, use std,
    #[kernel(helper)], <T: Float>, const N: usize, &mut &, [1..];, struct Struct, unsafe impl Pod,
    mut bundle: Bundle, bundle: &mut Bundle, bundle: &Bundle, Args {,
    Grid<, InPlace<, : &mut [, trial.constant, .slice(, trial.list, [usize; 2], [usize; 3],
    trial.launch, trial.reduce(Sum, trial.reduce((, Min, MinLoc, flaws[id],
    trial.stepped, LocalSum::<f64>, [LocalSum, &mut LocalSum, .value(), Scatter<f, to: Scatter";

/// The methods that the manual's table of the subset names.
fn documented_methods() -> Vec<&'static str> {
    let manual = include_str!("../../../docs/kernels.md");
    let row = |title| {
        let row = manual.lines().find_map(|line| line.strip_prefix(&format!("| {title} |")));
        row.unwrap_or_else(|| panic!("the manual has no row `{title}`"))
    };
    let rows = ["Floats", "Integers", "Arrays and slices"].map(row);
    rows.iter().flat_map(|row| row.split('`').skip(1).step_by(2)).collect()
}

#[test]
fn a_seed_gives_the_same_kernel_twice_and_another_seed_another() {
    let (first, again) = (case(7), case(7));
    assert_eq!(first.source, again.source);
    assert_eq!(first.launches, again.launches);
    assert_ne!(first.source, case(8).source);
}

#[test]
fn the_fixed_seeds_use_every_method_and_construct() {
    let source: String = FIXED_SEEDS.map(|seed| case(seed).source).collect();
    let is_called = |name| [".", "::"].iter().any(|by| source.contains(&format!("{by}{name}(")));
    let mut missing = documented_methods();
    missing.retain(|&method| !is_called(method));
    missing.extend(CONSTRUCTS.split(',').map(str::trim_start).filter(|&c| !source.contains(c)));
    assert!(missing.is_empty(), "add to the generator or to FIXED_SEEDS for {missing:?}");
}
