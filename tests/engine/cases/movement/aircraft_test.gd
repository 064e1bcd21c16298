extends "res://support/movement_case.gd"
## Flyers with a turn radius, a climb limit and a least speed, judged by the tracks that they fly.

const Land := preload("res://support/land.gd")
const NO_PHYSICS_THREAD := "it reads the bodies' places in every tick"
const AIRCRAFT := ["plain sphere", "character sphere", "rigid sphere"]
const LIMITS := {min_turn_radius = 4.0, max_climb_angle = 25.0}
const MIN_SPEED := 6.0


func test_every_body_keeps_its_limits_in_a_canyon():
	ground(70)
	World.box(self, Vector3(2, 30, 36), Vector3(-8, 10, -12), Basis(Vector3.UP, 0.2))
	World.box(self, Vector3(2, 30, 36), Vector3(9, 10, 12), Basis(Vector3.UP, 0.2))
	await _sky()
	var planes = _launch(Vector3(-19, 3, -10), LIMITS)
	await _fly_through(planes, Vector3(20, 12, 10), 18)
	for plane in planes:
		_check_flight(plane)
		check_eq(plane.contacts(), [], plane.title)


func test_every_body_keeps_its_limits_over_hills():
	var hills = func(x, z): return 5 * sin(x / 9) * cos(z / 11) + 12 * exp(-(x - 40) ** 2 / 60)
	await _terrain(hills)
	var planes = _launch(Vector3(15, 10, 40), LIMITS)
	await _fly_through(planes, Vector3(65, 9, 45), 14)
	for plane in planes:
		_check_flight(plane)
		var depth = most(plane.track, func(at): return hills.call(at.x, at.z) - at.y)
		check(depth < -1.5, "%s is %.2f m over the ground" % [plane.title, -depth])


func test_with_no_target_it_circles_and_for_one_behind_it_turns_round():
	await _sky()
	var start = Vector3(0, 8, 0)
	var planes = _launch(start, LIMITS)
	await play(planes, 5)
	for plane in planes:
		check(most(plane.track, start.distance_to) < 14, plane.describe() + " has strayed")
		plane.go(plane.place() - plane.follower.get_velocity().normalized() * 3)
	var passes = planes.map(func(plane): return World.record(plane.navigator.target_reached))
	await play(planes, 14, func(plane): return passes[planes.find(plane)].size() > 1)
	for index in planes.size():
		check(passes[index].size() > 1, planes[index].describe() + " comes round again")
		_check_flight(planes[index])


func test_it_never_flies_tail_first():
	await _sky()
	var planes = _launch(Vector3(0, 8, 0), LIMITS) + _launch(Vector3(0, 8, 0), LIMITS, 0.0)
	var worst = {}
	for plane in planes:
		plane.go(Vector3(1, 12, 6))
	for _round in 70:
		await play(planes, 0.1)
		for plane in planes:
			var velocity = (plane.track[-1] - plane.track[-2]) / TICK
			if velocity.length() > 0.5:
				var angle = rad_to_deg(velocity.angle_to(-plane.body.global_basis.z))
				worst[plane] = maxf(worst.get(plane, 0.0), angle)
	for plane in planes:
		check_near(worst[plane], 0, 20, plane.title + ": from its nose to its course")


func test_a_path_starts_along_the_heading():
	var settings = World.settings(LIMITS)
	var from = Vector3(15, 8, 15)
	var to = Vector3(15, 8, 22)
	for mapper in [await _sky(), await _terrain(func(_x, _z): return 0.0)]:
		for heading in [Vector3.FORWARD, Vector3.LEFT * 20, Vector3(1, 0, 1)]:
			var solver = NavPathSolver.new()
			check_eq(solver.solve(mapper, from, to, settings, heading), OK)
			for result in [mapper.find_path(from, to, settings, heading), await solver.path_ready]:
				check_eq(result.code, NavPathResult.FOUND)
				check_near((result.path[1] - result.path[0]).angle_to(heading), 0, deg_to_rad(8))
		check_near(mapper.find_path(from, to, settings).length, 7, 0.01, "with no heading")


func test_with_no_room_to_turn_the_result_names_the_radius():
	var mapper = await World.baked(self, Vector3(30, 4, 4), 0.5)
	var settings = World.settings(LIMITS)
	var result = mapper.find_path(Vector3.ZERO, Vector3.LEFT * 10, settings, Vector3.RIGHT)
	check(result.code in [NavPathResult.INCOMPLETE, NavPathResult.UNREACHABLE], str(result.code))
	check("4.00 m" in result.description and "min_turn_radius" in result.description)
	result = mapper.find_path(Vector3.ZERO, Vector3.LEFT * 10, settings, Vector3.LEFT)
	check_eq(result.code, NavPathResult.FOUND)


