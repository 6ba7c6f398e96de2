//! Markdown tables, printed a row at a time.

/// A table on standard output. The first column is text, and the others are figures.
pub struct Table {
    columns: usize,
}

impl Table {
    /// Prints the title and the column names.
    pub fn new(title: &str, columns: &[&str]) -> Self {
        println!("\n## {title}\n");
        println!("| {} |", columns.join(" | "));
        println!("|---|{}", "--:|".repeat(columns.len() - 1));
        Self { columns: columns.len() }
    }

    /// Prints one row.
    pub fn row(&self, cells: &[String]) {
        assert_eq!(cells.len(), self.columns, "a row needs a cell for each column");
        println!("| {} |", cells.join(" | "));
    }
}
