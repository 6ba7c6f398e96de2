//! Builds the programs in `programs/` outside the checkout, against the prefix that
//! `ISOFOLD_TEST_PREFIX` names, and runs them.

mod field;
#[expect(dead_code, reason = "only its sums are needed")]
#[path = "../../../accelerator/tests/it/support/oracle.rs"]
mod oracle;
mod project;

use std::collections::BTreeSet;

use project::{Linking, Project};
use xshell::cmd;

/// A build for debugging, one with every check and trap, and one that flushes subnormal numbers.
const FORTRAN_FLAGS: [&str; 3] = [
    "-O0",
    "-O1 -fcheck=all -finit-real=snan -ffpe-trap=invalid,zero,overflow",
    "-Ofast -fdefault-integer-8 -fdefault-real-8",
];

#[test]
#[ignore = "needs an installed library"]
fn c_gets_errors_and_keeps_its_modes() {
    for linking in [Linking::Shared, Linking::Static, Linking::WhollyStatic] {
        let project = Project::new(linking);
        project.compile("cc", "-std=c99 -frounding-math -fopenmp -o rules rules.c -lm");
        // A wholly static program cannot load a driver.
        let line = if linking == Linking::WhollyStatic { "./rules" } else { "./rules cuda" };
        assert_eq!(project.output(line), "passed");
    }
}

#[test]
#[ignore = "needs an installed library"]
fn valgrind_changes_no_sum() {
    let project = Project::new(Linking::Shared);
    project.compile("cc", "-o emulated emulated.c");
    assert_eq!(project.output("valgrind --quiet --error-exitcode=1 ./emulated"), "passed");
}

#[test]
#[ignore = "needs an installed library"]
fn the_library_links_no_mpi_or_driver_and_exports_only_its_own_names() {
    let Project { sh, prefix, .. } = &Project::new(Linking::Shared);
    let library = prefix.join("lib/libisofold.so");
    let needed = cmd!(sh, "readelf --dynamic {library}").read().unwrap();
    assert!(needed.contains("libc.so") && !needed.contains("mpi") && !needed.contains("cuda"));
    let names = cmd!(sh, "nm --dynamic --defined-only --just-symbols {library}").read().unwrap();
    let header = sh.read_file(prefix.join("include/isofold.h")).unwrap();
    assert!(names.lines().count() > 20);
    for name in names.lines() {
        assert!(name.starts_with("isofold_") && header.contains(&format!("{name}(")), "{name}");
    }
}

#[test]
#[ignore = "needs an installed library"]
fn fortran_sums_any_section_under_any_flags() {
    for flags in FORTRAN_FLAGS {
        let project = Project::new(Linking::Shared);
        project.compile(
            "gfortran",
            &format!("{flags} -fopenmp -o sections @isofold.F90 sections.F90"),
        );
        assert_eq!(project.output("./sections"), "passed", "{flags}");

        let stopped = project.command("./sections stop").ignore_status().output().unwrap();
        let message = "isofold_sum: mask has the shape (2), and x has (3)";
        assert!(
            !stopped.status.success() && String::from_utf8_lossy(&stopped.stderr).contains(message)
        );
    }
}

fn programs_agree_with_big_integers(mpi: &str) {
    let ways = [
        (false, Linking::Shared, [1, 3]),
        (false, Linking::Static, [2, 4]),
        (true, Linking::Shared, [2, 5]),
        (true, Linking::Static, [1, 3]),
    ];
    for (seed, (by_cmake, linking, rank_counts)) in ways.into_iter().enumerate() {
        let project = Project::new(linking);
        if by_cmake {
            project.cmake(mpi, ".", "global_fortran");
        } else {
            project.compile(&format!("mpicc.{mpi}"), "-std=c99 -o global_c global.c");
            project.compile(&format!("mpicxx.{mpi}"), "-fopenmp -o global_cpp global.cpp");
            let sources = "@isofold.F90 @isofold_mpi.F90 global.F90";
            project.compile(
                &format!("mpifort.{mpi}"),
                &format!("{} -o global_fortran {sources}", FORTRAN_FLAGS[1]),
            );
        }
        let (bytes, results) = field::new(seed as u64);
        project.sh.write_file("field.bin", bytes).unwrap();
        for ranks in rank_counts {
            for (program, lines) in [("c", results.len()), ("cpp", 2), ("fortran", results.len())] {
                project.output(&format!("mpiexec.{mpi} -n {ranks} ./global_{program}"));
                for file in (0..ranks).map(|rank| format!("results.{rank}")) {
                    let found = project.sh.read_file(&file).unwrap();
                    assert_eq!(
                        Vec::from_iter(found.lines()),
                        results[..lines],
                        "{program}, {ranks} ranks"
                    );
                    project.sh.remove_path(file).unwrap();
                }
            }
        }
    }
}

