//! `surmise plugins new`.
pub(super) fn run(
    _role: &str,
    _folder: &std::path::Path,
    _sdk: Option<&str>,
) -> surmise_sdk::Result<()> {
    Err(surmise_sdk::Error::failed("this build has no templates"))
}
