//! The manual says what the program does.

use std::path::PathBuf;
use std::process::Command;

use surmise_tests::{Outcome, Sandbox, program, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(fence).skip(1).map(|block| block.split("```").next().unwrap())
}

/// Runs a page's `sh` blocks in an empty folder, and looks for its `text` blocks in their output.
fn follow(name: &str) -> String {
    follow_with(name, [])
}

/// The page may also use the programs in these folders.
fn follow_with(name: &str, folders: impl IntoIterator<Item = PathBuf>) -> String {
    let (page, sandbox) = (page(name), Sandbox::new());
    sandbox.write("bin/.keep", "");
    std::os::unix::fs::symlink(program("surmise"), sandbox.path("bin/surmise")).unwrap();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-ec", &blocks(&page, "```sh\n").collect::<String>()]);
    let path = std::env::join_paths([sandbox.path("bin")].into_iter().chain(folders)).unwrap();
    shell.current_dir(sandbox.path("")).env("PATH", path);
    let printed = Outcome::from(shell.output().unwrap()).exits(0).stdout;
    for shown in blocks(&page, "```text\n").flat_map(str::lines) {
        assert!(printed.contains(shown), "{shown:?} is not in:\n{printed}");
    }
    printed
}

#[test]
fn the_readme_works_word_for_word() {
    assert!(follow("README.md").contains("\ntrue\n"));
    let (readme, pipeline) = (page("README.md"), repository().join("examples/quickstart.toml"));
    let printed = Sandbox::new().surmise(&["run", pipeline.to_str().unwrap()]).exits(0).stdout;
    for line in printed.lines() {
        let untimed = line.split_inclusive("equivalence queries").next().unwrap();
        assert!(readme.contains(untimed), "the README lacks {untimed:?}");
    }
}

#[test]
fn the_page_on_recordings_works_word_for_word() {
    assert!(follow("docs/how-to/explain-recordings.md").contains(r#""new2","holds":false"#));
}

#[test]
fn the_page_on_healthy_data_works_word_for_word() {
    assert!(follow("docs/how-to/watch-a-machine.md").contains(r#""label":"anomaly""#));
}

#[test]
fn the_page_on_logs_works_word_for_word() {
    assert!(follow("docs/how-to/get-a-model-from-logs.md").contains("\nequivalent\n"));
}

#[test]
fn the_page_on_monitoring_works_word_for_word() {
    assert!(follow("docs/monitoring.md").contains(r#""because":"#));
}

#[test]
#[ignore = "needs Python"]
fn the_pages_on_logins_and_web_apis_work_word_for_word() {
    let path = std::env::var_os("PATH").unwrap();
    for name in ["docs/how-to/find-a-login-bypass.md", "docs/how-to/test-a-web-api.md"] {
        assert!(follow_with(name, std::env::split_paths(&path)).contains("violated"));
    }
}

/// As GitHub makes them of headings.
fn anchors(page: &str) -> Vec<String> {
    let prose = String::from_iter(page.split("```").step_by(2));
    let headings = prose.lines().filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || "_- ".contains(*letter);
    let anchor = |line: &str| {
        let heading = line.trim_start_matches('#').trim().to_lowercase();
        String::from_iter(heading.chars().filter(is_kept)).replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn links_lead_to_files_and_headings() {
    let folders =
        ["docs", "docs/how-to"].map(|folder| repository().join(folder).read_dir().unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension() == Some("md".as_ref()));
    for path in pages.chain([repository().join("README.md")]) {
        let text = std::fs::read_to_string(&path).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if file.ends_with(".md") || file.starts_with("../") {
                assert!(target.exists(), "{path:?}: {link}");
            }
            if !anchor.is_empty() && target.extension() == Some("md".as_ref()) {
                let anchors = anchors(&std::fs::read_to_string(target).unwrap());
                assert!(anchors.iter().any(|it| it == anchor), "{path:?}: {link}");
            }
        }
    }
}
