//! Goes after a target: decides when to search, follows what was found, and knows when it is there.

mod progress;
mod target;

use glam::{DAffine3, Vec3};

use super::blocking::{self, Blocking};
use super::finish::{FinishSignal, Moment};
use super::route::carried;
use super::validator::PathValidator;
use super::{Block, BlockingParams, Route, RouteLink, Surroundings};
use crate::map::{Owner, Revision};
use crate::query::{Answer, Code, End, MapStatus, Outcome};

/// A target that has moved less than this, in metres, has not moved.
pub(super) const STILL: f32 = 1e-3;

/// Seconds between looks at whether the agent can still see its way.
const WATCH_INTERVAL: f32 = 0.2;

/// An agent that touched its target's body is there until it is this much farther off, in metres.
const CONTACT_SLACK: f32 = 0.1;

/// Seconds that are added to the interval before a search that only might find a better way.
const SHORTCUT_DELAY: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FollowParams {
    pub path_desired_distance: f32,
    pub target_desired_distance: f32,
    pub path_max_distance: f32,
    /// Seconds.
    pub repath_interval: f32,
    pub repath_distance: f32,
}

impl Default for FollowParams {
    fn default() -> Self {
        Self {
            path_desired_distance: 1.0,
            target_desired_distance: 1.0,
            path_max_distance: 5.0,
            repath_interval: 0.25,
            repath_distance: 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    WaypointReached(Vec3),
    LinkReached(RouteLink),
    TargetReached,
    Finished,
}

/// What became of a search's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    Yes,
    /// The agent can't get on to the path, so it keeps the old one and searches again.
    No,
    /// It failed only because the walker is falling, which is no news. It searches again.
    Void,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    NoTarget,
    Travelling,
    Arrived,
    /// At the end of a path that stops short, or after a search that failed.
    GaveUp,
}

#[derive(Clone, Copy)]
struct Ends {
    from: Vec3,
    to: Vec3,
}

/// The last search that was answered.
#[derive(Clone, Copy)]
struct Searched {
    ends: Ends,
    complete: bool,
}

#[derive(Default)]
pub struct Agent {
    pub rules: FollowParams,
    pub block_rules: BlockingParams,
    /// The obstacles that its searches ignore.
    pub ignored: [Option<Owner>; 2],
    /// A follower is taking it through a link, and will say when it is through.
    pub is_carried: bool,
    /// From the position that [`Self::update`] is given to the body's origin.
    pub lift: Vec3,
    pub now: Moment,
    finish: FinishSignal,
    /// The target is a new one, which no search has begun for.
    is_new_destination: bool,
    /// Whether the last assignment moved the target by the repath distance.
    has_jumped: bool,
    /// The last answer is for an earlier destination.
    is_answer_for_another: bool,
    /// Whether the agent has reached this destination, so that no wall lies between them.
    is_beside_target: bool,
    /// Since the last answer, a running search was given up for a new destination.
    has_dropped_search: bool,
    /// The origin's distance from the target when the agent touched the target's body.
    contact_distance: Option<f32>,
    /// How far a walker's feet are over the floor that `position` is on.
    hover: f32,
    /// Where the last search found no floor under a walker in the air.
    fell_from: Option<Vec3>,
    /// Whether it would have finished, but for being in the air.
    awaits_landing: bool,
    /// Whether physics has a walker standing on something, such as a lift, where the map has it in the air.
    pub is_supported: bool,
    blocking: Blocking,
    /// A search was asked for outright. An agent that blocks makes no others.
    is_asked: bool,
    target: Vec3,
    progress: Progress,
    running: Option<Ends>,
    searched: Option<Searched>,
    route: Option<Route>,
    /// The last answer no longer holds: the agent strayed, or the map changed.
    outdated: bool,
    /// The revision of the map whose changes have all been looked at.
    seen: Option<Revision>,
    /// The map changed while the agent was at rest.
    has_missed_news: bool,
    /// A cheaper way may have opened.
    has_shortcut: bool,
    /// Seconds until the next search may begin.
    cooldown: f32,
    watch_in: f32,
    position: Option<Vec3>,
    stride: f32,
    map: Option<MapStatus>,
}

impl Agent {
    /// Forgets the target and the path. The answer to a running search must not be given to it.
    pub fn stop(&mut self) {
        self.blocking.forget_destination();
        *self = Self {
            rules: self.rules,
            block_rules: self.block_rules,
            blocking: self.blocking,
            map: self.map,
            now: self.now,
            target: self.target,
            ..Self::default()
        };
    }

