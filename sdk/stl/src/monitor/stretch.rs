//! What a stretch of samples says of `left until right` or `left since right`.

use super::degree::{Degree, Source};
use crate::logic::TOP;
use crate::sliding::Total;

pub(super) trait Stretch: Total {
    type Source: Source;
    const HAS_LEFT: bool;

    /// The left holds throughout.
    fn held(self) -> Degree<Self::Source>;

    /// The right holds somewhere, and the left on the way there.
    fn reached(self) -> Degree<Self::Source>;

    /// The value, after a `lead` up to the window. Where the left gave way, that is the cause to name.
    fn after(self, lead: Degree<Self::Source>) -> Degree<Self::Source> {
        let (held, reached) = (self.held(), self.reached());
        let gave_way = held.value < 0.0 && held.value == reached.value;
        (if gave_way { held } else { reached }).min(lead)
    }
}

/// For `until` if it looks `AHEAD`, and otherwise for `since`.
#[derive(Clone, Copy)]
pub(super) struct Chain<S, const AHEAD: bool> {
    pub held: Degree<S>,
    pub reached: Degree<S>,
}

impl<S: Source, const AHEAD: bool> Total for Chain<S, AHEAD> {
    #[inline]
    fn then(self, later: Self) -> Self {
        let (near, far) = if AHEAD { (self, later) } else { (later, self) };
        let reached = near.reached.max(far.reached.min(near.held));
        Self { held: near.held.min(far.held), reached }
    }
}

impl<S: Source, const AHEAD: bool> Stretch for Chain<S, AHEAD> {
    type Source = S;
    const HAS_LEFT: bool = true;

    fn held(self) -> Degree<S> {
        self.held
    }

    fn reached(self) -> Degree<S> {
        self.reached
    }
}

/// With `true` on the left, which halves the work.
#[derive(Clone, Copy)]
pub(super) struct Best<S>(pub Degree<S>);

impl<S: Source> Total for Best<S> {
    #[inline]
    fn then(self, later: Self) -> Self {
        Self(self.0.max(later.0))
    }
}

impl<S: Source> Stretch for Best<S> {
    type Source = S;
    const HAS_LEFT: bool = false;

    fn held(self) -> Degree<S> {
        Degree::plain(TOP)
    }

    fn reached(self) -> Degree<S> {
        self.0
    }
}
