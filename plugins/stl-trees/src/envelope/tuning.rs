//! The tuned constants of `stl-envelope`.

pub(super) struct Tuning {
    /// The samples in a moving mean or spread: enough to quieten noise, few enough that an alarm ends with its
    /// fault. Longer data also gets widths that are `wider` times as many, while it holds `widths_in_data` of them.
    pub width: usize,
    pub wider: usize,
    pub widths_in_data: usize,
    /// A further bound is kept if it is at most this share as wide as the last. Any gain earns the first mean its place.
    pub tighter: f64,
    /// The data is cut into so many parts, and each is held back in turn.
    pub parts: usize,
    /// A steady margin has the distance by which a part leaves the others' range, and this many standard deviations...
    pub deviations: f64,
    /// ...which would be far too much for a cycle that keeps coming back to its extremes. So a deviation is cut to this
    /// many of the parts' extremes, or to this share of itself...
    pub repeatable: f64,
    pub least_deviation: f64,
    /// ...and up to this many are added, as the parts' means account for the variance: a signal that wanders has not
    /// shown its range yet.
    pub drift: f64,
    /// Values have two modes if under this share is in the middle half of their range, and over that on each side.
    pub between_modes: f64,
    pub least_mode: f64,
    /// A signal counts as stuck below this share of its least spread.
    pub stuck: f64,
    /// Two signals get a bound on their difference if one explains this share of the other.
    pub relation: f64,
    /// Bounds vary with time if there are this many runs, and time leaves at most this share of the variance.
    pub fewest_runs: usize,
    pub unexplained: f64,
    /// The share of a run by which a new one may be early or late.
    pub jitter: f64,
    /// Phases start at one of so many times, and each must narrow the bounds by this share on average.
    pub cells: usize,
    pub phase_gain: f64,
    /// A phase's margin has `extremes + few_runs / runs` standard deviations of the runs' extremes. Few runs may
    /// agree by chance, so that is taken to be at least `least_scatter` of the samples' own.
    pub extremes: f64,
    pub few_runs: f64,
    pub least_scatter: f64,
}

pub(super) const TUNING: Tuning = Tuning {
    width: 11,
    wider: 10,
    widths_in_data: 40,
    tighter: 0.6,
    parts: 4,
    deviations: 2.0,
    repeatable: 4.0,
    least_deviation: 0.2,
    drift: 6.0,
    between_modes: 0.02,
    least_mode: 0.05,
    stuck: 0.25,
    relation: 0.8,
    fewest_runs: 3,
    unexplained: 0.5,
    jitter: 0.02,
    cells: 200,
    phase_gain: 0.02,
    extremes: 2.0,
    few_runs: 12.0,
    least_scatter: 0.5,
};
