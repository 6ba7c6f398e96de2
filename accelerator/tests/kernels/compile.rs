use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn compile_errors_point_at_the_misuse() {
    trybuild::TestCases::new().compile_fail("tests/kernels/misuse/*.rs");
}

const PROGRAM: &str = "
use library::{KernelStruct, NumArray, Runner, kernel};

#[derive(KernelStruct)]
struct Line<'a> { x: &'a [f64], slope: f64 }

#[kernel]
fn squares(i: usize, out: &mut f64, line: Line<'_>) {
    *out = (line.slope * line.x[i]).powi(2);
}

fn main() {
    let queue = Runner::host().unwrap().queue().unwrap();
    let x = NumArray::from_slice(&queue, &[1.0, 2.0]).unwrap();
    let mut out = NumArray::<f64>::zeros(&queue, 2).unwrap();
    queue.launch(0..2, squares(&mut out, LineArgs { x: &x, slope: 3.0 })).unwrap();
    print!(\"{:?}\", out.to_vec().unwrap());
}
";

#[test]
fn compile_and_run_through_the_facade_this_crate_or_another_name() {
    let accelerator = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = accelerator.parent().unwrap();
    let facade = format!("path = {root:?}, default-features = false, features = ['accelerator']");
    let users = [
        ("isofold", format!("isofold = {{ {facade} }}")),
        ("isofold_accelerator", format!("isofold-accelerator = {{ path = {accelerator:?} }}")),
        ("renamed", format!("renamed = {{ package = 'isofold', {facade} }}")),
    ];
    let workspace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernel-users");
    for (name, dependency) in &users {
        let folder = workspace.join(format!("uses_{name}"));
        fs::create_dir_all(folder.join("src")).unwrap();
        let package = format!("[package]\nname = 'uses_{name}'\nedition = '2021'");
        fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependency}\n"))
            .unwrap();
        fs::write(folder.join("src/main.rs"), PROGRAM.replace("library", name)).unwrap();
    }
    let manifest =
        "[workspace]\nmembers = ['uses_*']\nresolver = '2'\n[profile.dev]\ndebug = false\n";
    fs::write(workspace.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();

    for (name, _) in &users {
        let output = Command::new(env!("CARGO"))
            .args(["run", "--offline", "--target-dir", "target", "-p", &format!("uses_{name}")])
            .current_dir(&workspace)
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.stdout, b"[9.0, 36.0]", "through {name}: {errors}");
    }
}
