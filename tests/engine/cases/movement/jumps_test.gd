extends "res://support/movement_case.gd"
## Jumps as bodies fly them: on a course, on to things that move, and through a NavLink3D.

const NO_PHYSICS_THREAD := "it reads the bodies' places in every tick"
const LIMITS := {jump_height = 1.5, jump_distance = 3.5, drop_height = 3.0}
const JUMPERS := ["plain", "character", "rigid capsule", "rigid cylinder locked"]
const START := Vector3(-9, 0, 0)
const GOAL := Vector3(9, -0.5, 0)
const WEST := Vector3(-5, 0, 0)
const EAST := Vector3(5, 0, 0)


func test_every_body_runs_a_course_on_ballistic_arcs_that_touch_nothing():
	await _course()
	var walkers = _send(JUMPERS, START, GOAL)
	await arrive(walkers, 12)
	for walker in walkers:
		var types = walker.take_offs.map(func(details): return details.link_type)
		check_eq(types.size(), 4, walker.title + str(types))
		check_eq([types[0], types[-1]], [NavLink3D.LINK_JUMP, NavLink3D.LINK_DROP], walker.title)
		_check_flights(walker, 9.8)


func test_the_arcs_follow_the_gravity_of_an_area_and_of_a_body():
	await _course()
	var moon = Area3D.new()
	moon.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	moon.gravity = 4
	moon.collision_mask = 2
	World.add_shape(moon, World.sphere(30))
	add_child(moon)
	var light = _send(["character", "rigid capsule"], START, GOAL)
	for walker in light:
		walker.body.collision_layer = 2
	var heavy = _send(["rigid capsule"], START, GOAL)
	heavy[0].body.gravity_scale = 3
	heavy[0].body.mass = 80
	await arrive(light + heavy, 16)
	for walker in light + heavy:
		_check_flights(walker, 4.0 if walker in light else 3 * 9.8)


func test_a_body_that_is_pushed_in_the_air_falls_and_tries_again():
	await _pit()
	var walkers = _send(["character", "rigid capsule"], WEST, EAST)
	await play(walkers, 4, func(walker): return walker.take_offs.size() > 0)
	await play(walkers, 0.1)
	walkers[0].body.velocity += Vector3(-4, 0, 2)
	walkers[1].body.apply_central_impulse(Vector3(-4, 0, 2))
	await arrive(walkers, 10)
	walkers.map(_check_miss)


func test_a_body_that_hits_another_in_the_air_falls_and_tries_again():
	await _pit()
	var walkers = _send(["character", "rigid capsule", "rigid cylinder locked"], WEST, EAST)
	var blocker = World.box(self, Vector3(0.3, 3, 6), Vector3(0.5, 1.5, 0))
	await play(walkers, 6, func(walker): return walker.landings.size() > 0)
	blocker.free()
	await arrive(walkers, 10)
	walkers.map(_check_miss)


func test_a_cat_jumps_where_a_knight_takes_the_ramp():
	ground(20)
	World.slab(self, Vector3(6, 1.2, 14), Vector3(4, 1.2, 0))
	World.ramp(self, Vector3(1 - 2.4 * cos(PI / 6), 0, 5.5), 2.4, 30)
	var small = {link_agent_radius = 0.2, link_agent_height = 0.5}
	var mapper = await map_for(self, World.walker(), Vector3(18, 10, 16), LIMITS.merged(small))
	var cats = []
	var knights = []
	for build in BODIES:
		cats.append(Mover.new(self, build, Vector3(-3, 0, -4), World.walker(), 0.2, 0.5))
		knights.append(
			Mover.new(self, build, Vector3(-3, 0, -4), World.walker({max_jump_height = 0.5}))
		)
	mapper.find_path(WEST, WEST, cats[0].navigator.settings)
	for walker in cats + knights:
		walker.go(Vector3(4, 1.2, -4))
	await arrive(cats + knights, 10)
	for walker in cats + knights:
		check_eq(walker.take_offs.size(), 1 if walker in cats else 0, walker.title)
	cats.map(_check_flights.bind(9.8))