    /// Searches again as soon as no search is running, whatever the interval.
    pub fn repath(&mut self) {
        (self.is_asked, self.cooldown) = (true, 0.0);
    }

    /// An agent that blocks is meant to stay where it is.
    pub fn is_blocking(&self) -> bool {
        self.blocking.is_blocking()
    }

    pub fn unblock(&mut self) {
        self.blocking.release();
    }

    /// Tells of the agent's real movement, once in each tick. [`Self::watch_map`] must be up to date.
    pub fn watch_speed(&mut self, position: Vec3, seconds: f32) {
        if self.link().is_some() {
            self.unblock();
        }
        let target = self.has_target().then_some(self.target);
        let is_look_due = self
            .blocking
            .observe(&self.block_rules, (position, target), seconds);
        self.is_asked |=
            is_look_due && target.is_some() && !self.is_target_reached() && self.running.is_none();
    }

    /// Has an agent that blocks set out again, if the path that it has just taken ends nearer its
    /// target. For that purpose a path ends where it first enters the block of one of the `others`.
    pub fn weigh_path(&mut self, agent: Block, others: &[Block]) {
        let Some((route, searched)) = self.route.as_ref().zip(self.searched) else {
            return;
        };
        let entry = blocking::first_entry(agent, route.points(), others);
        let end = entry.unwrap_or(route.end());
        // It would count as being at that end already, and not move.
        let is_there = self.is_target_reached()
            || !searched.complete
                && agent.centre.distance(route.end()) <= self.rules.path_desired_distance;
        let gain = agent.centre.distance(self.target) - end.distance(self.target);
        if self.block_rules.unblock_after_duration
            && !is_there
            && gain >= self.block_rules.distance_reduction_threshold.max(STILL)
        {
            self.unblock();
        }
    }

    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }

    /// The link that the agent is in.
    pub fn link(&self) -> Option<RouteLink> {
        self.route.as_ref()?.link()
    }

    /// Takes the agent to be through the link that it is in.
    pub fn complete_link(&mut self) {
        self.is_carried = false;
        if let Some(route) = self.route.as_mut().filter(|route| route.link().is_some()) {
            route.complete_link();
            // Wherever it has landed, it must see its way from there.
            (self.position, self.watch_in) = (Some(route.aim()), 0.0);
        }
    }

    /// The route, while the agent is under way, doesn't block and is in no link.
    pub(super) fn route_to_fly(&mut self) -> Option<&mut Route> {
        let is_under_way =
            self.progress == Progress::Travelling && !self.is_blocking() && self.link().is_none();
        self.route.as_mut().filter(|_| is_under_way)
    }

    /// Searches again when the interval allows, unless a search is running.
    pub(super) fn lose_way(&mut self) {
        self.outdated |= self.running.is_none();
    }

    pub fn is_finished(&self) -> bool {
        self.progress != Progress::Travelling
    }

    pub fn is_target_reached(&self) -> bool {
        self.progress == Progress::Arrived
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.cooldown -= seconds;
        self.watch_in -= seconds;
        self.finish.pass_time(seconds);
    }

