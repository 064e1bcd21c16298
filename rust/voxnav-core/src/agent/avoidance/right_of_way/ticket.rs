//! The numbers that tickets and claims are made of. The higher goes first.

/// A ticket is a round's number times this, plus a number that tells agents apart.
pub(super) const ROUND: u32 = 1 << 12;
/// The ticket of one who has just left a link. No other is as high.
pub(super) const ALIGHTING: u32 = ROUND << 19;
/// The claim of an agent whose turn it is at a link, and of one that gives way to nobody.
pub(super) const URGENT: u32 = u32::MAX;