func test_a_crate_is_a_step_to_a_ledge_that_is_too_high():
	ground(20)
	World.slab(self, Vector3(6, 2.4, 8), Vector3(4, 2.4, 0))
	await map_for(self, World.walker(), Vector3(16, 12, 10), LIMITS)
	var walkers = _send(JUMPERS, WEST, Vector3(4, 2.4, 0))
	await play(walkers, 4, func(walker): return walker.navigator.is_navigation_finished())
	check(not walkers.any(has_arrived))
	World.slab(self, Vector3(1.5, 1.2, 1.5), Vector3(0.2, 1.2, 2.5)).add_child(NavObstacle3D.new())
	await arrive(walkers, 10)
	for walker in walkers:
		check_eq(
			walker.landings.map(func(it): return snappedf(it.position.y, 1.2)),
			[1.2, 2.4],
			walker.title
		)
		check(not walker.landings.any(func(details): return details.missed), walker.describe())


func test_every_body_jumps_on_to_and_off_stairs_where_it_rests_on_the_next_tread():
	var flights = [[0.18, 0.28], [0.35, 0.6], [0.39, 0.9]]
	var trips = []
	for index in flights.size():
		var rise = flights[index][0]
		var tread = flights[index][1]
		var island = Node3D.new()
		island.position.x = 14 * (index - 1)
		island.rotation_degrees.y = 20 * index
		add_child(island)
		World.slab(island, Vector3(4, 1, 8), Vector3(3, 0.5, 1))
		for step in 6:
			var top = Vector3(-2.5, rise * step, tread * step)
			World.slab(island, Vector3(3, 1 + top.y, tread), top)
			if step % 2 == 1:
				trips.append([Vector3(3, 0.5, top.z), top].map(island.to_global))
	await map_for(self, World.walker(), Vector3(42, 12, 16), LIMITS)
	var walkers = []
	for trip in trips:
		for build in JUMPERS + ["character cylinder", "character box"]:
			walkers.append(Mover.new(self, build, trip[0], World.walker()))
	for end in [1, 0]:
		for index in walkers.size():
			walkers[index].go(trips[index * trips.size() / walkers.size()][end])
		await arrive(walkers, 6)
	for walker in walkers:
		var misses = walker.landings.map(func(details): return details.missed)
		check_eq(misses, [false, false], walker.describe())


func test_every_body_runs_up_a_ramp_to_drop_off_its_end():
	ground(20)
	var top = World.ramp(self, Vector3(-4, 0, 0), 4, 25)
	await map_for(self, World.walker(), Vector3(16, 10, 10), {drop_height = 3.0})
	var walkers = _send(JUMPERS + ["rigid box"], top + Vector3(-1.5, -0.45, 0), EAST)
	await arrive(walkers, 4)
	for walker in walkers:
		check_eq(walker.landings.map(func(it): return it.missed), [false], walker.describe())


func test_every_body_takes_a_ferry():
	for side in [-1, 1]:
		World.slab(self, Vector3(4, 1, 4), Vector3(side * 8, 0, 0))
	var course = func(time): return Vector3.RIGHT * -4 * cos(time * 0.8 + 2)
	await _ride(course, Vector3(-8, 0, 0), Vector3(8, 0, 0))


func test_every_body_takes_a_lift():
	World.slab(self, Vector3(4, 1, 4), Vector3(-4, 0, 0))
	World.slab(self, Vector3(4, 1, 4), Vector3(4, 5, 0))
	var course = func(time): return Vector3.UP * 2.5 * (1 - cos(time * 0.8 + 3))
	await _ride(course, Vector3(-4, 0, 0), Vector3(4, 5, 0))


func test_a_body_lands_on_time_on_a_lift_that_sets_off_under_it():
	var walkers = await _board_a_rising_lift()
	await play(walkers, 1)
	for walker in walkers:
		if check(walker.landings.size() > 0, walker.describe() + " has not landed"):
			var seconds = (walker.landings[0].tick - walker.take_offs[0].tick) * TICK
			check_near(seconds, walker.take_offs[0].duration, 3 * TICK, walker.title)
			check_eq(walker.landings[0].missed, false, walker.title)


func test_a_body_that_is_pushed_over_a_rising_lift_lands_on_it():
	var walkers = await _board_a_rising_lift()
	await play(walkers, 0.15)
	walkers[0].body.velocity += Vector3(2, 0, 0)
	walkers[1].body.apply_central_impulse(Vector3(2, 0, 0))
	await play(walkers, 0.8)
	for walker in walkers:
		var misses = walker.landings.map(func(details): return details.missed)
		check_eq(misses.slice(0, 1), [true], walker.describe())


