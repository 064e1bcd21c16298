extends "res://support/scene_case.gd"
## Each assignment of a target ends in one `navigation_finished`. A stream gets one per arrival.

## Near ones, the same one twice, a far one, one in a wall and one in the air.
const POINTS := [
	Vector3(2, 0, 0),
	Vector3(1.8, 0, 0.2),
	Vector3(1.8, 0, 0.2),
	Vector3(1.6, 0, 0),
	Vector3(-2, 0, 1),
	Vector3(-8, 0, 0),
	Vector3(-8, 0, 0),
	Vector3(-3, 6, 0),
	Vector3(-3, 6.1, 0),
]


func test_a_patrol_that_sets_its_next_point_from_the_signal():
	for flags in [0, CONNECT_DEFERRED]:
		for navigator in await _navigators():
			var legs = []
			var go_on = func():
				legs.append(true)
				if legs.size() < POINTS.size():
					navigator.target_position = POINTS[legs.size()]
			navigator.navigation_finished.connect(go_on, flags)
			navigator.target_position = POINTS[0]
			await until(func(): return legs.size() >= POINTS.size(), 15)
			await physics_frames(30)
			check_eq(legs.size(), POINTS.size())
			navigator.get_parent().free()


func test_a_patrol_that_awaits_with_and_without_a_rest():
	for rest in [0, 1, 10]:
		for navigator in await _navigators():
			var finished = World.record(navigator.navigation_finished)
			_patrol(navigator, rest)
			await until(func(): return finished.size() >= POINTS.size(), 15, str(rest))
			await physics_frames(30)
			check_eq(finished.size(), POINTS.size())
			navigator.get_parent().free()


func test_a_target_that_is_set_in_every_tick_or_frame_gives_one_signal_per_arrival():
	for clock in [get_tree().physics_frame, get_tree().process_frame]:
		for navigator in await _navigators():
			var finished = World.record(navigator.navigation_finished)
			var reached = World.record(navigator.target_reached)
			for arrival in [1, 2]:
				for tick in 120:
					navigator.target_position = Vector3(3 * arrival, 0, tick * 0.0005)
					await clock
				check_eq([finished.size(), reached.size()], [arrival, arrival])
			await physics_frames(10)
			check_eq(finished.size(), 2, "the end of the stream is no arrival")
			navigator.get_parent().free()


func test_a_patrol_that_polls_gets_a_signal_for_each_of_many_near_points():
	for navigator in await _navigators():
		var finished = World.record(navigator.navigation_finished)
		var points = [2.0, 1.8, 1.6, 1.4, 1.7, -2.0]
		for _tick in 240:
			if navigator.is_navigation_finished() and points:
				navigator.target_position = Vector3.RIGHT * points.pop_front()
			await physics_frames(1)
		check_eq(finished.size(), 6)


func test_a_prey_that_strolls_or_hops_at_the_edge_floods_no_chaser():
	for way in [Vector3(0.005, 0, 0), Vector3.ZERO]:
		for navigator in await _navigators():
			var reached = World.record(navigator.target_reached)
			for tick in 300:
				var hop = 0.0 if way else absf(sin(tick / 18.0))
				navigator.target_position = Vector3(2, hop, 0) + way * tick
				await physics_frames(1)
			check(reached.size() in range(1, 11), str(reached.size()))


func test_a_timer_that_sets_a_reached_target_again_reads_it_as_reached():
	for navigator in await _navigators():
		navigator.target_position = Vector3.RIGHT * 0.5
		await navigator.navigation_finished
		var reached = World.record(navigator.target_reached)
		var before = navigator.get_agent_position()
		for count in 5:
			await physics_frames(10)
			check_eq(reached.size(), count)
			navigator.target_position = Vector3(0.5, 0, 0.1 * count)
			check(navigator.is_navigation_finished() and navigator.is_target_reached())
		check_near(navigator.get_agent_position(), before, 0.03)
		navigator.get_parent().free()


func test_a_near_target_behind_a_thin_wall_is_not_reached_through_it():
	ground()
	World.box(self, Vector3(0.05, 6, 4), Vector3(0.62, 0, 0))
	await ready_for_walkers()
	var strider = Strider.new(self, Vector3.ZERO)
	strider.navigator.target_position = Vector3(0.05, 0, 0)
	await strider.navigator.navigation_finished
	strider.navigator.target_position = Vector3(0.9, 0, 0)
	await strider.navigator.navigation_finished
	check(strider.position.x > 0.62, strider.describe())


func test_a_target_node_that_is_set_again_finishes_again():
	for navigator in await _navigators():
		var marker = Marker3D.new()
		add_child(marker)
		var finished = World.record(navigator.navigation_finished)
		for count in [1, 2]:
			navigator.target_node = marker
			await physics_frames(20)
			check_eq(finished.size(), count)


func _patrol(navigator, rest):
	for point in POINTS:
		navigator.target_position = point
		navigator.is_target_reachable()
		await navigator.navigation_finished
		await physics_frames(rest)


## One that a script moves, and one that a follower does.
func _navigators():
	if get_child_count() == 0:
		ground()
		World.box(self, Vector3(6, 20, 8), Vector3(-8, 0, 0))
		await ready_for_walkers()
	var walker = Walker.new(self, Vector3.ZERO, Vector3.ZERO)
	walker.navigator.target_desired_distance = 1
	walker.navigator.stop()
	return [Strider.new(self, Vector3.ZERO).navigator, walker.navigator]
