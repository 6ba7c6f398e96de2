//! A program is the work of one position, its element, inside an algorithm's skeleton.

use isofold_core::Result;
use isofold_kernel::internal::{DIALECT, FaultSite};

use super::ProgramKey;
use super::parameters::{ListedParameter, Parameters, Signature};
use crate::backend::{Geometry, Module, Target};

/// What a launch has settled, and its program so need not handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// Whether every extent, index and position is below 2^31.
    pub(crate) narrow: bool,
    /// A bit for each of a kernel's conditions that holds.
    pub(crate) settled: u64,
}

impl Form {
    /// The form that serves any launch.
    pub(crate) const GENERAL: Self = Self { narrow: false, settled: 0 };

    pub(crate) fn is_narrow(size: usize) -> bool {
        size < 1 << 31
    }
}

/// The work of one position.
pub(crate) trait ElementCode {
    /// What errors and profilers call the program.
    fn name(&self) -> &str;

    /// Equal keys mean equal parameters and text.
    fn key(&self) -> ProgramKey;

    fn form(&self) -> Form;

    /// An upper bound on the size of its variables.
    fn local_bytes(&self) -> usize;

    /// The size of each constant table in its text.
    fn tables(&self) -> &[usize];

    /// The checks that can fail, which a fault's site counts from 1.
    fn sites(&self) -> &'static [FaultSite];

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()>;

    /// Types, functions and macros, which go before the parameters.
    fn definitions(&self) -> String;

    /// They see `position` and the parameters. They set `fault`, and `term` if it is wanted.
    fn statements(&self, wants_term: bool) -> Vec<String>;
}

/// An algorithm's entry points, which call `iso_element(position[, term] AND_ARGUMENTS)` and give
/// what it returns to `RAISE`. Each takes `PARAMETERS OWN_PARAMETERS`, and the first is `ENTRY`.
/// One that has arrays of its own starts with `LOCATE_OWN`. It hands its own parameters to a
/// function that declares `OWN_DECLARED` as `OWN_PASSED`.
pub(crate) trait Skeleton {
    /// Equal keys mean equal parameters and text.
    fn key(&self) -> ProgramKey;

    fn text(&self) -> SkeletonText;

    /// The threads of each entry point that is to run. It comes before the parameters are bound.
    fn plan(&mut self, module: &mut dyn Module) -> Result<[Option<Geometry>; 2]>;

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()>;

    /// Parameters that the element's statements see beside its own.
    fn lent_parameters(&self, _list: &mut dyn Parameters) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct SkeletonText {
    /// What the element's definitions may call.
    pub(crate) lent_code: String,
    /// The fields of `iso_Term`, if the algorithm wants the terms.
    pub(crate) term_fields: Option<String>,
    pub(crate) code: String,
    /// The entry point after `ENTRY`.
    pub(crate) second_entry: Option<&'static str>,
}

/// A program, ready for a device's compiler.
pub(crate) struct ProgramText {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) entries: Vec<String>,
    /// The symbols of the constant parameters, in order.
    pub(crate) constants: Vec<String>,
    pub(crate) sites: &'static [FaultSite],
}

/// Lists the parameters that `PARAMETERS` stands for.
pub(crate) fn element_parameters(
    element: &dyn ElementCode,
    skeleton: &dyn Skeleton,
    list: &mut dyn Parameters,
) -> Result<()> {
    if !element.sites().is_empty() {
        list.fault_record();
    }
    element.parameters(list)?;
    skeleton.lent_parameters(list)
}

impl ProgramText {
    pub(crate) fn new(element: &dyn ElementCode, skeleton: &dyn Skeleton, target: Target) -> Self {
        let mut program = Self::for_any_target(element, skeleton);
        let (cpu_shaped, single_pass) = (u8::from(target.cpu_shaped), u8::from(target.single_pass));
        let shape = format!(
            "#define CPU_SHAPED {cpu_shaped}\n#define GROUP_SIZE {}\n\
             #define SINGLE_PASS {single_pass}\n",
            target.group_size
        );
        program.text.insert_str(0, &shape);
        program
    }

    /// The text lacks the macros that say how the device wants its kernels shaped.
    pub(crate) fn for_any_target(element: &dyn ElementCode, skeleton: &dyn Skeleton) -> Self {
        let SkeletonText { lent_code, term_fields, code, second_entry } = skeleton.text();
        let (name, sites) = (element.name().to_owned(), element.sites());
        let identifier = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let entry = format!("kernel_{identifier}");
        let inner = Signature::of(|list| {
            element.parameters(list).and_then(|()| skeleton.lent_parameters(list))
        });
        let outer = Signature::of(|list| element_parameters(element, skeleton, list));
        let own = Signature::of(|list| skeleton.parameters(list));
        let (constants, symbols): (Vec<_>, String) = outer.constants().unzip();
        let (term_type, term) = match &term_fields {
            Some(fields) => {
                (format!("typedef struct {{ {fields} }} iso_Term;\n"), "iso_Term* term, ")
            }
            None => Default::default(),
        };
        let raise = match sites {
            [] => "(void)(fault)",
            _ => "iso_raise(arg_iso_record, arg_iso_program, arg_iso_launch, fault)",
        };
        let Form { narrow, settled } = element.form();
        let text = format!(
            "#define NARROW {narrow}\n#define SETTLED {settled:#x}u\n{DIALECT}\n{prelude}\n\
             {lent_code}{definitions}\n{symbols}{term_type}\n\
             DEVICE Fault iso_element(Size position, {term}\n    {inner})\n{{\n    \
             Fault fault = {{0, 0, 0}};\n    {statements}\n    return fault;\n}}\n\n\
             #define ENTRY {entry}\n#define PARAMETERS \\\n    {outer}\n#define FORWARDED {forwarded}\n\
             #define OWN_PARAMETERS {own}\n#define LOCATE_OWN {located}\n\
             #define OWN_DECLARED {declared}\n#define OWN_PASSED {names}\n#define AND_ARGUMENTS \\\n    , {passed}\n\
             #define RAISE(fault) {raise}\n\n{code}",
            narrow = u8::from(narrow),
            prelude = include_str!("prelude.h"),
            definitions = element.definitions(),
            passed = inner.spelled(ListedParameter::passed, " \\\n    , "),
            inner = inner.spelled(ListedParameter::inner, ",\n    "),
            statements = element.statements(term_fields.is_some()).join("\n    "),
            forwarded = outer.spelled(ListedParameter::forwarded, " "),
            outer = outer.spelled(ListedParameter::outer, " \\\n    "),
            located = own.spelled(ListedParameter::located, ""),
            declared = own.spelled(ListedParameter::inner, ", "),
            names = own.spelled(ListedParameter::name, ", "),
            own = own.spelled(ListedParameter::own, ", "),
        );
        let entries = std::iter::once(entry).chain(second_entry.map(str::to_owned)).collect();
        Self { name, text, entries, constants, sites }
    }
}
