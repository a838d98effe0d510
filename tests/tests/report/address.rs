//! The address and the page agree on the word and the view.

use serde_json::json;

use crate::browser::{visit, visit_link};
use crate::export;
use crate::page::report;

fn page_with_inputs(inputs: &[&str]) -> String {
    let transition = |input| json!({ "input": input, "output": "ok", "to": 0 });
    let model = json!({ "format": "surmise-model", "version": 1, "kind": "mealy", "inputs": inputs, "initial": 0,
        "states": [{ "transitions": Vec::from_iter(inputs.iter().map(transition)) }] });
    export(&model, "html")
}

#[test]
#[ignore = "needs chromium"]
fn links_keep_inputs_with_a_plus_or_a_comma_whole() {
    let page = page_with_inputs(&["SYN", "ACK", "SYN+ACK", "ACK+PSH(V,1)", "GET k"]);
    let steps = r##"
        const seen = [texts("#trace .input")];
        for (const word of ["SYN%2BACK", "ACK+PSH(V,1)+SYN", "GET%20k,ACK", "ACK(V,2)"]) {
          await navigate(() => (location.hash = `word=${word}`));
          seen.push(texts("#trace .input"));
        }
        return [...seen, texts(".failing")];"##;
    let expected = json!([
        ["SYN", "ACK"],
        ["SYN+ACK"],
        ["ACK+PSH(V,1)", "SYN"],
        ["GET k", "ACK"],
        ["ACK(V,2)"],
        ["ACK(V,2)"],
    ]);
    assert_eq!(visit_link(&page, "#word=SYN+ACK", steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn the_address_follows_the_page_and_back_undoes_a_click() {
    let page = page_with_inputs(&["A+B", "C,D"]);
    let steps = r##"
        const shown = () => [location.hash, all("#word")[0].value, onScreen("#tree")];
        const seen = [shown()];
        type("#word", "A+B"), seen.push(shown());
        choose(".choice", "C,D"), seen.push(shown());
        click("#view-diagram"), seen.push(shown());
        await navigate(() => history.go(-2));
        return [...seen, shown()];"##;
    let expected = json!([
        ["#view=walk", "", true],
        ["#word=A%2BB&view=walk", "A+B", true],
        ["#word=A%2BB+C%2CD&view=walk", "A+B C,D", true],
        ["#word=A%2BB+C%2CD&view=diagram", "A+B C,D", false],
        ["#word=A%2BB&view=walk", "A+B", true],
    ]);
    assert_eq!(visit_link(&page, "#view=walk", steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_linked_line_break_is_traced() {
    let (page, _) = report(json!({ "kind": "regex", "pattern": "a\\+\\n" }), json!({}));
    let steps = r##"return [texts("#trace .input"), texts("#trace b")];"##;
    assert_eq!(visit_link(&page, "#word=a%2B%0A", steps), json!([["a", "+", "\\n"], ["accepted"]]));
}

#[test]
#[ignore = "needs chromium"]
fn a_page_in_a_notebooks_frame_works_without_an_address() {
    let page = page_with_inputs(&["A", "B"]);
    let steps = r##"
        const frame = Object.assign(document.createElement("iframe"), { srcdoc: PAGE });
        await new Promise((done) => document.body.append(Object.assign(frame, { onload: done })));
        frame.contentWindow.onerror = (message) => faults.push(message);
        const word = frame.contentDocument.getElementById("word");
        Object.assign(word, { value: "A" }).dispatchEvent(new Event("input"));
        for (const button of ["#view-walk", ".choice"]) frame.contentDocument.querySelector(button).click();
        return word.value;"##;
    let quoted = json!(page).to_string().replace('<', "\\u003c");
    assert_eq!(visit(&page, &steps.replace("PAGE", &quoted)), "A A");
}