func test_jump_height_is_saved_with_the_bake_and_makes_it_stale():
	var mapper = await _course()
	var folder = DirAccess.create_temp("voxnav")
	for file in ["map.tres", "map.res"]:
		var path = folder.get_current_dir().path_join(file)
		check_eq(ResourceSaver.save(mapper.data, path), OK)
		var links = mapper.get_links().size()
		mapper.data = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		check_eq([mapper.data.jump_height, mapper.data.is_stale()], [1.5, false], file)
		check_eq(mapper.get_links().size(), links, file)
		check_eq(mapper.find_path(START, GOAL, World.walker()).code, NavPathResult.FOUND, file)
	for height in [0.0, 1.0, 1.5]:
		mapper.data.jump_height = height
		check_eq(mapper.data.is_stale(), height != 1.5, str(height))
	mapper.data.jump_height = 0
	mapper.bake(false)
	await mapper.bake_finished
	check_eq(mapper.find_path(START, GOAL, World.walker()).code, NavPathResult.INCOMPLETE)


func test_a_link_over_a_fence_is_crossed_as_its_traversal_says():
	ground(20)
	var fence = World.slab(self, Vector3(0.2, 1, 20), Vector3.UP)
	var mapper = await map_for(self, World.walker(), Vector3(14, 10, 6))
	var link = NavLink3D.new()
	link.start_position = Vector3(-1.5, 0, 0)
	link.end_position = Vector3(1.5, 0, 0)
	add_child(link)
	var manners = {
		NavLink3D.TRAVERSE_AUTO: "jump",
		NavLink3D.TRAVERSE_STRAIGHT: "line",
		NavLink3D.TRAVERSE_JUMP: "jump",
		NavLink3D.TRAVERSE_CLIMB: "climb",
		NavLink3D.TRAVERSE_TELEPORT: "teleport",
	}
	for traversal in manners:
		link.traversal = traversal
		var walkers = _send(BODIES, WEST * 0.6, EAST * 0.6)
		var crowd = NavCrowd3D.new()
		crowd.settings = World.walker()
		add_child(crowd)
		var id = crowd.add_agent(WEST * 0.6)
		crowd.target_position = EAST * 0.6
		var arrivals = World.record(crowd.agents_arrived)
		var track = []
		for _tick in 480:
			await play(walkers, TICK)
			track.append(crowd.get_agent_position(id))
			if arrivals and walkers.all(has_arrived):
				break
		check_eq([arrivals.size(), _manner(track)], [1, manners[traversal]], "a crowd")
		for walker in walkers:
			var title = "%s by traversal %d" % [walker.describe(), traversal]
			check_eq(
				[has_arrived(walker), _manner(walker.track)], [true, manners[traversal]], title
			)
			check_eq(walker.take_offs.size(), int(manners[traversal] == "jump"), title)
			if traversal != NavLink3D.TRAVERSE_STRAIGHT:
				check_eq(walker.contacts(0.03), [], title)
			walker.body.free()
		crowd.free()


func test_a_script_may_free_the_body_or_disable_the_follower_as_it_takes_off():
	await _pit()
	var freed = _send(BODIES, WEST, EAST)
	var orphaned = _send(BODIES, WEST, EAST)
	var halted = _send(BODIES, WEST, EAST)
	for index in BODIES.size():
		freed[index].follower.took_off.connect(freed[index].body.queue_free.unbind(1))
		var body = orphaned[index].body
		orphaned[index].follower.took_off.connect(remove_child.bind(body).unbind(1))
		var halt = halted[index].follower.set.bind("enabled", false).unbind(1)
		halted[index].follower.took_off.connect(halt, CONNECT_ONE_SHOT)
	await play(halted, 2.5)
	for index in BODIES.size():
		check(not is_instance_valid(freed[index].body))
		check_eq([orphaned[index].body.is_inside_tree(), orphaned[index].landings], [false, []])
		orphaned[index].body.free()
		check_eq([halted[index].take_offs.size(), halted[index].landings], [1, []])
		if not halted[index].body is RigidBody3D:
			check_near(halted[index].place(), halted[index].take_offs[0].position, 0.15)
		halted[index].follower.enabled = true
	await arrive(halted, 10)


## A hop up, a gap up, a gap down and a drop, turned off the grid about the line between its ends.
func _course():
	var tops = [START, Vector3(-5, 1.2, 0), Vector3(0, 2.2, 0), Vector3(5, 1.5, 0), GOAL]
	for index in 5:
		var size = Vector3([5, 3.5, 3, 3.5, 5][index], 3, 3)
		World.slab(self, size, tops[index]).rotation_degrees.y = [0, 10, -15, 8, 0][index]
	return await map_for(self, World.walker(), Vector3(24, 14, 6), LIMITS)


