//! The scheduler and the budget, on a clock that only steps move.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use voxnav_core::schedule::{Budget, Clock, Limits, Scheduler, Terms, Ticket};
use voxnav_core::steps::Task;

/// Microseconds. Each step of a task takes one.
#[derive(Clone, Default)]
struct FakeClock(Arc<AtomicU64>);

impl Clock for FakeClock {
    fn now(&self) -> Duration {
        Duration::from_micros(self.0.load(Relaxed))
    }
}

#[derive(Default)]
struct Rig {
    clock: FakeClock,
    scheduler: Scheduler<()>,
    steps: Vec<Arc<AtomicU64>>,
    tickets: Vec<Ticket>,
    /// The tasks that finished, by the order of their submission.
    answered: Vec<usize>,
}

const ENDLESS: u64 = u64::MAX;

impl Rig {
    fn submit(&mut self, length: u64, batch_size: u32, priority: i32) {
        let (clock, steps) = (self.clock.clone(), Arc::<AtomicU64>::default());
        self.steps.push(steps.clone());
        let task = Task::new(async move |meter| {
            for _ in 0..length {
                clock.0.fetch_add(1, Relaxed);
                steps.fetch_add(1, Relaxed);
                meter.step().await;
            }
        });
        self.tickets.push(self.scheduler.submit(
            task,
            Terms {
                batch_size,
                priority,
            },
            &self.clock,
        ));
    }

    /// Runs frames of this many microseconds, and gives the steps that each task took in them.
    fn frames(&mut self, count: usize, micros: u64) -> Vec<u64> {
        for _ in 0..count {
            let deadline = Some(self.clock.now() + Duration::from_micros(micros));
            self.scheduler.begin_frame();
            while let Some(finished) = self.scheduler.run(deadline, &self.clock) {
                self.answered.extend(
                    self.tickets
                        .iter()
                        .position(|ticket| *ticket == finished.ticket),
                );
            }
        }
        self.steps
            .iter()
            .map(|steps| steps.swap(0, Relaxed))
            .collect()
    }
}

#[test]
fn batches_shrink_in_proportion_and_grow_back() {
    let mut rig = Rig::default();
    rig.submit(ENDLESS, 100, 0);
    rig.submit(ENDLESS, 1000, 0);
    assert_eq!(rig.frames(1, 5000), [100, 1000]);
    assert_eq!(rig.frames(1, 990), [90, 900]);
    assert_eq!(rig.frames(10, 550), [500, 5000]);
    assert_eq!(rig.frames(1, 5000), [100, 1000]);
}

#[test]
fn a_frame_ends_within_a_stride_of_its_deadline() {
    let mut rig = Rig::default();
    (0..1000).for_each(|_| rig.submit(ENDLESS, 0, 0));
    for _ in 0..50 {
        assert!((1500..1500 + 64).contains(&rig.frames(1, 1500).iter().sum::<u64>()));
    }
}

#[test]
fn searches_move_even_with_no_time() {
    let mut rig = Rig::default();
    rig.submit(500, 0, 0);
    rig.frames(10, 0);
    assert_eq!(rig.answered, [0]);
}

#[test]
fn long_searches_do_not_hold_up_a_short_one() {
    let mut rig = Rig::default();
    (0..200).for_each(|_| rig.submit(ENDLESS, 0, 0));
    rig.frames(200, 5000);
    rig.submit(2500, 0, 0);
    rig.frames(1, 5000);
    assert_eq!(rig.answered, [200]);
}

#[test]
fn a_higher_priority_goes_first_and_a_lower_one_still_gets_turns() {
    let mut rig = Rig::default();
    rig.submit(300, 0, 0);
    rig.submit(300, 0, 5);
    rig.submit(300, 0, -5);
    rig.frames(1, 5000);
    assert_eq!(rig.answered, [1, 0, 2]);
    rig.submit(ENDLESS, 0, -100);
    rig.submit(ENDLESS, 0, 100);
    let steps = rig.frames(100, 2000);
    assert!(steps[3] >= 20_000 && steps[4] >= 5 * steps[3], "{steps:?}");
}