    /// Notices what has happened to the map: the path moves with it, and is checked against changes.
    pub fn watch_map(&mut self, around: &Surroundings) {
        let now = around.nav_map.and_then(|nav_map| nav_map.status());
        let before = std::mem::replace(&mut self.map, now);
        if let (Some(before), Some(now)) = (before, now)
            && before.bake == now.bake
            && before.placement != now.placement
        {
            self.carry(&(now.placement.world_from_map() * before.placement.map_from_world()));
        }
        let Some((nav_map, now)) = around.nav_map.zip(now) else {
            return;
        };
        if self.running.is_some() {
            // A running search moves to a new bake by itself.
            if before.is_none_or(|before| before.bake != now.bake) {
                self.seen = Some(now.revision);
            }
        } else if self.cooldown <= 0.0
            && !self.outdated
            && self.link().is_none()
            && self.seen != Some(now.revision)
        {
            let validator = PathValidator {
                around,
                nav_map,
                now,
                ignored: self.ignored,
            };
            self.read_news(&validator);
        }
    }

    fn read_news(&mut self, validator: &PathValidator) {
        let seen = self.seen.replace(validator.now.revision);
        let Some(searched) = self.searched else {
            return;
        };
        let is_under_way = !self.is_target_reached() && !self.is_blocking();
        self.outdated = match seen {
            None => true,
            // Whatever has changed, it searches anew when it sets out again.
            Some(_) if !is_under_way => {
                self.has_missed_news = true;
                false
            }
            Some(seen) => {
                let news = validator.since(seen, self.route.as_ref().zip(self.position));
                self.has_shortcut |= news.has_shortcut;
                news.is_spoilt || news.has_opening && !searched.complete
            }
        };
    }

    fn carry(&mut self, motion: &DAffine3) {
        let searched = self.searched.as_mut().map(|searched| &mut searched.ends);
        let ends = self
            .running
            .iter_mut()
            .chain(searched)
            .flat_map(|ends| [&mut ends.from, &mut ends.to]);
        for point in ends.chain([&mut self.target]).chain(&mut self.position) {
            *point = carried(motion, *point);
        }
        self.fell_from = self.fell_from.map(|from| carried(motion, from));
        self.blocking.carry(motion);
        if let Some(route) = &mut self.route {
            route.carry(motion);
        }
    }

    /// Whether a search should begin, going by where the agent was last seen.
    pub fn is_search_due(&self) -> bool {
        self.has_target()
            && self.running.is_none()
            && self.link().is_none()
            && (self.cooldown <= 0.0 || self.is_new_destination)
            && (self.is_asked
                || self.is_new_destination
                || !self.is_blocking()
                    && self
                        .position
                        .is_none_or(|position| self.needs_search(position)))
    }

    /// The ends of a search, if one is due. Its answer must be given to [`Self::take_answer`].
    pub fn begin_search(&mut self, position: Vec3) -> Option<(Vec3, Vec3)> {
        if !self.is_search_due() {
            return None;
        }
        let (from, to) = (position, self.target);
        self.running = Some(Ends { from, to });
        (self.outdated, self.is_asked, self.is_new_destination) = (false, false, false);
        (self.has_missed_news, self.has_shortcut) = (false, false);
        self.seen = self.map.map(|map| map.revision);
        self.cooldown = self.rules.repath_interval;
        Some((from, to))
    }

    fn needs_search(&self, position: Vec3) -> bool {
        let Some(searched) = self.searched else {
            return true;
        };
        let falls_short = match &self.route {
            None => {
                let body = position + Vec3::Y * self.hover;
                self.is_far(body, searched.ends.from)
                    || self
                        .fell_from
                        .is_some_and(|from| from.distance(body) > STILL)
            }
            Some(route) => {
                route.is_at_end()
                    && !self.is_target_reached()
                    && self.target.distance(searched.ends.to) > STILL
            }
        };
        let may_do_better =
            !self.is_finished() && self.has_shortcut && self.cooldown <= -SHORTCUT_DELAY
                || !self.is_target_reached() && self.has_missed_news;
        self.outdated
            || self.is_asked
            || may_do_better
            || falls_short
            || self.is_far(self.target, searched.ends.to)
    }

