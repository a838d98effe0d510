use std::io::Write;

use super::{check, flags, refused, saved, shown};

fn element(kind: u32, body: &[u8]) -> Vec<u8> {
    let padding = vec![0; body.len().next_multiple_of(8) - body.len()];
    [&kind.to_le_bytes()[..], &(body.len() as u32).to_le_bytes(), body, &padding].concat()
}

fn integers(values: &[i32]) -> Vec<u8> {
    element(5, &Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())))
}

fn array(class: u8, name: &str, shape: &[i32], parts: &[Vec<u8>]) -> Vec<u8> {
    let shape = if shape.is_empty() { Vec::new() } else { integers(shape) };
    let start = [element(6, &[class, 0, 0, 0, 0, 0, 0, 0]), shape, element(1, name.as_bytes())];
    element(14, &[start.concat(), parts.concat()].concat())
}

fn doubles(name: &str, shape: &[i32], values: &[f64]) -> Vec<u8> {
    let bytes = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    array(6, name, shape, &[element(9, &bytes)])
}

fn string_object(name: &str) -> Vec<u8> {
    array(
        17,
        name,
        &[],
        &[element(1, b"MCOS"), element(1, b"string"), doubles("", &[1, 1], &[0.0])],
    )
}

fn mat(variables: &[Vec<u8>]) -> Vec<u8> {
    let text = format!("{:<116}", "MATLAB 5.0 MAT-file");
    [text.as_bytes(), &[0; 8], b"\0\x01IM", &variables.concat()].concat()
}

fn two_traces(name: &str) -> Vec<u8> {
    doubles(name, &[2, 2, 2], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])
}

const TWO_TRACES: &str = "x0=1,5 x1=3,7 | x0=2,6 x1=4,8";

pub(super) fn two_signal_mat() -> Vec<u8> {
    mat(&[
        two_traces("data"),
        doubles("t", &[1, 2], &[1.0, 1.5]),
        doubles("labels", &[1, 2], &[-1.0, 1.0]),
    ])
}

#[test]
fn an_array_is_read_in_column_order() {
    check("a.mat", two_signal_mat(), "", "-1 0,0.5 x0=1,5 x1=3,7 | 1 0,0.5 x0=2,6 x1=4,8", &[]);
    assert_eq!(
        saved("a.mat", two_signal_mat(), &flags("")).unwrap().traces[1].origin.number(),
        1.0
    );
}

#[test]
fn a_file_that_ends_inside_a_variable_is_refused() {
    let whole = mat(&[two_traces("data"), doubles("t", &[1, 2], &[1.0, 1.5])]);
    for length in mat(&[two_traces("data")]).len() + 1..whole.len() {
        refused("a.mat", &whole[..length], "", "cut short");
    }
}

#[test]
fn labels_may_be_cells_or_rows_of_characters() {
    let text = |text: &str| {
        array(4, "", &[1, text.chars().count() as i32], &[element(16, text.as_bytes())])
    };
    let cells = array(1, "labels", &[1, 2], &[text("né"), doubles("", &[1, 1], &[2.0])]);
    let rows = array(4, "labels", &[2, 2], &[element(4, b"n\x002\0\xe9\0 \0")]);
    for labels in [cells, rows] {
        check(
            "a.mat",
            mat(&[two_traces("data"), labels]),
            "",
            "né x0=1,5 x1=3,7 | 2 x0=2,6 x1=4,8",
            &[],
        );
    }
}

#[test]
fn integers_and_compression_are_read_and_objects_stand_aside() {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&array(12, "data", &[1, 2], &[integers(&[-70_000, 7])])).unwrap();
    let packed = packer.finish().unwrap();
    let packed = element(15, &packed)[..8 + packed.len()].to_vec();
    check("a.mat", mat(&[packed, string_object("note")]), "", "x0=-70000,7", &[]);

    let file = mat(&[two_traces("data"), string_object("labels")]);
    refused("a.mat", &file, "", "cellstr(labels)");
    let mut flags = flags("");
    flags.purpose.ignores_labels = true;
    assert_eq!(shown(&saved("a.mat", file, &flags).unwrap()), TWO_TRACES);
}

#[test]
fn other_names_are_read_and_said() {
    let (time, y) = (doubles("time", &[2, 1], &[0.0, 2.0]), doubles("y", &[2, 1], &[0.0, 1.0]));
    let expected = "0 0,2 x0=1,5 x1=3,7 | 1 0,2 x0=2,6 x1=4,8";
    check(
        "a.mat",
        mat(&[two_traces("X"), time.clone(), y.clone()]),
        "",
        expected,
        &["`X`", "`time`", "`y`"],
    );
    check("a.mat", mat(&[time.clone(), y]), "", "0,2 y=0,1", &["`time`", "signals of one trace"]);
    let log = doubles("log", &[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    check(
        "a.mat",
        mat(&[time, log]),
        "",
        "0,2 x0=1,2 x1=3,4 x2=5,6",
        &["`log`", "`time`", "a row for each sample"],
    );
    let fields = [integers(&[8]), element(1, b"data\0\0\0\0"), two_traces("")];
    check("a.mat", mat(&[array(2, "run", &[1, 1], &fields)]), "", TWO_TRACES, &[]);

    let both = mat(&[two_traces("train"), two_traces("test")]);
    refused("a.mat", &both, "", "either `train` or `test`");
    check("a.mat", both, "--ignore;test", TWO_TRACES, &["`train`"]);
}
