use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

#[test]
fn compile_errors_point_at_the_misuse() {
    trybuild::TestCases::new().compile_fail("tests/kernels/misuse/*.rs");
}

const UNFIT: &str = include_str!("users/unfit.rs");

/// A workspace of programs that depend on isofold as a user's would.
static USERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let accelerator = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = accelerator.parent().unwrap();
    let path = format!("path = {root:?}, default-features = false, features = ['accelerator']");
    let facade = format!("isofold = {{ {path} }}");
    let renamed = format!("other = {{ package = 'isofold', {path} }}");
    let direct = format!("isofold-accelerator = {{ path = {accelerator:?} }}");
    let fit = |library| include_str!("users/fit.rs").replace("library", library);
    let users = [
        ("facade", &facade, fit("isofold")),
        ("direct", &direct, fit("isofold_accelerator")),
        ("renamed", &renamed, fit("other")),
        ("unfit", &facade, UNFIT.into()),
        ("forged", &direct, include_str!("users/forged.rs").into()),
        ("oversized", &facade, include_str!("users/oversized.rs").into()),
    ];
    let workspace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernel-users");
    for (name, dependency, program) in users {
        let folder = workspace.join("users").join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        let package = format!("[package]\nname = '{name}'\nedition = '2021'");
        fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependency}"))
            .unwrap();
        fs::write(folder.join("src/main.rs"), program).unwrap();
    }
    let manifest =
        "[workspace]\nmembers = ['users/*']\nresolver = '2'\n[profile.dev]\ndebug = false";
    fs::write(workspace.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
    workspace
});

/// What the program prints, and what the compiler does.
fn run(user: &str, format: &str) -> [String; 2] {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--offline", "--color=never", "--message-format", format])
        .args(["--target-dir", "target", "-p", user])
        .current_dir(&*USERS)
        .output()
        .unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn compile_and_run_through_the_facade_this_crate_or_another_name() {
    for user in ["facade", "direct", "renamed"] {
        let [printed, errors] = run(user, "short");
        assert_eq!(printed, "[9.0, 36.0]", "{user}: {errors}");
    }
}

/// The notes under these errors change with the compiler, so trybuild cannot pin them.
#[test]
fn compile_errors_from_traits_are_at_the_line_of_the_misuse() {
    let [_, errors] = run("unfit", "short");
    for (number, line) in (1..).zip(UNFIT.lines()) {
        let place = format!("main.rs:{number}:");
        let mut here =
            errors.lines().filter(|error| error.contains(&place) && error.contains(" error"));
        match line.split_once("//~ ") {
            Some((_, words)) => {
                assert!(here.any(|error| error.contains(words)), "{line}\n{errors}")
            }
            None => assert_eq!(here.next(), None, "{errors}"),
        }
    }
}

#[test]
fn compile_refuses_nested_tuples_as_terms_and_huge_arrays_and_alignments() {
    let [_, errors] = run("oversized", "short");
    assert!(errors.contains("no nested tuples"), "{errors}");
    assert!(errors.contains("takes 128 KiB at most"), "{errors}");
    assert!(errors.contains("constants are aligned to 64 bytes at most"), "{errors}");
}

#[test]
fn compile_refuses_a_safe_impl_of_what_soundness_rests_on() {
    let [_, errors] = run("forged", "short");
    for name in
        ["Typed", "Value", "Helper", "Entry", "Parameter", "Bundle", "Argument", "Input", "Output"]
    {
        let refuses =
            |line: &str| line.contains(&format!("::{name}")) && line.contains("`unsafe impl`");
        assert!(errors.lines().any(refuses), "{name}: {errors}");
    }
}

#[test]
fn compile_errors_give_the_cure() {
    let [_, errors] = run("unfit", "human");
    for cure in ["callee_must_be_marked_kernel", "as in `(Sum, Sum)`"] {
        assert!(errors.contains(cure), "{cure}: {errors}");
    }
    assert!(!errors.contains("module or crate"), "{errors}");
}
