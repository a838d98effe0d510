use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::mat::two_signal_mat;
use super::{CLEAN, TS, check, flags, refused, saved, shown};

pub(super) fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// A workbook of sheets, each a row a line. Cells have `,` between them, and a date starts with `@`.
pub(super) fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    zipped(&workbook_parts(sheets))
}

pub(super) fn zipped(parts: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The name and the XML of each file in a [`workbook`].
pub(super) fn workbook_parts(sheets: &[(&str, &str)]) -> Vec<(String, Vec<u8>)> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |place: String, text: &str| match (text.strip_prefix('@'), text.parse::<f64>()) {
        _ if text.is_empty() => String::new(),
        (Some(days), _) => format!("<c r='{place}' s='1'><v>{days}</v></c>"),
        (None, Ok(_)) => format!("<c r='{place}'><v>{text}</v></c>"),
        (None, Err(_)) => format!("<c r='{place}' t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let row = |(row, line): (u32, &str)| {
        let cells =
            ('A'..).zip(line.split(',')).map(|(column, text)| cell(format!("{column}{row}"), text));
        format!("<row r='{row}'>{}</row>", String::from_iter(cells))
    };
    let mut parts = Vec::new();
    let mut add = |name: &str, xml: String| parts.push((name.into(), xml.into()));
    let (mut listed, mut links) = (String::new(), String::new());
    for (id, (name, text)) in (1..).zip(sheets) {
        let rows = String::from_iter((1..).zip(text.lines()).map(row));
        add(
            &format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
        listed += &format!("<sheet name='{name}' sheetId='{id}' r:id='r{id}'/>");
        links += &format!(
            "<Relationship Id='r{id}' Type='{OFFICE}/worksheet' Target='worksheets/{id}.xml'/>"
        );
    }
    add(
        "_rels/.rels",
        format!(
            "<Relationships><Relationship Id='r' Type='{OFFICE}/officeDocument' Target='xl/workbook.xml'/></Relationships>"
        ),
    );
    add(
        "xl/workbook.xml",
        format!("<workbook xmlns:r='{OFFICE}'><sheets>{listed}</sheets></workbook>"),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>".into(),
    );
    parts
}

#[test]
fn gzip_holds_any_format() {
    for (name, content) in
        [("a.csv", CLEAN.into()), ("a.ts", TS.into()), ("a.mat", two_signal_mat())]
    {
        let (start, end) = content.split_at(20);
        let plain = shown(&saved(name, &content, &flags("")).unwrap());
        check(&format!("{name}.GZ"), [gzip(start), gzip(end)].concat(), "", &plain, &[]);
    }
    let packed = gzip(CLEAN);
    refused("a.csv.gz", &packed[..packed.len() - 4], "", "damaged");
    refused("a.csv.gz", CLEAN, "", "not gzip");
    refused("a.csv.gz:2", gzip(b"x\n\xff\n"), "", "not UTF-8");
    refused("a.json.gz", packed, "", "`.json` files cannot be read");
}

#[test]
fn a_sheet_is_a_table_whose_lines_are_its_rows() {
    let sheet =
        "Pump 7\n\n,time,x,y\n,@45361.999988425923,1.5,2\n\n,@45362,2\n,@45362.000005787037,3,4";
    check("a.xlsx", workbook(&[("Log", sheet)]), "", "0,1,1.5 x=1.5,2,3 y=2,NaN,4", &[]);
    let pair = "date,time,x\n@45361,@0.5,1\n@45362,@0,2";
    check("a.xlsx", workbook(&[("Log", pair)]), "", "0,43200 x=1,2", &[]);
    check(
        "a.xlsx",
        workbook(&[("Log", "x,y\n1,2\n\n3,4")]),
        "",
        "x=1,NaN,3 y=2,NaN,4",
        &["no time", "nor"],
    );
    refused("a.xlsx:7", workbook(&[("Log", &sheet.replace(",3,", ",oops,"))]), "", "`oops`");
    refused("a.xlsx", CLEAN, "", "not an Excel workbook");
    refused("a.xlsx", workbook(&[("Log", "")]), "", "empty");
}

#[test]
fn the_sheet_that_was_read_is_named_if_there_are_several() {
    let file = workbook(&[("Cover", "Pump,7"), ("Log", "time,x\n0,1"), ("Spare", "")]);
    check("a.xlsx", file, "", "0 x=1", &["of 2 sheets, only `Log` was read"]);
}

#[test]
fn a_sheet_may_be_a_log() {
    let sheets = [("Notes", "7"), ("Log", "Monday\n\ntrace,input,output\na,open,ok\na,read")];
    let log =
        super::in_file("a.xlsx", workbook(&sheets), |it| crate::log::read(it, &<_>::default()))
            .unwrap();
    let steps = log.sessions[0]
        .events
        .iter()
        .map(|it| (it.line, log.value(it.output.unwrap()).to_string()));
    assert_eq!(Vec::from_iter(steps), [(4, r#""ok""#.into()), (5, r#""""#.into())]);
}