    fn is_far(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) >= self.rules.repath_distance.max(STILL)
    }

    /// Takes the answer to the search that was begun. [`Self::watch_map`] must be up to date.
    ///
    /// The agent has moved on to `position` meanwhile.
    pub fn take_answer(
        &mut self,
        answer: &Answer,
        position: Option<Vec3>,
        around: &Surroundings,
    ) -> Taken {
        let Some(ends) = self.running.take() else {
            return Taken::No;
        };
        self.has_dropped_search = false;
        // A walker that hangs still in the air is told why it has no path.
        let is_in_air = answer.outcome.code() == Code::StartBlocked
            && !self.is_supported
            && around.is_airborne(ends.from);
        let before = std::mem::replace(&mut self.fell_from, is_in_air.then_some(ends.from));
        if is_in_air && before.is_none_or(|before| before.distance(ends.from) > STILL) {
            self.outdated = true;
            return Taken::Void;
        }
        let (mut route, position) = (
            Route::new(answer, around.settled(ends.from)),
            position.map(|position| around.settled(position)),
        );
        if self.link().is_some()
            || route
                .as_mut()
                .zip(position)
                .is_some_and(|(route, position)| !route.join(position, self.stride, around))
        {
            self.outdated = true;
            return Taken::No;
        }
        let complete = is_complete(answer);
        self.is_answer_for_another = self.is_new_destination;
        (self.searched, self.route) = (Some(Searched { ends, complete }), route);
        self.outdated |= answer.is_outdated;
        self.watch_in = WATCH_INTERVAL;
        Taken::Yes
    }

    /// Follows the agent to `position`, and reports what that brings about.
    pub fn update(&mut self, position: Vec3, around: &Surroundings, events: &mut Vec<Event>) {
        if let Some(route) = self.route.as_mut().filter(|route| route.link().is_some()) {
            self.outdated |=
                !self.is_carried && route.watch_link(position, self.stride, &self.rules, around);
            self.position = Some(around.settled(position));
            if route.link().is_some() {
                return;
            }
        }
        let (unsettled, position) = (position, around.settled(position));
        self.hover = unsettled.y - position.y;
        if let Some(before) = self
            .position
            .replace(position)
            .filter(|before| *before != position)
        {
            self.stride = before.distance(position);
        }
        let Some(searched) = self.searched else {
            return;
        };
        if let Some(route) = &mut self.route {
            let is_under_way =
                self.progress == Progress::Travelling && !self.blocking.is_blocking();
            if is_under_way || !route.has_link_ahead() {
                route.advance(position, self.stride, &self.rules, around, events);
            }
            if route.link().is_some() {
                return;
            }
            if self.progress == Progress::Travelling && self.running.is_none() {
                self.outdated |= route.deviation(position) > self.rules.path_max_distance;
                if self.watch_in <= 0.0 {
                    self.watch_in = WATCH_INTERVAL;
                    self.outdated |= route.is_lost(position, around);
                }
            }
        }
        let distance = (unsettled + self.lift).distance(self.target);
        self.contact_distance
            .take_if(|contact| distance > *contact + CONTACT_SLACK);
        let judged = self.judge((position, distance), searched, around);
        // Where it lands decides whether it can go on.
        self.awaits_landing = (self.progress, judged) == (Progress::Travelling, Progress::GaveUp)
            && !self.is_supported
            && (self.fell_from.is_some() || around.is_airborne(unsettled));
        let progress = if self.awaits_landing {
            Progress::Travelling
        } else {
            judged
        };
        self.is_beside_target = progress == Progress::Arrived;
        if std::mem::replace(&mut self.progress, progress) != progress
            && progress != Progress::GaveUp
        {
            self.finish.expect_return();
        }
        if self.is_finished() && self.finish.take(self.now, position) {
            events.extend(self.is_target_reached().then_some(Event::TargetReached));
            events.push(Event::Finished);
        }
        // Or it would jitter about the end of the old path, which may be right by a wall.
        let awaits_path =
            !self.is_finished() && (self.running.is_some() || self.needs_search(position));
        if let Some(route) = self.route.as_mut().filter(|_| awaits_path) {
            route.hold(position, self.stride);
        }
    }
}

/// A target outside the map is not reached by getting to the border.
fn is_complete(answer: &Answer) -> bool {
    answer.outcome == Outcome::Found && answer.clamps.iter().all(|clamp| clamp.end != End::Target)
}
