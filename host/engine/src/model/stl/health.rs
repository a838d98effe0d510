//! The labels whose names say that all is well.

pub(crate) const NORMAL: &str = "normal";
const HEALTHY_NAMES: [&str; 8] = [NORMAL, "healthy", "ok", "good", "nominal", "none", "0", "false"];

/// The one of `labels` that is likeliest to stand for health, if any does.
pub fn healthy_label<'a>(labels: impl IntoIterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let named = |name: &&str| labels.clone().into_iter().find(|it| it.eq_ignore_ascii_case(name));
    HEALTHY_NAMES.iter().find_map(named)
}