## A gap that is worth a jump, with a bottom from which a walker can hop out.
func _pit():
	World.slab(self, Vector3(16, 1, 12), Vector3.DOWN * 1.2)
	for side in [-1, 1]:
		World.slab(self, Vector3(6, 1.2, 12), Vector3(side * 4.1, 0, 0))
	await map_for(self, World.walker(), Vector3(16, 10, 12), LIMITS)


func _send(builds, from, to):
	var walkers = builds.map(func(build): return Mover.new(self, build, from, World.walker()))
	for walker in walkers:
		walker.go(to)
	return walkers


## Sends walkers by a platform whose top is at `course` of the time.
func _ride(course, from, to):
	var platform = Carrier.new(self, Vector3(3, 0.5, 3), course.call(0))
	platform.add_child(NavObstacle3D.new())
	await map_for(
		self, World.walker(), Vector3(22, 18, 6), {jump_height = 1.0, jump_distance = 2.5}
	)
	platform.course = func(time): return Transform3D(Basis(), course.call(time) - course.call(0))
	var walkers = _send(JUMPERS, from, to)
	await arrive(walkers, 14)
	for walker in walkers:
		var misses = walker.landings.map(func(details): return details.missed)
		check_eq(misses, [false, false], walker.describe())
		check_near(walker.track[-1], to, 0.55, walker.title)


## Returns a character and a rigid body that have just taken off, for a lift that now rises.
func _board_a_rising_lift():
	World.slab(self, Vector3(4, 1, 4), Vector3(-4, 0, 0))
	var lift = Carrier.new(self, Vector3(3, 0.5, 3), Vector3.ZERO)
	lift.add_child(NavObstacle3D.new())
	await map_for(self, World.walker(), Vector3(14, 18, 6), LIMITS)
	var walkers = _send(["character", "rigid capsule"], Vector3(-4, 0, 0), Vector3.ZERO)
	await play(walkers, 4, func(walker): return walker.take_offs.size() > 0)
	lift.course = func(time): return Transform3D(Basis(), Vector3.UP * 3 * time)
	return walkers


## Checks each flight against its signals, and against the parabola that they announce.
func _check_flights(walker, gravity):
	check(walker.take_offs.size() > 0, walker.describe() + " never jumped")
	if not check_eq(walker.landings.size(), walker.take_offs.size(), walker.describe()):
		return
	for index in walker.take_offs.size():
		var start = walker.take_offs[index]
		var end = walker.landings[index]
		var title = "%s under %.1f m/s², flight %d" % [walker.title, gravity, index]
		var flown = walker.track.slice(start.tick, end.tick + 1)
		var fall = Vector3.DOWN * gravity
		var time = start.duration
		var exit = start.link_exit_position
		check_eq([end.missed, end.link_type], [false, start.link_type], title)
		check_near(end.link_exit_position, exit, 0.001, title + ": exit")
		check_near(end.position, exit, 0.15, title + ": landing")
		check_near(flown[0], start.position, 0.2, title + ": take-off")
		check_near((end.tick - start.tick) * TICK, time, 3 * TICK, title + ": duration")
		check_near(
			start.position + start.velocity * time + fall * time * time / 2, exit, 0.05, title
		)
		check_near(
			end.velocity, start.velocity + fall * time, 2.5 * gravity * TICK, title + ": velocity"
		)
		var top = most(flown, func(at): return at.y)
		check_near(top - start.position.y, start.height, 0.05, title + ": height")
		var errors = []
		for tick in range(3, flown.size() - 4):
			var acceleration = (flown[tick + 1] - 2 * flown[tick] + flown[tick - 1]) / TICK / TICK
			errors.append(acceleration.distance_to(fall))
		check_near(errors.max(), 0, 0.05 * gravity, title + ": acceleration")
		check_eq(walker.contacts(0.005, start.tick + 2, end.tick - 2), [], title + ": contacts")


func _check_miss(walker):
	var misses = walker.landings.map(func(details): return details.missed)
	check_eq([misses.front(), misses.back()], [true, false], walker.describe() + str(misses))
	check_eq(walker.take_offs.size(), misses.size(), walker.title)


## How a track crosses the fence.
func _manner(track) -> String:
	var steps = range(1, track.size()).map(func(tick): return track[tick] - track[tick - 1])
	if most(steps, func(step): return step.length()) > 2:
		return "teleport"
	if most(track, func(at): return at.y) < 0.1:
		return "line"
	var upright = steps.filter(func(step): return step.y > 0.01 and absf(step.x) < 0.001)
	return "climb" if upright.size() > 3 else "jump"
