//! The scheduler and the budget, on a clock that only steps move.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use voxnav_core::exec::{
    Budget, Clock, Limits, Scheduler, ScratchMemory, Task, TaskOptions, Ticket, Workers,
};

/// A clock in microseconds. Each step of a task advances it by one.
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
        let task = Task::new(async move |counter| {
            for _ in 0..length {
                clock.0.fetch_add(1, Relaxed);
                steps.fetch_add(1, Relaxed);
                counter.step().await;
            }
        });
        self.tickets.push(self.scheduler.submit(
            task,
            TaskOptions {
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
fn nothing_runs_while_halted_and_everything_resumes() {
    let mut rig = Rig::default();
    rig.submit(1500, 0, 0);
    assert_eq!(rig.frames(1, 640), [640]);
    rig.submit(10, 0, 0);
    for _ in 0..5 {
        rig.scheduler.begin_halted_frame();
        assert!(rig.scheduler.run(None, &rig.clock).is_none());
    }
    assert_eq!(rig.frames(0, 0), [0, 0]);
    assert_eq!(rig.frames(1, 5000), [860, 10]);
    assert_eq!(rig.answered.len(), 2);
}

#[test]
fn large_searches_take_turns_at_memory_while_small_ones_go_on() {
    let memory = Arc::new(ScratchMemory::new(10_000, 200));
    let (mut scheduler, clock) = (Scheduler::with_memory(memory.clone()), FakeClock::default());
    let mut submit = |bytes| {
        let task = Task::new(async move |counter| {
            for held in 0..bytes {
                counter.hold_memory(held).await;
                counter.step().await;
            }
            bytes
        });
        scheduler.submit(
            task,
            TaskOptions {
                batch_size: 100,
                priority: 0,
            },
            &clock,
        )
    };
    (0..50).for_each(|_| _ = submit(5000));
    submit(200);
    let (mut answers, mut most_held) = (Vec::new(), 0);
    while !scheduler.is_empty() {
        scheduler.begin_frame();
        answers.extend(std::iter::from_fn(|| scheduler.run(None, &clock)?.value));
        most_held = most_held.max(memory.held());
    }
    assert_eq!((answers[0], answers.len(), memory.held()), (200, 51, 0));
    assert!(most_held <= 10_000 + 51 * 200 + 5000, "{most_held}");
}

#[test]
fn with_threads_coming_and_going_each_request_is_answered_once_and_keeps_to_its_batch() {
    let workers = Workers::new(4).unwrap();
    let (mut rig, mut rng) = (Rig::default(), fastrand::Rng::with_seed(9));
    for index in 0..200 {
        rig.submit(
            rng.u64(0..4000),
            if index == 0 { 7 } else { 0 },
            rng.i32(0..3),
        );
    }
    let mut ended: Vec<_> = (1..200).step_by(9).collect();
    for frame in 1.. {
        match rng.u8(0..8) {
            0 => rig.scheduler.begin_frame(),
            1 => rig.scheduler.begin_halted_frame(),
            _ => rig.scheduler.begin_threaded_frame(&workers.handle()),
        }
        if frame == 1 {
            assert!(ended.iter().all(|index| {
                rig.scheduler
                    .cancel(rig.tickets[*index], &rig.clock)
                    .is_some()
            }));
        }
        while let Some(finished) = rig.scheduler.run(Some(rig.clock.now()), &rig.clock) {
            ended.extend(
                rig.tickets
                    .iter()
                    .position(|ticket| *ticket == finished.ticket),
            );
        }
        assert!(rig.steps[0].load(Relaxed) <= 7 * frame);
        if rig.scheduler.is_empty() {
            break;
        }
    }
    ended.sort_unstable();
    assert_eq!(ended, (0..200).collect::<Vec<_>>());
}

#[test]
fn time_spent_outside_the_tick_is_taken_from_the_next_one() {
    let (mut budget, micros) = (Budget::default(), Duration::from_micros);
    let limits = Limits {
        load: None,
        time: Some(micros(4000)),
    };
    budget.begin_frame(micros(0), limits);
    budget.charge_ahead(micros(1500));
    assert_eq!(budget.time_ahead(), Some(micros(500)));
    assert_eq!(
        budget.begin_frame(micros(10_000), limits),
        Some(micros(2500))
    );
    assert_eq!(budget.solver_time(), micros(1500));
    assert_eq!(
        budget.begin_frame(micros(20_000), limits),
        Some(micros(4000))
    );
}

#[test]
fn a_task_that_panics_is_answered_and_the_others_go_on() {
    let mut rig = Rig::default();
    let broken = Task::new(async |_| panic!("on purpose"));
    rig.tickets.push(
        rig.scheduler
            .submit(broken, TaskOptions::default(), &rig.clock),
    );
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
