//! Puts the work of one position into a whole program.

use crate::device_code;

/// Turns a fault's code and details into words.
pub(crate) type FaultText = Box<dyn Fn(u32, [u64; 3]) -> String + Send + Sync>;

/// A program, ready for a device's compiler.
pub(crate) struct ProgramText {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) entries: Vec<String>,
    /// The symbols of the constant parameters, in order.
    pub(crate) constants: Vec<String>,
    pub(crate) constant_bytes: usize,
    pub(crate) faults: Option<FaultText>,
}

enum Role {
    Input,
    Output,
    Value,
    Constant { elements: usize, bytes: usize },
}

struct Parameter {
    role: Role,
    c_type: String,
    name: String,
}

impl Parameter {
    /// As the function of one position declares it.
    fn inner(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Input => format!("GLOBAL const {c_type}* RESTRICT {name}"),
            Role::Output => format!("GLOBAL {c_type}* RESTRICT {name}"),
            Role::Value => format!("{c_type} {name}"),
            Role::Constant { .. } => format!("CONSTANT {c_type}* {name}"),
        }
    }

    /// As the entry point declares it, with a comma after it.
    fn outer(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Input => format!("INPUT({c_type}, arg_{name}),"),
            Role::Output => format!("OUTPUT({c_type}, arg_{name}),"),
            Role::Value => format!("{c_type} arg_{name},"),
            Role::Constant { .. } => format!("CONSTANT_PARAMETER({c_type}, arg_{name})"),
        }
    }

    /// As the entry point hands it to a function that declares it alike, with a comma after it.
    fn forwarded(&self) -> String {
        let name = &self.name;
        match self.role {
            Role::Input | Role::Output => format!("FORWARD_ARRAY(arg_{name})"),
            Role::Value => format!("arg_{name},"),
            Role::Constant { .. } => format!("FORWARD_CONSTANT(arg_{name})"),
        }
    }

    /// As the function of one position is given it.
    fn passed(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Input => format!("LOCATE(const {c_type}, arg_{name})"),
            Role::Output => format!("LOCATE({c_type}, arg_{name})"),
            Role::Value | Role::Constant { .. } => format!("arg_{name}"),
        }
    }
}

/// The parameters and the C statements of one position of a launch or a reduction.
///
/// The text is written against `device_code/prelude.h`, which makes it both CUDA and OpenCL.
pub(crate) struct Source {
    name: String,
    definitions: String,
    parameters: Vec<Parameter>,
    body: String,
    faults: Option<FaultText>,
}

impl Source {
    /// An empty source, which errors call `name`.
    pub(crate) fn new(name: &str) -> Self {
        let (definitions, body) = Default::default();
        Self { name: name.to_owned(), definitions, parameters: Vec::new(), body, faults: None }
    }

    /// Adds types, functions or macros, which go straight after the prelude.
    pub(crate) fn define(&mut self, text: &str) -> &mut Self {
        self.definitions.extend([text, "\n"]);
        self
    }

    /// Adds a parameter that points to elements to read.
    pub(crate) fn input(&mut self, c_type: &str, name: &str) -> &mut Self {
        self.parameter(Role::Input, c_type, name)
    }

    /// Adds a parameter that points to elements to read and write.
    pub(crate) fn output(&mut self, c_type: &str, name: &str) -> &mut Self {
        self.parameter(Role::Output, c_type, name)
    }

    /// Adds a parameter that is passed by value.
    pub(crate) fn value(&mut self, c_type: &str, name: &str) -> &mut Self {
        self.parameter(Role::Value, c_type, name)
    }

    /// Adds a parameter that points to `elements` in constant memory, of `bytes` in all.
    pub(crate) fn constant(
        &mut self,
        c_type: &str,
        name: &str,
        elements: usize,
        bytes: usize,
    ) -> &mut Self {
        self.parameter(Role::Constant { elements, bytes }, c_type, name)
    }

    /// Adds statements. They see `position` and the parameters, and may `return`.
    pub(crate) fn body(&mut self, text: &str) -> &mut Self {
        self.body.extend(text.lines().flat_map(|line| ["    ", line, "\n"]));
        self
    }

    /// Lets the body call `RAISE_FAULT(code, a, b, c)`, which `explain` puts into words.
    pub(crate) fn faults(
        &mut self,
        explain: impl Fn(u32, [u64; 3]) -> String + Send + Sync + 'static,
    ) -> &mut Self {
        self.faults = Some(Box::new(explain));
        self
    }

    /// The whole program of a plain launch.
    pub(crate) fn launch_text(self) -> String {
        self.for_launch().text
    }

    pub(crate) fn for_launch(self) -> ProgramText {
        self.assemble("", None, device_code::LAUNCH)
    }

    /// `types` come before the function of one position, which takes `extra` after the position.
    /// The `skeleton` calls it as `iso_element(position[, extra] AND_ARGUMENTS)` from `ENTRY`.
    pub(crate) fn assemble(
        mut self,
        types: &str,
        extra: Option<&str>,
        skeleton: &str,
    ) -> ProgramText {
        if self.faults.is_some() {
            self.output("u64", "iso_faults").value("u32", "iso_number");
            self.parameters.rotate_right(2);
        }
        let identifier: String =
            self.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let entry = format!("kernel_{identifier}");
        let (mut symbols, mut constants, mut constant_bytes) = (String::new(), Vec::new(), 0);
        for Parameter { role, c_type, name } in &self.parameters {
            if let Role::Constant { elements, bytes } = role {
                symbols += &format!("CONSTANT_SYMBOL({c_type}, arg_{name}, {elements})\n");
                constants.push(format!("arg_{name}"));
                constant_bytes += bytes;
            }
        }
        let list = |spell: fn(&Parameter) -> String, before: &str| -> String {
            self.parameters
                .iter()
                .map(|parameter| format!("{before}{}", spell(parameter)))
                .collect()
        };
        let text = format!(
            "{prelude}\n{definitions}{symbols}{types}\n\
             DEVICE void iso_element(\n    u64 position{extra}{inner})\n{{\n{body}}}\n\n\
             #define ENTRY {entry}\n#define PARAMETERS{outer}\n#define FORWARDED{forwarded}\n\
             #define AND_ARGUMENTS{passed}\n\n{skeleton}",
            prelude = device_code::PRELUDE,
            definitions = self.definitions,
            extra = extra.map(|extra| format!(",\n    {extra}")).unwrap_or_default(),
            inner = list(Parameter::inner, ",\n    "),
            body = self.body,
            outer = list(Parameter::outer, " \\\n    "),
            forwarded = list(Parameter::forwarded, " "),
            passed = list(Parameter::passed, " \\\n    , "),
        );
        let Self { name, faults, .. } = self;
        ProgramText { name, text, entries: vec![entry], constants, constant_bytes, faults }
    }

    fn parameter(&mut self, role: Role, c_type: &str, name: &str) -> &mut Self {
        self.parameters.push(Parameter { role, c_type: c_type.to_owned(), name: name.to_owned() });
        self
    }
}
