use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::options::LengthFormat;
use super::*;

/// The messages in `stream` when it arrives in reads of these sizes, and whether it was refused.
fn messages(framing: &Framing, mut stream: &[u8], reads: &[usize]) -> (Vec<Vec<u8>>, bool) {
    let (mut inbox, mut found) = (Inbox::default(), Vec::new());
    for &size in reads.iter().cycle() {
        inbox.push(stream.split_off(..size.min(stream.len())).unwrap());
        loop {
            match inbox.take(framing) {
                Ok(Some(message)) => found.push(message),
                Ok(None) => break,
                Err(_) => return (found, true),
            }
        }
        if stream.is_empty() {
            break;
        }
    }
    (found, false)
}

/// A framing, and for each message its bytes on the wire and what rules should see of it.
type Sample = (Framing, Vec<(Vec<u8>, Vec<u8>)>);

fn ended_by(content: Vec<u8>, ending: &[u8]) -> (Vec<u8>, Vec<u8>) {
    ([&content, ending].concat(), content)
}

fn line_sample() -> impl Strategy<Value = Sample> {
    let endings =
        vec![(None, "\n"), (None, "\r\n"), (Some("\0"), "\0"), (Some("]]>]]>"), "]]>]]>")];
    (select(endings), vec("[a-c >]{0,6}", 0..5)).prop_map(|((delimiter, ending), lines)| {
        let framing = Framing::Lines { delimiter: delimiter.map(Vec::from), last_line: None };
        (framing, lines.into_iter().map(|line| ended_by(line.into(), ending.as_bytes())).collect())
    })
}

fn smtp_sample() -> impl Strategy<Value = Sample> {
    vec("(250-[a-c ]{0,4}\r\n){0,3}250( [a-c-]{0,4})?", 0..4).prop_map(|replies| {
        let last_line = Some((Pattern::new(r"^\d{3}( |$)").unwrap(), Encoding::Text));
        let replies = replies.into_iter().map(|reply| ended_by(reply.into(), b"\r\n"));
        (Framing::Lines { delimiter: None, last_line }, replies.collect())
    })
}

fn written(format: LengthFormat, value: u64) -> Vec<u8> {
    use LengthFormat::*;
    let (big, little) = (value.to_be_bytes(), value.to_le_bytes());
    match format {
        U8 => big[7..].into(),
        U16Be => big[6..].into(),
        U24Be => big[5..].into(),
        U32Be => big[4..].into(),
        U64Be => big.into(),
        U16Le => little[..2].into(),
        U24Le => little[..3].into(),
        U32Le => little[..4].into(),
        U64Le => little.into(),
        Varint if value < 128 => vec![value as u8],
        Varint => vec![128 + (value % 128) as u8, (value / 128) as u8],
    }
}

fn length_sample() -> impl Strategy<Value = Sample> {
    use LengthFormat::*;
    let formats = vec![U8, U16Be, U16Le, U24Be, U24Le, U32Be, U32Le, U64Be, U64Le, Varint];
    (select(formats), 0..3_u16, -4..=0, vec(vec(any::<u8>(), 0..200), 0..4)).prop_map(
        |(format, offset, adjust, bodies)| {
            let packet = |body: Vec<u8>| {
                let length = written(format, (body.len() as i32 - adjust) as u64);
                ended_by([vec![0xff; offset.into()], length, body].concat(), b"")
            };
            (
                Framing::Length(Length { offset, format, adjust }),
                bodies.into_iter().map(packet).collect(),
            )
        },
    )
}

