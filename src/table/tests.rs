use std::path::Path;

use npyz::WriterBuilder;

use super::error::{Problem, TableError};
use super::number::{Cell, Mark};
use super::*;
use crate::progress::Silent;
use crate::staged::{Replace, StagedFile};

fn parse(text: &str) -> Result<Table, TableError> {
    Table::parse(Path::new("t.csv"), text, &Silent)
}

fn numbers(table: &Table) -> Vec<(&str, &[f64])> {
    let columns = table.columns.iter().filter(|column| column.kind == Kind::Numbers);
    columns.map(|column| (column.name.as_str(), &column.values[..])).collect()
}

fn matrix_from(name: &str, bytes: &[u8]) -> Result<DenseMatrix, TableError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_matrix(&folder.path().join(name))
}

fn npy<T: npyz::AutoSerialize + Copy>(shape: &[u64], values: &[T]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(shape);
    let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
    writer.extend(values.iter().copied()).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
fn every_dialect_gives_the_same_table() {
    let dialects = [
        "a,b\n1.5,-2\n1234.5,4\n0.25,7\n",
        "a;b\r\n1,5;-2\r\n1.234,5;4\r\n0,25;7",
        "a\tb\r1.5\t−2\r1 234.5\t4\r25%\t7\r",
        "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"1234,5\",\"4\"\n\"0,25\",\"7\"\n",
        "Results, 2024, first run\n\na, \"b\"\n1.5, -2\n\n,\n1234.5, 4\n.25, 7\nSource: us\n",
        "sep=;\nTitle;;\na;b;\nmg;cm;\n1.5;-2;\n1234.5;4;\na;b;\n0.25;7;\nTotal;9;\n",
        "a,b\n1.5,(2),\n\"$1,234.50\",4,\n2.5e-1,+7,\n",
        "\"\",\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",1234.5,4\n\"3\",0.25,7\n",
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 1234.5 4\n\"3\" 0.25 7\n",
        "Date,a,b\n45296,1.5,-2\n45303,1234.5,4\n45310,0.25,7\n",
        "# a b\n   1.5  -2\n1234.5   4\n  0.25   7\n",
        "sample_id,a,note,b\n17,1.5,\"x;y,\nz\",-2\n3,1234.5,,4\n9,0.25,ok,7\n",
    ];
    for text in dialects {
        let expected = [("a", &[1.5, 1234.5, 0.25][..]), ("b", &[-2.0, 4.0, 7.0])];
        assert_eq!(numbers(&parse(text).unwrap()), expected, "{text:?}");
        let matrix = matrix_from("m.csv", text.as_bytes()).unwrap();
        assert_eq!(matrix.values, Values::F64([expected[0].1, expected[1].1].concat()), "{text:?}");
    }
}

#[test]
fn a_column_that_counts_the_rows_is_part_of_a_matrix_with_no_header() {
    let rows: String = (1..=9).map(|row| format!("{row},{}\n", row * row)).collect();
    assert_eq!(matrix_from("m.csv", rows.as_bytes()).unwrap().columns, 2);
    let headed = matrix_from("m.csv", format!("plot,area\n{rows}").as_bytes()).unwrap();
    assert_eq!(headed.notes, ["Left out 1 column: \"plot\" (identifiers)."]);
}

#[test]
fn a_table_needs_no_header() {
    let table = parse("My data\n5,1,ok\n2,8,ok\n3,3,bad\n").unwrap();
    assert_eq!(numbers(&table), [("V1", &[5.0, 2.0, 3.0][..]), ("V2", &[1.0, 8.0, 3.0])]);
    assert!(table.notes[0].contains("line 1 (\"My data\")"));
}

#[test]
fn years_and_wavelengths_are_column_names() {
    for text in ["land,2019,2020,2021\nA,5,1,9\nB,2,8,3\n", ",0,1,2\n0,.5,1,9\n1,2.1,8,3\n"] {
        let table = parse(text).unwrap();
        assert_eq!((table.row_count(), numbers(&table).len()), (2, 3), "{text:?}");
    }
    assert_eq!(parse("1,2,3\n4,5,6\n7,8,10\n").unwrap().row_count(), 3);
}

#[test]
fn an_ambiguous_number_follows_the_rest_of_the_file_and_is_reported() {
    let table = parse("a;b\n1.234;0,5\n2.500;1,125\n").unwrap();
    assert_eq!(numbers(&table), [("a", &[1234.0, 2500.0][..]), ("b", &[0.5, 1.125])]);
    assert_eq!(table.notes, ["Read \"1.234\" in \"a\" (line 2) as 1234."]);
}

#[test]
fn dates_and_codes_are_not_numbers() {
    for text in ["1.2.2024", "2024-01-02", "12:30", "1,2,3", "12 34", "e5", "5 kg", "5,", "$"] {
        assert_eq!(Cell::parse(text), Cell::Text, "{text}");
    }
    assert!(["NA", "#N/A", "-inf", "1e999"].iter().all(|it| Cell::parse(it) == Cell::Missing));
    assert_eq!(Cell::parse("2.5-").value(Mark::Point), -2.5);
    assert_eq!(Cell::parse("1,5E-3").value(Mark::Point), 0.0015);
}

#[test]
fn broken_text_is_refused_by_line() {
    let message = |text: &str| matrix_from("m.csv", text.as_bytes()).unwrap_err().to_string();
    assert!(message("1,2\r\n\r\n3,4\r\n5,6,7\r\n8,9").contains("line 4 has 3 cells where 2"));
    assert!(message("1,2,9\n3,4,1\n5,6\n").contains("line 3 has 2 cells where 3"));
    assert!(message("1,2\n3,-inf\n5,6\n").contains("line 2, column 2 holds \"-inf\""));
    assert!(message("1,2\n3,<1\n5,6\n").contains("line 2, column 2 holds \"<1\""));
    assert!(message("1,2\n3,4\n\"5,6\n7,8\n").contains("quote on line 3"));
    assert!(message("\n \n").contains("m.csv: is empty"));
    assert!(message("a,b\nc,d\n").contains("no rows of numbers"));
    assert!(message("a,b\n").contains("only a header"));
    assert!(message("PK\u{3}\u{4}\0\0").contains("not plain text"));
}

#[test]
fn gaps_are_missing_entries_even_where_they_are_most_of_a_matrix() {
    let value = |row: usize, column: usize| {
        let hash = crc32fast::hash(&(100 * row + column).to_le_bytes());
        (hash.is_multiple_of(5) || column == row % 12).then(|| f64::from(hash % 1000) / 8.0)
    };
    for header in ["", "0,1,2,3,4,5,6,7,8,9,10,11\n", "a,b,c,d,e,f,g,h,i,j,k,l\n"] {
        for gap in ["", "NA", "nan"] {
            let cell = |row, column| value(row, column).map_or(gap.into(), |it| it.to_string());
            let line = |row| Vec::from_iter((0..12).map(|it| cell(row, it))).join(",") + "\n";
            let text = header.to_owned() + &String::from_iter((0..30).map(line));
            let matrix = matrix_from("m.csv", text.as_bytes()).unwrap();
            assert_eq!((matrix.rows, matrix.columns), (30, 12), "{text}");
            let found = |index| Some(matrix.entry(index)).filter(|it| !it.is_nan());
            assert!((0..360).all(|index| found(index) == value(index % 30, index / 30)), "{text}");
        }
    }
}

#[test]
fn a_wholly_empty_row_or_column_of_a_matrix_is_reported() {
    let matrix = matrix_from("m.csv", b"nan,,nan\n1,,2\n,,\n5,,3\n,,\n").unwrap();
    assert_eq!((matrix.rows, matrix.columns, matrix.missing()), (3, 2, 2));
    assert_eq!(matrix.notes, ["Left out as wholly empty: line 3, column 2."]);
}

#[test]
fn utf16_with_a_byte_order_mark_is_read() {
    let text = "\u{feff}x\ty\r\n1\t2\r\n3\t5\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(matrix_from("m.txt", &bytes).unwrap().values, Values::F64(vec![1.0, 3.0, 2.0, 5.0]));
}

#[test]
fn letters_in_another_encoding_are_reported_and_cost_no_number() {
    let matrix = matrix_from("m.csv", b"Gr\xf6\xdfe;b\n1;2\n3;5\n").unwrap();
    assert_eq!(matrix.values, Values::F64(vec![1.0, 3.0, 2.0, 5.0]));
    assert!(matrix.notes[0].contains("not UTF-8"), "{:?}", matrix.notes);
}

#[test]
fn a_unit_in_every_cell_is_named_as_the_reason_for_text() {
    let table = parse("a,b,mass,plot\n1,9,5 kg,1a\n4,2,NA,1b\n3,7,2.5kg,2a\n").unwrap();
    let note = "\"mass\" is text, as its numbers end in \"kg\": move the unit to the header.";
    assert_eq!(table.notes, [note]);
}

#[test]
fn npy_in_c_order_is_transposed_and_integers_are_widened() {
    let matrix = matrix_from("m.NPY", &npy(&[2, 3], &[1_i16, 2, 3, 4, 5, -6])).unwrap();
    assert_eq!((matrix.rows, matrix.columns), (2, 3));
    assert_eq!(matrix.values, Values::F32(vec![1.0, 4.0, 2.0, 5.0, 3.0, -6.0]));
}

#[test]
fn only_an_array_of_two_dimensions_is_a_matrix() {
    let folder = tempfile::tempdir().unwrap();
    let (plain, zipped) = (folder.path().join("a.npy"), folder.path().join("a.npz"));
    for (shape, is_matrix) in [(&[2, 3][..], true), (&[1, 2, 3], false)] {
        let bytes = npy(shape, &[1_u8, 2, 3, 4, 5, 6]);
        std::fs::write(&plain, &bytes).unwrap();
        let mut archive = zip::ZipWriter::new(std::fs::File::create(&zipped).unwrap());
        archive.start_file("y.npy", zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, &bytes).unwrap();
        archive.finish().unwrap();
        for path in [&plain, &zipped] {
            assert_eq!([is_matrix_array(path), read_matrix(path).is_ok()], [is_matrix; 2]);
        }
    }
}

#[test]
fn nan_in_an_array_is_a_missing_entry() {
    let matrix = matrix_from("m.npy", &npy(&[2, 2], &[1.0, f32::NAN, 3.0, 4.0])).unwrap();
    assert_eq!((matrix.missing(), matrix.entry(2).is_nan()), (1, true));
}

#[test]
fn broken_npy_is_refused() {
    let problem = |bytes: &[u8]| matrix_from("m.npy", bytes).unwrap_err().problem;
    let not_finite = problem(&npy(&[2, 2], &[1.0, f64::INFINITY, 3.0, 4.0]));
    assert!(not_finite.to_string().starts_with("row 1, column 2 holds inf"));
    assert!(matches!(problem(&npy(&[2], &[1.0, 2.0])), Problem::NotAMatrix(_)));
    assert!(matches!(problem(b"1,2\n3,4\n"), Problem::NotNpy(_)));

    let mut huge = Vec::new();
    let dtype = <f64 as npyz::AutoSerialize>::default_dtype();
    let options = npyz::WriteOptions::new_header_only().dtype(dtype).shape(&[1 << 31, 1 << 31]);
    options.writer(&mut huge).write_header_only().unwrap();
    assert!(matches!(problem(&huge), Problem::WrongLength { .. }));
}

#[test]
fn written_matrices_read_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let values = [0.1, -1e-300, 1.234, 4e200, 5.0, 1.0 / 3.0];
    for name in ["m.npy", "m.csv", "m.tsv"] {
        let path = folder.path().join(name);
        let mut file = StagedFile::create(&path, &Replace::ANYTHING).unwrap();
        write_matrix(&mut file, MatrixFormat::of(&path).unwrap(), 3, 2, &values).unwrap();
        file.commit().unwrap();
        let matrix = read_matrix(&path).unwrap();
        assert_eq!((matrix.rows, matrix.values), (3, Values::F64(values.into())), "{name}");
    }
}

#[test]
fn a_streamed_array_is_written_only_if_it_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.npy");
    for announced in [2, 1000] {
        let file = StagedFile::create(&path, &Replace::ANYTHING).unwrap();
        let mut writer = NpyWriter::new(file, &[announced, 2]).unwrap();
        writer.append(&[1.0, 2.0]).unwrap();
        writer.append(&[3.0, 4.0]).unwrap();
        assert_eq!(writer.finish().and_then(StagedFile::commit).is_ok(), announced == 2);
        assert_eq!(read_matrix(&path).unwrap().values, Values::F32(vec![1.0, 3.0, 2.0, 4.0]));
    }
}

#[test]
fn formulas_become_text() {
    assert_eq!(as_text("=SUM(A1)"), "'=SUM(A1)");
    assert_eq!(as_text(" @cmd"), "' @cmd");
    assert_eq!(as_text("-1+2"), "'-1+2");
    assert_eq!(as_text("-1.5"), "-1.5");
    assert_eq!(as_text("left lane"), "left lane");
}
