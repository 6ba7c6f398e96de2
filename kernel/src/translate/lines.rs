//! C statements, and how they are printed.

/// A C statement.
pub(super) enum CLine {
    Text(String),
    /// A head such as `while (...)`, and its block.
    Block(String, Vec<CLine>),
    If(String, Vec<CLine>, Vec<CLine>),
    /// Where the function returns if it has gone on after a fault.
    ReturnIfFailed,
}

/// Replaces each `ReturnIfFailed` with `statement`, or drops it.
pub(super) fn resolve_returns(lines: &mut Vec<CLine>, statement: Option<&str>) {
    lines.retain_mut(|line| {
        match (&mut *line, statement) {
            (CLine::Text(_), _) => {}
            (CLine::Block(_, body), _) => resolve_returns(body, statement),
            (CLine::If(_, then, otherwise), _) => {
                resolve_returns(then, statement);
                resolve_returns(otherwise, statement);
            }
            (CLine::ReturnIfFailed, Some(statement)) => *line = CLine::Text(statement.into()),
            (CLine::ReturnIfFailed, None) => return false,
        }
        true
    });
}

pub(super) fn print(lines: &[CLine], depth: usize, out: &mut String) {
    let indent = "    ".repeat(depth);
    for line in lines {
        *out += &indent;
        match line {
            CLine::Text(text) => *out += text,
            CLine::Block(head, body) => print_block(head, body, depth, out),
            CLine::If(test, then, otherwise) => print_if(test, then, otherwise, depth, out),
            CLine::ReturnIfFailed => unreachable!("a function's lines are resolved first"),
        }
        out.push('\n');
    }
}

fn print_block(head: &str, body: &[CLine], depth: usize, out: &mut String) {
    *out += head;
    *out += if head.is_empty() { "{\n" } else { " {\n" };
    print(body, depth + 1, out);
    *out += &"    ".repeat(depth);
    out.push('}');
}

fn print_if(test: &str, then: &[CLine], otherwise: &[CLine], depth: usize, out: &mut String) {
    print_block(&format!("if ({test})"), then, depth, out);
    match otherwise {
        [] => {}
        [CLine::If(test, then, otherwise)] => {
            *out += " else ";
            print_if(test, then, otherwise, depth, out);
        }
        _ => print_block(" else", otherwise, depth, out),
    }
}
