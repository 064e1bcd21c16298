extends "res://support/scene_case.gd"
## Bodies of any size take the steps that the map counts as walkable, and no others.

const NO_PHYSICS_THREAD := "slow, and following_test climbs there"


func test_scripted_walkers_cross_terraces_at_any_angle_and_speed():
	var random = RandomNumberGenerator.new()
	random.seed = 12
	var mapper = await _terraces(random)
	var striders = []
	while striders.size() < 60:
		var radius = [0.25, 0.4, 0.5][striders.size() % 3]
		var result = _random_trip(mapper, random, radius)
		if result.code == NavPathResult.FOUND:
			var origin = 0.9 * (striders.size() % 2)
			var strider = Strider.new(self, result.path[0] + Vector3.UP * 0.3, radius, origin)
			strider.speed = random.randf_range(1.5, 7)
			strider.navigator.target_position = result.path[-1]
			striders.append(strider)
	await eventually(func(): return striders.all(func(it): return it.navigator.get_result()))
	for _second in 25:
		await physics_frames(60 if striders else 0)
		for strider in striders.filter(func(it): return it.navigator.is_target_reached()):
			striders.erase(strider)
			strider.free()
	check_eq(striders.map(func(it): return it.describe()), [], "these never arrived")


func test_followers_of_any_scale_and_speed_take_a_step_up_and_down():
	ground()
	World.box(self, Vector3(10, 0.76, 40), Vector3(7, 0, 0), Basis(Vector3.UP, 0.2))
	await ready_for_walkers()
	var walkers = []
	for size in [0.3, 0.45, 0.6, 1.0, 2.5]:
		for speed in [1.0, 5.0]:
			walkers.append(Walker.new(self, Vector3(-1, 0.02, 0), Vector3(5, 0.38, 0)))
			walkers[-1].body.scale = Vector3.ONE * size
			walkers[-1].follower.speed = speed
	await eventually(func(): return walkers.all(func(it): return it.navigator.get_result()))
	await Walker.arrive(self, walkers, 10)
	for walker in walkers:
		walker.navigator.target_position = Vector3(-1, 0, 0)
	await Walker.arrive(self, walkers, 10)


func test_move_and_climb_takes_no_higher_step_and_no_steeper_slope():
	ground()
	World.slab(self, Vector3(4, 0.55, 3), Vector3(4, 0.55, -5))
	World.ramp(self, Vector3(2, 0, 5), 6, 60)
	World.slab(self, Vector3(12, 0.35, 3), Vector3(8, 0.35, 0))
	await ready_for_walkers()
	var striders = [-5, 5, 0].map(func(z): return Strider.new(self, Vector3(0, 0.02, z)))
	var collided = [false, false, false]
	for _tick in 120:
		await physics_frames(1)
		for index in 3:
			var strider = striders[index]
			strider.set_physics_process(false)
			strider.velocity = Vector3(3, strider.velocity.y - 9.8 / 60, 0)
			collided[index] = strider.navigator.move_and_climb()
	check(striders[0].position.x < 2 and striders[0].position.y < 0.1, striders[0].describe())
	check(striders[1].position.y < 0.45, striders[1].describe())
	check_near(striders[2].position, Vector3(6, 0.35, 0), 0.3)
	check(collided[0] and striders[2].is_on_floor())


func test_move_and_climb_lets_a_jump_run_its_course():
	ground()
	await ready_for_walkers()
	var strider = Strider.new(self, Vector3(-8, 0.02, 0))
	strider.navigator.target_position = Vector3(8, 0, 0)
	await physics_frames(20)
	strider.velocity.y = 5
	var heights = [0.0]
	for _tick in 70:
		await physics_frames(1)
		check(absf(strider.position.y - heights[-1]) < 0.12, "it is never put down in one go")
		heights.append(strider.position.y)
	check_near(heights.max(), 25 / (2 * 9.8), 0.1)


func test_move_and_climb_names_a_parent_that_it_cannot_move():
	var navigator = Navigator3D.new()
	add_child(navigator)
	expect_error("must be a CharacterBody3D")
	check_eq(navigator.move_and_climb(), false)


func test_a_body_that_grows_gets_a_path_for_its_new_size():
	ground()
	for side in [-1, 1]:
		World.box(self, Vector3(0.5, 12, 6), Vector3(0, 0, side * 4))
	await ready_for_walkers()
	var grow = [
		func(body): body.scale = Vector3.ONE * 3,
		func(body): body.get_child(0).shape = World.sphere(1.2),
		func(body): body.get_child(0).scale = Vector3.ONE * 3,
	]
	for change in grow:
		var navigator = Strider.new(self, Vector3(-8, 0.02, 0)).navigator
		navigator.get_parent().set_physics_process(false)
		navigator.get_parent().position.y = 1.85
		navigator.target_position = Vector3(8, 0, 0)
		check_near((await navigator.path_ready).length, 16, 0.1)
		await physics_frames(30)
		change.call(navigator.get_parent())
		await eventually(func(): return navigator.get_path_length() > 20)
		navigator.get_parent().free()


## Slabs and flights that are turned off the grid, with a ramp near the limit.
func _terraces(random):
	ground()
	for _slab in 14:
		var at = Vector3(random.randf_range(-11, 11), 0, random.randf_range(-11, 11))
		var size = Vector3(random.randf_range(2, 7), random.randf_range(0.2, 0.78), 5)
		World.box(self, size, at, Basis(Vector3.UP, random.randf() * TAU))
	for index in 2:
		var turned = Node3D.new()
		turned.rotation.y = 0.5 + index * 2.9
		add_child(turned)
		var foot = Vector3(3, 0, 0)
		var top = World.ramp(turned, foot, 3.0, 43) if index else World.stairs(turned, foot, 7, 0.3)
		World.slab(turned, Vector3(5, 0.3, 5), top + Vector3.RIGHT * 2.5)
	return await ready_for_walkers()


func _random_trip(mapper, random, radius):
	var ends = [0, 1].map(
		func(_end): return Vector3(random.randf_range(-11, 11), 2.2, random.randf_range(-11, 11))
	)
	return mapper.find_path(ends[0], ends[1], World.walker({agent_radius = radius}))
