//! The numbers that `lsharp` is tuned with. They change what a model costs, never whether it is right.

pub(crate) struct Tuning {
    /// An output is trusted once it has this many transitions for each of its targets.
    pub slots_per_target: usize,
    /// A reply is presumed fatal only if proving it would take more runs than this for each transition.
    pub affordable_runs: usize,

    /// How far back to look for states that vote on a target, and how many of them may.
    pub recent_states: usize,
    pub voters: usize,
    /// What makes a candidate likely, where all votes together weigh 1.
    pub former_target: f32,
    pub same_output: f32,
    pub self_loop: f32,
    pub any_state: f32,

    /// How many candidates a suffix is planned for, and how many of those are the likeliest.
    pub sample: usize,
    pub heaviest: usize,
    /// The longest suffix that is planned at once.
    pub plan_depth: usize,
    /// What ruling a candidate out is worth when it takes one more input.
    pub discount: f32,
    /// The moves that a plan may look at. Past a small tree, time matters more than the last few queries.
    pub plan_work: usize,
    pub small_tree: usize,
    /// A larger tree is checked against the hypothesis only after it has grown by a fifth.
    pub always_checked_nodes: usize,

    /// How many probes of twins are free, and how many more each that finds a state earns.
    pub free_twin_probes: usize,
    pub twin_probes_per_hit: usize,

    /// How many transitions are tried for a state of a prior before it is taken to be gone.
    pub prior_attempts: u8,
    /// How many words are tried to tell two of its states apart.
    pub prior_separators: usize,
    /// How many observations below a state are compared with the prior to match it.
    pub prior_evidence: usize,
    /// How many more inputs a separator may take to avoid a transition, for each wrong forecast.
    pub prior_detour: usize,
    /// How many pairs of states the search for such a separator may visit.
    pub prior_pairs: usize,
    /// How many pairs of states are searched for a difference from a partial prior.
    pub advice_pairs: usize,
    /// Its advice is dropped once it has been wrong so many times more than right.
    pub free_misses: usize,
}

pub(crate) const TUNING: Tuning = Tuning {
    slots_per_target: 6,
    affordable_runs: 3,
    recent_states: 48,
    voters: 4,
    former_target: 5.0,
    same_output: 0.3,
    self_loop: 0.1,
    any_state: 0.05,
    sample: 32,
    heaviest: 8,
    plan_depth: 16,
    discount: 0.95,
    plan_work: 8000,
    small_tree: 30_000,
    always_checked_nodes: 300_000,
    free_twin_probes: 4,
    twin_probes_per_hit: 12,
    prior_attempts: 3,
    prior_separators: 4,
    prior_evidence: 1000,
    prior_detour: 8,
    prior_pairs: 2000,
    advice_pairs: 100_000,
    free_misses: 4,
};