#[test]
#[ignore = "needs an installed library"]
fn programs_agree_with_big_integers_on_open_mpi() {
    programs_agree_with_big_integers("openmpi");
}

#[test]
#[ignore = "needs an installed library"]
fn programs_agree_with_big_integers_on_mpich() {
    programs_agree_with_big_integers("mpich");
}

#[test]
#[ignore = "needs an installed library"]
fn the_oceans_plain_sum_changes_with_the_ranks_and_the_exact_ones_do_not() {
    let project = Project::new(Linking::Shared);
    project.cmake("openmpi", concat!(env!("CARGO_MANIFEST_DIR"), "/examples"), "ocean");
    let outputs =
        [1, 2, 3, 4].map(|ranks| project.output(&format!("mpiexec.openmpi -n {ranks} ./ocean")));
    let distinct = |line| {
        BTreeSet::from_iter(outputs.iter().map(|text| text.lines().nth(line).unwrap())).len()
    };
    assert!(distinct(0) > 1 && distinct(1) == 1 && distinct(2) == 1, "{outputs:?}");
}

#[test]
#[ignore = "needs an installed library and CUDA"]
fn arrays_are_summed_on_a_cuda_device() {
    let project = Project::new(Linking::Shared);
    project.compile("cc", "-std=c99 -o device_c device.c gpu.c");
    project.compile("gfortran", "-o device_fortran @isofold.F90 device.F90 gpu.c");
    let (bytes, results) = field::new(0);
    project.sh.write_file("field.bin", bytes).unwrap();
    for (program, lines) in [("./device_c", 6), ("./device_fortran", 4)] {
        assert_eq!(project.output(program), results[..lines].join("\n"));
    }
}

/// The blocks of a page that are in this language.
fn snippets(page: &'static str, language: &str) -> Vec<&'static str> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|&(name, _)| name == language).map(|(_, text)| text).collect()
}

#[test]
#[ignore = "needs an installed library"]
fn the_manuals_programs_build_as_it_says_and_print_their_sums() {
    let (page, readme) =
        (include_str!("../../../docs/c-and-fortran.md"), include_str!("../../../README.md"));
    let project @ Project { sh, prefix, .. } = &Project::new(Linking::Shared);
    let number = |line: &str| project.output(line).trim().parse::<f64>().unwrap();
    for (file, page, language) in [
        ("model.F90", page, "fortran"),
        ("CMakeLists.txt", page, "cmake"),
        ("model.c", page, "c"),
        ("first.F90", readme, "fortran"),
    ] {
        let [text] = snippets(page, language)[..] else {
            panic!("this test takes one {language} block")
        };
        sh.write_file(file, text).unwrap();
    }
    let script = snippets(page, "sh")[1]
        .replace("$HOME/isofold", "$PREFIX")
        .replace("mpifort", "mpifort.openmpi");
    cmd!(sh, "sh -ec {script}").env("PREFIX", prefix).run().unwrap();
    assert_eq!(number("./a.out"), 9000.0);
    project.cmake("openmpi", ".", "model");
    assert_eq!(number("./model"), 9000.0);
    project.compile("mpicc.openmpi", "-o model_c model.c");
    assert_eq!(number("./model_c"), 0.75);
    project.compile("gfortran", "-o first @isofold.F90 first.F90");
    assert_eq!(number("./first"), 0.1);
}

#[test]
#[ignore = "needs an installed library"]
fn the_ocean_builds_and_prints_as_the_manual_shows() {
    let Project { sh, prefix, .. } = &Project::new(Linking::Shared);
    let session = snippets(include_str!("../../../docs/c-and-fortran.md"), "console")[0];
    let script =
        String::from_iter(session.split_inclusive('\n').filter_map(|line| line.strip_prefix("$ ")))
            .replace("$HOME/isofold", "$PREFIX -DMPI_EXECUTABLE_SUFFIX=.openmpi")
            .replace("mpiexec", "mpiexec.openmpi");
    let sources = env!("CARGO_MANIFEST_DIR");
    cmd!(sh, "ln -s {sources} capi").run().unwrap();
    let printed = cmd!(sh, "sh -ec {script}").env("PREFIX", prefix).read().unwrap();
    // The plain sums depend on the compiler and the MPI.
    let exact_sums = |text: &str| -> Vec<String> {
        let is_exact = |line: &&str| line.starts_with("isofold ") || line.starts_with("top level ");
        text.lines().filter(is_exact).map(str::to_owned).collect()
    };
    assert_eq!((exact_sums(&printed), exact_sums(session).len()), (exact_sums(session), 4));
}
