//! `surmise plugins test`.
pub(super) fn run(
    _library: &std::path::Path,
    _pipelines: &[std::path::PathBuf],
    _global: &crate::cli::Global,
) -> surmise_sdk::Result<crate::Exit> {
    Err(surmise_sdk::Error::failed("this build has no conformance kit"))
}
