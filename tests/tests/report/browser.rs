//! Opens a page in headless Chromium, and acts on it with a script added at its end.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::Sandbox;

/// The page's policy blocks every request, so an attempt at one shows as a violation.
const WATCH: &str = r#"<head><meta charset="utf-8"><script>
const faults = [];
addEventListener("error", (event) => faults.push(event.message ?? "a load failed"), true);
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(`request for ${event.blockedURI}`));
</script>"#;

const ACT: &str = r#"<script>
addEventListener("load", async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (selector) => all(selector)[0].dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const type = (selector, text) => Object.assign(all(selector)[0], { value: text }).dispatchEvent(new Event("input"));
  const choose = (selector, text) => all(selector).find((element) => element.textContent.startsWith(text)).click();
  const navigate = (action) => new Promise((done) => (addEventListener("hashchange", done, { once: true }), action()));
  const onScreen = (selector) => {
    const { top, bottom, height } = all(selector)[0].getBoundingClientRect();
    return height > 0 && top > -1 && bottom <= innerHeight;
  };
  const smallestText = () => {
    const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const shown = all("body *").filter((element) => hasText(element) && element.getClientRects().length);
    return Math.min(...shown.map((element) => parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1)));
  };
  let result = null;
  try {
    result = await (async () => { STEPS })();
  } catch (error) {
    faults.push(String(error));
  }
  setTimeout(() => {
    faults.push(...performance.getEntriesByType("resource").map((entry) => `request for ${entry.name}`));
    const bytes = new TextEncoder().encode(JSON.stringify({ faults, result }));
    document.documentElement.replaceChildren(`@${bytes.join()}@`);
  }, 100);
});
</script>"#;

/// Returns what `steps` returns, having seen no script error and no request. `steps` may call
/// the functions at the top of `ACT`, and may `await`.
pub(crate) fn visit(page: &str, steps: &str) -> Value {
    visit_link(page, "", steps)
}

/// `fragment` is the end of the address, from its `#`.
pub(crate) fn visit_link(page: &str, fragment: &str, steps: &str) -> Value {
    assert!(page.contains("default-src 'none'"));
    let sandbox = Sandbox::new();
    let file = sandbox
        .write("page.html", page.replacen("<head>", WATCH, 1) + &ACT.replace("STEPS", steps));
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--window-size=1400,900", "--virtual-time-budget=2000", "--dump-dom"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
        .arg(format!("file://{}{fragment}", file.display()))
        .output()
        .expect("chromium is installed");
    let dom = String::from_utf8_lossy(&output.stdout);
    let bytes = dom
        .split('@')
        .nth(1)
        .unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let bytes: Vec<u8> =
        bytes.split(',').map(|byte| byte.parse().expect("the added script ran")).collect();
    let seen: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(seen["faults"], json!([]));
    seen["result"].clone()
}
