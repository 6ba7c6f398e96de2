//! A program lists its parameters in one function. Run on a `Signature` that gives their C, and run
//! on the queue's `Arguments` it binds their values, so the two cannot disagree.

use isofold_core::Result;

use crate::memory::{Access, Span};

/// What is told each parameter in turn.
pub trait Parameters {
    /// A pointer to items that nothing else in the program writes.
    fn array(&mut self, c_type: &str, name: &str, span: Span<'_>, access: Access) -> Result<()>;

    /// A pointer to words that all groups of the launch share.
    fn scratch(&mut self, name: &str, span: Span<'_>) -> Result<()>;

    /// A pointer to so many `items` in constant memory: that version of a `Constant`.
    fn constant(
        &mut self,
        c_type: &str,
        name: &str,
        span: Span<'_>,
        items: usize,
        version: u64,
    ) -> Result<()>;

    fn value(&mut self, c_type: &str, name: &str, bytes: &[u8]);

    /// A value of the type `Size`.
    fn size(&mut self, name: &str, value: usize);

    /// Where a fault is recorded, under the program's number.
    fn fault_record(&mut self);
}

enum Role {
    Array(Access),
    Scratch,
    Value,
    Constant { items: usize },
}

pub(super) struct ListedParameter {
    role: Role,
    c_type: String,
    name: String,
}

#[derive(Default)]
pub(super) struct Signature(Vec<ListedParameter>);

impl Signature {
    pub(super) fn of(list: impl FnOnce(&mut dyn Parameters) -> Result<()>) -> Self {
        let mut signature = Self::default();
        list(&mut signature).expect("only binding can fail");
        signature
    }

    /// Each parameter, spelled in one of its ways.
    pub(super) fn spelled(&self, spell: fn(&ListedParameter) -> String, separator: &str) -> String {
        self.0.iter().map(spell).collect::<Vec<_>>().join(separator)
    }

    /// The symbol of each constant, and its declaration.
    pub(super) fn constants(&self) -> impl Iterator<Item = (String, String)> {
        self.0.iter().filter_map(|ListedParameter { role, c_type, name }| match role {
            Role::Constant { items } => {
                let symbol = format!("arg_{name}");
                let declaration = format!("CONSTANT_SYMBOL({c_type}, {symbol}, {items})\n");
                Some((symbol, declaration))
            }
            _ => None,
        })
    }

    fn add(&mut self, role: Role, c_type: &str, name: &str) {
        self.0.push(ListedParameter { role, c_type: c_type.to_owned(), name: name.to_owned() });
    }
}

impl Parameters for Signature {
    fn array(&mut self, c_type: &str, name: &str, _: Span<'_>, access: Access) -> Result<()> {
        self.add(Role::Array(access), c_type, name);
        Ok(())
    }

    fn scratch(&mut self, name: &str, _: Span<'_>) -> Result<()> {
        self.add(Role::Scratch, "u64", name);
        Ok(())
    }

    fn constant(
        &mut self,
        c_type: &str,
        name: &str,
        _: Span<'_>,
        items: usize,
        _: u64,
    ) -> Result<()> {
        self.add(Role::Constant { items }, c_type, name);
        Ok(())
    }

    fn value(&mut self, c_type: &str, name: &str, _: &[u8]) {
        self.add(Role::Value, c_type, name);
    }

    fn size(&mut self, name: &str, _: usize) {
        self.value("Size", name, &[]);
    }

    fn fault_record(&mut self) {
        self.add(Role::Scratch, "u64", "iso_record");
        self.value("u32", "iso_program", &[]);
        self.value("u64", "iso_launch", &[]);
    }
}

impl ListedParameter {
    pub(super) fn name(&self) -> String {
        self.name.clone()
    }

    /// As an entry point declares one of its algorithm's own.
    pub(super) fn own(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Array(Access::Read) => format!("INPUT({c_type}, own_{name})"),
            Role::Array(Access::Write) => format!("OUTPUT({c_type}, own_{name})"),
            _ => self.inner(),
        }
    }

    /// The statement that gives such an array its name.
    pub(super) fn located(&self) -> String {
        let Self { role: Role::Array(access), c_type, name } = self else { return String::new() };
        let constness = if *access == Access::Read { "const " } else { "" };
        format!("{} = LOCATE({constness}{c_type}, own_{name}); ", self.inner())
    }

    /// As a function below the entry point declares it.
    pub(super) fn inner(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Array(Access::Read) => format!("GLOBAL const {c_type}* RESTRICT {name}"),
            Role::Array(Access::Write) => format!("GLOBAL {c_type}* RESTRICT {name}"),
            Role::Scratch => format!("GLOBAL {c_type}* {name}"),
            Role::Value => format!("{c_type} {name}"),
            Role::Constant { .. } => format!("CONSTANT {c_type}* {name}"),
        }
    }

    /// As the entry point declares it, with a comma after it.
    pub(super) fn outer(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Array(Access::Read) => format!("INPUT({c_type}, arg_{name}),"),
            Role::Array(Access::Write) => format!("OUTPUT({c_type}, arg_{name}),"),
            Role::Scratch => format!("GLOBAL {c_type}* arg_{name},"),
            Role::Value => format!("{c_type} arg_{name},"),
            Role::Constant { .. } => format!("CONSTANT_PARAMETER({c_type}, arg_{name})"),
        }
    }

    /// As the entry point hands it to a function that declares it alike, with a comma after it.
    pub(super) fn forwarded(&self) -> String {
        let name = &self.name;
        match self.role {
            Role::Array(_) => format!("FORWARD_ARRAY(arg_{name})"),
            Role::Scratch | Role::Value => format!("arg_{name},"),
            Role::Constant { .. } => format!("FORWARD_CONSTANT(arg_{name})"),
        }
    }

    /// As the function of one position is given it.
    pub(super) fn passed(&self) -> String {
        let Self { role, c_type, name } = self;
        match role {
            Role::Array(Access::Read) => format!("LOCATE(const {c_type}, arg_{name})"),
            Role::Array(Access::Write) => format!("LOCATE({c_type}, arg_{name})"),
            Role::Scratch | Role::Value | Role::Constant { .. } => format!("arg_{name}"),
        }
    }
}
