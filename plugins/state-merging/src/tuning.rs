//! The miner's tuned constants, and the reasons for them. Costs and evidence are in nats.

/// What one run of merging believes about logs. None suits all, so several are tried.
#[derive(Clone, Copy)]
pub(crate) struct Temperament {
    /// How much the traces' choice of inputs counts, beside the outputs.
    pub taste: f32,
    /// How close a state's taste is to the average, for each square root of the number of inputs.
    pub concentration: f32,
    /// Whether a trace that comes twice says twice as much about taste. A script's does not.
    pub counts_repeats: bool,
    /// What a new state costs, beside its transitions.
    pub state_cost: f32,
    /// Whether a step after which every trace ends may lead anywhere, with no precedent.
    pub guesses_ends: bool,
}

pub(crate) struct HiddenNoise {
    /// With so many repeated questions, noise at `rate` would show in all but one log in 400.
    pub repeats: u32,
    pub rate: f32,
    /// The machine must shrink to this share.
    pub share: f64,
    /// At least this share of the outvoted answers, and this many, must be different ones.
    pub scatter: f64,
    pub fewest: u32,
}

pub(crate) struct Tuning {
    /// For clients that choose their next input by the state that they are in.
    pub usual: Temperament,
    /// For a tester's log, where the choice says nothing. It merges whatever fits.
    pub plain: Temperament,
    /// Whole words carry one answer each, so taste is most of the evidence, and a slip early on is seldom mended.
    /// Each pair is a `taste` and a `concentration`, tried with and without repeats.
    pub for_words: [(f32, f32); 8],
    /// The smallest so many of their greedy machines are searched, with this much more effort.
    pub searched_for_words: usize,
    pub effort_for_words: f64,
    /// The plain machine is preferred if it is this much smaller. It always is a little, by merging without ground.
    pub plain_share: f64,
    /// A greedy plain machine that has this share of its transitions is worth a search.
    pub nearly_whole: f64,
    /// If it is far smaller too, it gets this much more effort, since the whole machine is then within reach.
    pub closing_effort: f64,
    /// A tree with fewer nodes is no tester's, and guessing would only make its machine look whole.
    pub fewest_to_guess: usize,
    /// With so many traces the right machine is within reach of this much more effort. With more, it is found anyway.
    pub ample_traces: std::ops::Range<usize>,
    pub ample_effort: f64,
    pub hidden_noise: HiddenNoise,
    /// Traces that average more steps than this are learned in stages, of which the first has so many.
    pub long_trace: usize,
    pub first_stage: usize,
    /// A stage is searched as if its greedy run had been this much work, within these bounds on the effort.
    pub stage_work: f64,
    pub stage_effort: (f64, f64),
    /// How fast its doubt of earlier decisions grows.
    pub doubt_growth: u32,
    /// An input with this much noise has an output that varies, and its conflicts say nothing together.
    pub varying: f32,
    /// Fewer contradictions than this may all fall on one input by chance.
    pub fewest_varying: u32,
    /// Conflicts are no noise once their Poisson deviance passes this, which chance does once in some hundreds.
    pub deviance: f32,
    /// Paths from two states soon meet, so each step further on says this much less about where they began.
    pub fading: f32,
    /// A trial merge compares so many pairs of nodes. Those further on hardly change the ranking.
    pub trial_pairs: usize,
    /// With no precedent, the chance that a transition loops.
    pub loop_chance: f32,
    /// How many precedents outweigh the wider context: of the output, of the input too, or of the source too.
    pub novelty: [f32; 3],
    /// The search ends after so many times the greedy run's work, or sooner if nothing notable has come of so many.
    pub budget: f64,
    pub patience: f64,
    pub notable: f64,
    /// Some seconds, for the largest logs.
    pub most_work: f64,
    /// Sending a step down known transitions, and pricing a transition, beside a step of a fold.
    pub routing_work: f64,
    pub pricing_work: u64,
    /// At first the search goes on from a machine that is about this much worse. That falls to nothing.
    pub temperature: f64,
    /// How often it redirects a transition, dissolves a state, splits one, dissolves the rare ones, or shakes.
    pub moves: [u32; 5],
    /// A redirection reopens the transitions that are this much rarer, and the old target's up to this much commoner.
    pub rarer: f32,
    pub commoner: f32,
    /// The share of the rarer transitions that a shake reopens.
    pub shaken: f64,
    /// Dirichlet weight of a label among words that look alike. It is small, since they should have just one.
    pub purity: f32,
    /// Each cut costs a sweep over the log.
    pub most_cuts: usize,
    /// A rough machine overlooks this share of words, which lie between a cut and where it belongs.
    pub sliver_noise: f32,
    /// Taste would split its states by the classes' sizes. Past so many states it is no help in cutting.
    pub sketching: Temperament,
    pub sketch_states: usize,
    /// Cuts are fitted to it so many times.
    pub fittings: usize,
    /// In each of so many rounds, a new cut is tried in so many places, on a log of about so many events.
    pub cutting_rounds: usize,
    pub spaced_cuts: usize,
    pub events_to_cut: usize,
    /// An ordered alphabet with more letters than this is only learned in ranges.
    pub most_single_letters: usize,
    /// Fewer letters in one state are no ground for guessing at the rest of an alphabet that has no order.
    pub fewest_to_widen: usize,
}

const USUAL: Temperament = Temperament {
    taste: 0.6,
    concentration: 2.0,
    counts_repeats: false,
    state_cost: 1.5,
    guesses_ends: false,
};

pub(crate) const TUNING: Tuning = Tuning {
    usual: USUAL,
    plain: Temperament { taste: 0.0, state_cost: 20.0, guesses_ends: true, ..USUAL },
    for_words: [
        (1.0, 1.0),
        (1.0, 2.0),
        (0.5, 1.0),
        (0.4, 2.0),
        (0.25, 1.0),
        (0.7, 0.5),
        (0.7, 4.0),
        (1.5, 3.0),
    ],
    searched_for_words: 3,
    effort_for_words: 1.5,
    plain_share: 0.75,
    nearly_whole: 0.9,
    fewest_to_guess: 100,
    ample_traces: 1_000..20_000,
    ample_effort: 2.5,
    closing_effort: 5.0,
    hidden_noise: HiddenNoise { repeats: 600, rate: 0.01, share: 0.75, scatter: 0.6, fewest: 6 },
    long_trace: 32,
    first_stage: 12,
    stage_work: 4e5,
    stage_effort: (0.25, 20.0),
    doubt_growth: 3,
    varying: 0.15,
    fewest_varying: 5,
    deviance: 4.0,
    fading: 0.85,
    trial_pairs: 150,
    loop_chance: 0.4,
    novelty: [3.0, 1.3, 4.0],
    budget: 80.0,
    patience: 12.0,
    notable: 5.0,
    most_work: 1e8,
    routing_work: 0.25,
    pricing_work: 4,
    temperature: 3.0,
    moves: [5, 5, 2, 3, 5],
    rarer: 0.7,
    commoner: 2.0,
    shaken: 0.3,
    purity: 0.1,
    most_cuts: 200,
    sliver_noise: 0.02,
    fittings: 3,
    sketching: Temperament { taste: 0.0, state_cost: 4.0, ..USUAL },
    sketch_states: 100,
    cutting_rounds: 24,
    spaced_cuts: 12,
    events_to_cut: 20_000,
    most_single_letters: 200,
    fewest_to_widen: 12,
};