func test_two_that_meet_head_on_pass_within_their_limits():
	await _sky()
	var east = _launch(Vector3(-14, 8, 0), LIMITS)
	var west = _launch(Vector3(14, 8, 0), LIMITS)
	for index in AIRCRAFT.size():
		for plane in [east[index], west[index]]:
			var to = plane.place() * Vector3(-1, 1, 1)
			plane.body.look_at(to)
			plane.navigator.avoidance_enabled = true
			plane.navigator.avoidance_layers = 1 << index
			plane.navigator.avoidance_mask = 1 << index
			plane.go(to)
	await play(east + west, 5)
	for index in AIRCRAFT.size():
		var gap = func(tick): return east[index].track[tick].distance_to(west[index].track[tick])
		var least = range(east[index].track.size()).map(gap).min()
		check(least > 1 and least < 6, "%s passes at %.2f m" % [east[index].title, least])
		_check_flight(east[index])
		_check_flight(west[index])


func test_it_keeps_its_preferred_height_over_a_plateau():
	ground(70)
	World.slab(self, Vector3(20, 3, 70), Vector3(10, 3, 0))
	await _sky()
	var planes = _launch(Vector3(-28, 1, 0), {preferred_height = 5.0}, 0.0)
	for plane in planes:
		plane.go(Vector3(18, 4, 0))
	await arrive(planes, 10)
	for plane in planes:
		for place in [Vector2(-14, 5), Vector2(7, 8)]:
			var over = plane.track.filter(func(at): return at.x > place.x)[0]
			check_near(over.y, place.y, 0.75, "%s at x = %d" % [plane.title, place.x])


func test_what_cannot_obey_the_limits_refuses_them():
	ground()
	var mapper = await _sky()
	var limits = LIMITS.merged({preferred_height = 3.0})
	for property in limits:
		for other in [{grid_type = NavPathSettings.GRID_SURFACE}, {floor_path = true}]:
			var settings = World.settings(other.merged({property: limits[property]}))
			var result = mapper.find_path(Vector3.UP, Vector3.ONE, settings)
			check_eq(result.code, NavPathResult.INVALID_REQUEST, property)
			check(property in result.description, result.description)
	var crowd = NavCrowd3D.new()
	crowd.settings = World.settings(LIMITS)
	add_child(crowd)
	var id = crowd.add_agent(Vector3.UP * 3)
	crowd.target_position = Vector3(5, 3, 0)
	expect_error("a crowd can't obey min_turn_radius")
	check_eq(await crowd.agents_failed, PackedInt64Array([id]))


func test_a_bad_limit_or_heading_is_refused():
	var mapper = await _sky()
	var settings = World.settings(LIMITS)
	var bad = {min_turn_radius = -1.0, max_climb_angle = 91.0, preferred_height = NAN}
	for property in bad:
		var good = settings.get(property)
		expect_error(property)
		settings.set(property, bad[property])
		check_eq(settings.get(property), good)
	var follower = NavFollower3D.new()
	expect_error("min_speed")
	follower.min_speed = -1
	check_eq(follower.min_speed, 0)
	follower.free()
	var result = mapper.find_path(Vector3.UP, Vector3.ONE, settings, Vector3.ONE * NAN)
	check_eq(result.code, NavPathResult.INVALID_REQUEST)
	check("heading" in result.description, result.description)


func _sky():
	var mapper = World.mapper(self, Vector3(60, 20, 60), 0.5)
	mapper.position.y = 9
	mapper.bake(false)
	await mapper.bake_finished
	mapper.find_path(Vector3.UP, Vector3.UP)
	return mapper


func _terrain(heights):
	var values = {size = Vector2(80, 80), samples_per_dimension = 40, height_provider = heights}
	return await Land.baked(self, values)


## One of each body, facing -Z.
func _launch(at, limits, min_speed := MIN_SPEED):
	var planes = []
	for build in AIRCRAFT:
		var plane = Mover.new(self, build, at, World.settings(limits), 0.5)
		plane.title += " with a min_speed of %d" % min_speed
		plane.follower.speed = 9
		plane.follower.min_speed = min_speed
		plane.navigator.target_desired_distance = 1
		planes.append(plane)
	return planes


## Flies until each has passed the target, and for two seconds more.
func _fly_through(planes, target, seconds):
	var passes = {}
	for plane in planes:
		passes[plane] = World.record(plane.navigator.target_reached)
		plane.go(target)
	await play(planes, seconds, func(plane): return passes[plane].size() > 0)
	await play(planes, 2)
	for plane in planes:
		check(passes[plane].size() > 0, plane.describe() + " has not arrived")
		check_near(plane.track.map(target.distance_to).min(), 0, 1, plane.title)


## Measures over spans of three ticks, from when it has had the time to gather speed.
func _check_flight(plane):
	var speeds = []
	var climbs = []
	var bends = []
	for tick in range(33, plane.track.size() - 3):
		var before = plane.track[tick] - plane.track[tick - 3]
		var after = plane.track[tick + 3] - plane.track[tick]
		speeds.append(after.length() / (3 * TICK))
		climbs.append(rad_to_deg(asin(absf(after.normalized().y))))
		bends.append(2 * before.angle_to(after) / (before.length() + after.length()))
	var title = plane.title + ": %s of %.2f"
	check(speeds.min() > MIN_SPEED * 0.99, title % ["a speed", speeds.min()])
	check(climbs.max() < LIMITS.max_climb_angle + 0.5, title % ["a climb", climbs.max()])
	check(1 / bends.max() > LIMITS.min_turn_radius * 0.98, title % ["a radius", 1 / bends.max()])
