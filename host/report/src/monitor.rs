//! The page of `monitor --report`: each trace's signals, with its violations shaded.

use serde_json::Value;
use surmise_engine::signals::{Monitored, Sketch, Violation, why};
use surmise_sdk::stl::host::Cause;
use surmise_text::count;

use crate::page::{escape, frame};
use crate::plot::{plot, short};

const MOST_TRACES: usize = 30;

pub(crate) fn page(
    Monitored { formula, source, warnings, signals, sketches, .. }: &Monitored,
) -> String {
    let (failing, sound): (Vec<_>, Vec<_>) = sketches.iter().partition(|it| it.violations > 0);
    let (violations, traces) =
        (failing.iter().map(|it| it.violations), count(sketches.len(), "trace"));
    let (tone, headline) = match violations.sum::<usize>() {
        0 => ("good", format!("No violation in {traces}.")),
        all => ("bad", format!("{} in {} of {traces}.", count(all, "violation"), failing.len())),
    };
    let mut body = format!(
        "<main><h1>{}</h1><pre>{}</pre><p class=\"note {tone}\">{headline}</p>",
        escape(source),
        escape(formula.trim())
    );
    body.extend(warnings.iter().map(|it| format!("<p class=\"note warn\">{}</p>", escape(it))));
    body += "<p class=\"faint\">The formula, less a leading <code>always</code>, is judged at each sample. \
             Red marks where it fails, and grey a long gap. Dashed lines are its thresholds.</p>";
    body.extend(failing.iter().chain(&sound).take(MOST_TRACES).map(|it| section(it, signals)));
    if sketches.len() > MOST_TRACES {
        body +=
            &format!("<p>{MOST_TRACES} of {traces} are drawn, those with violations first.</p>");
    }
    frame(source, &(body + "</main>"), include_str!("monitor.css"), &Value::Null, &[])
}

fn section(sketch: &Sketch, signals: &[(String, Vec<f64>)]) -> String {
    let mut facts =
        format!("{}, {}.", count(sketch.samples, "sample"), count(sketch.violations, "violation"));
    if let Some(date) = sketch.origin.date(0.0) {
        facts += &format!(" Time is in seconds since {date}.");
    }
    if sketch.thinning > 1 {
        facts += &format!(
            " A line covers the least and the greatest of each {} samples.",
            sketch.thinning
        );
    }
    if sketch.violations > sketch.listed.len() {
        facts += &format!(" The first {} violations are listed.", sketch.listed.len());
    }
    let mut html = format!("<h2>{}</h2><p class=\"faint\">{facts}</p>", escape(&sketch.name));
    for (signal, (name, thresholds)) in signals.iter().enumerate() {
        let (name, drawing) = (escape(name), plot(sketch, signal, thresholds));
        html += &format!("<figure><figcaption>{name}</figcaption>{drawing}</figure>");
    }
    if !sketch.listed.is_empty() {
        html += "<div class=\"scroll\"><table><tr><th>From<th>To<th>Robustness<th>What failed<th>Value<th>At";
        html.extend(sketch.listed.iter().map(|violation| row(sketch, violation)));
        html += "</table></div>";
    }
    html
}

fn row(sketch: &Sketch, Violation { start, end, robustness, cause }: &Violation) -> String {
    let when = |time: f64| sketch.origin.describe(time);
    let (value, at) = match cause {
        Cause::Comparison(seen) => {
            let against = seen.against.map(|it| format!(" against {}", short(it)));
            (short(seen.value) + &against.unwrap_or_default(), when(seen.time))
        }
        _ => Default::default(),
    };
    let start = when(*start);
    let (end, robustness) =
        robustness.map_or(("not over".into(), String::new()), |it| (when(*end), short(it)));
    format!(
        "<tr><td>{start}<td>{end}<td class=\"number\">{robustness}<td><code>{}</code><td class=\"number\">{value}<td>{at}",
        escape(why(cause))
    )
}