fn resp_sample() -> impl Strategy<Value = Sample> {
    let simple = prop_oneof![
        r"[-+][a-c ]{0,4}|:-?[0-9]{1,3}|_|#t|,1\.5|\(12|\$-1|\*-1",
        ("[$!=]", "[a*$\r\n1]{0,12}")
            .prop_map(|(kind, text)| format!("{kind}{}\r\n{text}", text.len())),
        vec("[a.;\r\n]{1,5}", 0..3).prop_map(|chunks| {
            let chunks = chunks.iter().map(|chunk| format!(";{}\r\n{chunk}\r\n", chunk.len()));
            format!("$?\r\n{};0", String::from_iter(chunks))
        }),
    ];
    let value = simple.prop_recursive(3, 20, 5, |value| {
        ("[*~>%|?]", vec(value, 0..5)).prop_map(|(kind, mut values)| {
            let header = match (kind.as_str(), values.len()) {
                ("?", count) => {
                    values.push(".".into());
                    ["%?", "*?", "~?", "*?", "*?"][count].into()
                }
                ("%" | "|", count) if count % 2 == 0 => format!("%{}", count / 2),
                ("%" | "|", count) => format!("|{}", count / 2),
                (_, count) => format!("{kind}{count}"),
            };
            values.insert(0, header);
            values.join("\r\n")
        })
    });
    vec(value, 0..4).prop_map(|values| {
        (Framing::Resp, values.into_iter().map(|value| ended_by(value.into(), b"\r\n")).collect())
    })
}

fn sample() -> impl Strategy<Value = Sample> {
    prop_oneof![line_sample(), smtp_sample(), length_sample(), resp_sample()]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn finds_the_messages_that_were_written((framing, sent) in sample(), reads in vec(1..20_usize, 1..5)) {
        let (wire, contents): (Vec<_>, Vec<_>) = sent.into_iter().unzip();
        prop_assert_eq!(messages(&framing, &wire.concat(), &reads), (contents, false));
    }

    #[test]
    fn cuts_a_damaged_stream_alike_however_it_arrives(
        (framing, sent) in sample(),
        damage in vec((any::<Index>(), 0..3_usize, vec(select(&b"\r\n*$%?;.-19\0\x80\xff"[..]), 0..24)), 1..4),
        reads in vec(1..20_usize, 1..5),
    ) {
        let mut stream: Vec<u8> = sent.into_iter().flat_map(|(wire, _)| wire).collect();
        for (place, removed, inserted) in damage {
            let place = place.index(stream.len() + 1);
            stream.splice(place..(place + removed).min(stream.len()), inserted);
        }
        prop_assert_eq!(messages(&framing, &stream, &reads), messages(&framing, &stream, &[usize::MAX]));
    }
}

#[test]
fn a_million_nested_arrays_are_one_message() {
    let stream = "*1\r\n".repeat(1_000_000) + ":1\r\n";
    assert_eq!(messages(&Framing::Resp, stream.as_bytes(), &[7]).0.len(), 1);
}

#[test]
fn huge_sizes_wait_for_more_without_overflow() {
    for kind in ["$", "*", "%", "|"] {
        let stream = format!("*2\r\n{kind}{}\r\n:1\r\n", usize::MAX);
        assert_eq!(messages(&Framing::Resp, stream.as_bytes(), &[3]), (vec![], false));
    }
    let framing =
        Framing::Length(Length { offset: 1, format: LengthFormat::U64Be, adjust: i32::MAX });
    assert_eq!(messages(&framing, &[0xff; 20], &[3]), (vec![], false));
}

#[test]
fn refuses_what_cannot_be_a_message() {
    for stream in [
        "HTTP/1.1 400",
        "$x\r\n",
        "$1\r\nab\r\n",
        "*-2\r\n",
        ".\r\n",
        ";1\r\n",
        "$?\r\n+a\r\n",
        "*?\r\n*1\r\n.\r\n",
    ] {
        assert!(messages(&Framing::Resp, stream.as_bytes(), &[1]).1, "{stream}");
    }
    let length = |format, adjust| Framing::Length(Length { offset: 0, format, adjust });
    assert!(messages(&length(LengthFormat::Varint, 0), &[0x80; 9], &[1]).1);
    assert!(messages(&length(LengthFormat::U8, -1), &[0], &[1]).1);
}