#[test]
fn a_stream_of_new_requests_does_not_starve_an_old_one() {
    let mut rig = Rig::default();
    rig.submit(20_000, 0, 0);
    for _ in 0..2000 {
        (0..3).for_each(|_| rig.submit(900, 0, 0));
        rig.frames(1, 2000);
    }
    assert!(rig.answered.contains(&0));
}

#[test]
fn each_request_is_answered_once_unless_it_is_cancelled() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut rig = Rig::default();
    let mut cancelled = Vec::new();
    for _ in 0..500 {
        rig.submit(
            rng.u64(0..3000),
            [0, 1, 70, 5000][rng.usize(0..4)],
            rng.i32(-2..3),
        );
        let victim = rng.usize(0..rig.tickets.len());
        if rig
            .scheduler
            .cancel(rig.tickets[victim], &rig.clock)
            .is_some()
        {
            cancelled.push(victim);
        }
        rig.frames(1, rng.u64(0..1500));
    }
    rig.frames(3001, 5000);
    let mut all = [rig.answered, cancelled].concat();
    all.sort_unstable();
    assert_eq!(all, (0..500).collect::<Vec<_>>());
    assert!(rig.scheduler.is_empty());
}

#[test]
fn a_task_that_panics_is_answered_and_the_others_go_on() {
    let mut rig = Rig::default();
    let broken = Task::new(async |_| panic!("on purpose"));
    rig.tickets
        .push(rig.scheduler.submit(broken, Terms::default(), &rig.clock));
    rig.submit(10, 0, 0);
    rig.frames(1, 1000);
    assert_eq!(rig.answered, [0, 1]);
}

/// Runs frames of these lengths in milliseconds, and gives the last budget in microseconds.
fn budget_after(frames: impl IntoIterator<Item = f64>, limits: Limits) -> Option<u128> {
    let (mut budget, mut now) = (Budget::default(), Duration::ZERO);
    let budgets = frames.into_iter().map(|millis| {
        now += Duration::from_secs_f64(millis / 1e3);
        budget.begin_frame(now, limits)
    });
    budgets
        .fold(None, |_, last| last)
        .map(|time| (time.as_nanos() + 500) / 1000)
}

#[test]
fn the_budget_is_a_share_of_the_usual_frame_which_a_hitch_does_not_raise() {
    assert_eq!(budget_after([10.0; 60], Limits::default()), Some(3000));
    assert_eq!(
        budget_after([10.0; 60].into_iter().chain([500.0; 5]), Limits::default()),
        Some(3000)
    );
    assert_eq!(budget_after([0.01; 60], Limits::default()), Some(100));
    let time = Some(Duration::from_micros(700));
    assert_eq!(
        budget_after(
            [10.0; 60],
            Limits {
                time,
                ..Limits::default()
            }
        ),
        Some(700)
    );
    assert_eq!(
        budget_after(
            [10.0; 60],
            Limits {
                load: None,
                time: None
            }
        ),
        None
    );
}

#[test]
fn the_average_load_is_over_the_last_120_frames_with_any() {
    let mut budget = Budget::default();
    let spent = [9; 50]
        .into_iter()
        .chain([2, 0, 4, 0].into_iter().cycle().take(240))
        .chain([0]);
    for (frame, millis) in (0..).zip(spent) {
        budget.begin_frame(Duration::from_millis(10 * frame), Limits::default());
        budget.charge(Duration::from_millis(millis));
    }
    assert!(
        (budget.average_load() - 30.0).abs() < 0.01,
        "{}",
        budget.average_load()
    );
    assert_eq!(
        (budget.load(), budget.frame_time()),
        (0.0, Duration::from_millis(10))
    );
}
