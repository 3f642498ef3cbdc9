//! Seeded property tests of the table reader.

use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Kind, Table};
use crate::progress::Silent;

/// One way of saving a table.
#[derive(Debug, Clone)]
struct Dialect {
    separator: &'static str,
    line_end: &'static str,
    decimals: usize,
    has: Extras,
}

#[derive(Debug, Clone)]
struct Extras {
    decimal_comma: bool,
    quotes: bool,
    title: bool,
    header: bool,
    names: bool,
    empty_rows: bool,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let separators = select(&[",", ";", "\t", ", ", "|"]);
    (separators, select(&["\n", "\r\n", "\r"]), 1..6_usize, any::<[bool; 6]>()).prop_map(
        |(separator, line_end, decimals, flags)| {
            let [decimal_comma, quotes, title, header, names, empty_rows] = flags;
            let decimal_comma = decimal_comma && !separator.starts_with(',');
            let has = Extras { decimal_comma, quotes, title, header, names, empty_rows };
            Dialect { separator, line_end, decimals, has }
        },
    )
}

impl Dialect {
    fn value(&self, digits: i32) -> f64 {
        f64::from(digits) / 10_f64.powi(self.decimals as i32)
    }

    fn write(&self, rows: &[Vec<i32>]) -> String {
        let has = &self.has;
        let line = |name: String, cells: Vec<String>| {
            let cells = has.names.then_some(name).into_iter().chain(cells);
            let quote = |cell| if has.quotes { format!("\"{cell}\"") } else { cell };
            cells.map(quote).collect::<Vec<_>>().join(self.separator)
        };
        let number = |&digits: &i32| {
            let text = format!("{:.*}", self.decimals, self.value(digits));
            if has.decimal_comma { text.replace('.', ",") } else { text }
        };
        let headings = (0..rows[0].len()).map(|column| format!("mass {column}")).collect();
        let mut lines = Vec::from_iter(has.title.then(|| "Trial 7 of 2024".to_owned()));
        lines.extend(has.header.then(|| line("site".into(), headings)));
        for (index, row) in rows.iter().enumerate() {
            lines.push(line(format!("plot {index}"), row.iter().map(number).collect()));
            lines.extend((has.empty_rows && index % 2 == 0).then(|| self.separator.repeat(index)));
        }
        lines.join(self.line_end)
    }
}

fn parse(text: &str) -> Option<Table> {
    Table::parse(Path::new("t.csv"), text, &Silent).ok()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(3000)
    })]

    #[test]
    fn a_table_reads_back_from_any_dialect(
        dialect in dialects(),
        rows in (2..7_usize).prop_flat_map(|width| vec(vec(-200_000..200_000, width), 3..12)),
    ) {
        let text = dialect.write(&rows);
        let table = parse(&text).unwrap();
        let numeric = table.columns.iter().filter(|column| column.kind == Kind::Numbers);
        let found: Vec<Vec<f64>> = numeric.map(|column| column.values.clone()).collect();
        let column = |at: usize| rows.iter().map(|row| dialect.value(row[at])).collect();
        let expected: Vec<Vec<f64>> = (0..rows[0].len()).map(column).collect();
        prop_assert_eq!(found, expected, "{:?}", text);
        prop_assert_eq!(table.has_header, dialect.has.header, "{:?}", text);
    }

    #[test]
    fn any_text_gives_full_columns_or_an_error(text in "[0-9,,;\t\n\n\r\" .aé#%e−-]{0,60}") {
        if let Some(table) = parse(&text) {
            prop_assert!(table.row_count() > 0);
            prop_assert!(table.columns.iter().all(|it| it.values.len() == table.row_count()));
        }
    }
}
