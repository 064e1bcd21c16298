extends "res://support/scene_case.gd"
## Real bodies in the tight parts of buildings, with default voxels, turned off the grid.

const NO_PHYSICS_THREAD := "slow, and following_test walks there"
const Flyer := preload("res://support/flyer.gd")
const WEST := Vector3(-4, 0, 2)
const EAST := Vector3(4, 0, -1)


func test_a_door_with_ten_centimetres_to_spare_is_passed_and_not_touched():
	await _at_each_turn(func(level): _doorway(level, 0.9, 1.9), WEST, EAST)


func test_a_corridor_with_two_bends_is_too():
	var build = func(level):
		_span(level, Vector3(-2, 0, -20), Vector3(0.45, 3, -0.45))
		_span(level, Vector3(0.45, 0, -20), Vector3(2, 3, 2.55))
		_span(level, Vector3(-2, 0, 0.45), Vector3(-0.45, 3, 20))
		_span(level, Vector3(-0.45, 0, 3.45), Vector3(2, 3, 20))
	await _at_each_turn(build, WEST, EAST)


func test_open_treads_under_two_metres_of_headroom_are_climbed():
	var build = func(level):
		for step in 8:
			var foot = Vector3(step * 0.28, 0.18 * (step + 1), -20)
			_span(
				level, foot + Vector3.DOWN * 0.04, foot + Vector3(0.28 if step < 7 else 6.0, 0, 40)
			)
			_span(level, foot + Vector3.UP * 2.23, foot + Vector3(0.28, 3, 40))
	await _at_each_turn(build, WEST, Vector3(5, 1.44, 0))


# The treads' inner corners reach 0.22 m from the axis, so 0.93 m of their length is free.
func test_spiral_stairs_of_boxes_round_a_pole_are_climbed():
	var build = func(level):
		var pole = CylinderShape3D.new()
		pole.radius = 0.15
		pole.height = 12
		World.body(level, pole)
		for step in 16:
			var turn = Basis(Vector3.UP, step * TAU / 18)
			var top = Vector3.UP * 0.2 * (step + 1)
			var tread = top + turn * Vector3(0.575, -0.025, 0)
			World.box(level, Vector3(1.15, 0.05, 0.42), tread, turn)
			World.box(level, Vector3(0.05, 1, 0.42), top + turn * Vector3(1.175, 0.5, 0), turn)
		var exit = Basis(Vector3.UP, 15.8 * TAU / 18)
		World.box(level, Vector3(5, 0.05, 1.2), exit * Vector3(2.5, 3.375, -0.45), exit)
	var end = Basis(Vector3.UP, 15.8 * TAU / 18) * Vector3(4, 3.4, -0.45)
	await _at_each_turn(build, Vector3(1, 0, 4), end)


func test_spiral_stairs_of_wedges_with_less_than_three_metres_to_a_turn_are_climbed():
	var corners = []
	for y in [0.0, -0.05]:
		for side in [-1, 1]:
			corners += [Vector3(0, y, side * 0.01), Vector3(1.2, y, side * 0.25)]
	var wedge = ConvexPolygonShape3D.new()
	wedge.points = corners
	var build = func(level):
		var pole = CylinderShape3D.new()
		pole.radius = 0.1
		pole.height = 16
		World.body(level, pole)
		for step in 24:
			var turn = Basis(Vector3.UP, step * TAU / 16)
			var top = Vector3.UP * 0.18 * (step + 1)
			World.body(level, wedge, top, turn)
			if step > 1:
				World.box(level, Vector3(0.06, 1, 0.4), top + turn * Vector3(1.03, 0.5, 0), turn)
	var end = Basis(Vector3.UP, 21 * TAU / 16) * Vector3(0.55, 3.96, 0)
	await _at_each_turn(build, Vector3(3, 0, 3), end)


func test_a_plank_is_crossed_even_if_it_is_narrower_than_the_body():
	for width in [0.9, 0.55]:
		var build = func(level):
			_span(level, Vector3(-6, 2.8, -3), Vector3(-2, 3, 3))
			_span(level, Vector3(2, 2.8, -3), Vector3(6, 3, 3))
			_span(level, Vector3(-2, 2.9, -width / 2), Vector3(2, 3, width / 2))
		await _at_each_turn(build, WEST + Vector3.UP * 3, EAST + Vector3.UP * 3)


func test_a_follower_of_any_shape_takes_a_full_step_in_many_small_moves():
	ground()
	World.slab(self, Vector3(10, 0.38, 30), Vector3(5, 0.38, 0))
	await ready_for_walkers()
	var walkers = Flyer.KINDS.map(func(kind): return Walker.new(self, WEST, EAST, kind))
	var cylinder = CylinderShape3D.new()
	cylinder.radius = 0.4
	cylinder.height = 1.8
	walkers.append(Walker.new(self, WEST, EAST))
	walkers[-1].body.get_child(0).shape = cylinder
	for target in [EAST + Vector3.UP * 0.38, WEST]:
		for walker in walkers:
			walker.navigator.target_position = target
		await Walker.arrive(self, walkers, 10)
	for walker in walkers:
		check(walker.jolt < 0.18, "%.2f m in a tick: %s" % [walker.jolt, walker.describe()])


func test_a_level_that_is_tilted_after_its_bake_is_walked():
	var level = Node3D.new()
	add_child(level)
	ground(30, level)
	_doorway(level, 1.0, 2.2)
	await World.baked_with(level, {})
	for degrees in [0.5, 8.0, 15.0]:
		level.rotation_degrees = Vector3(degrees, 0, degrees / 2)
		await physics_frames(3)
		var walker = Walker.new(self, level.basis * WEST + Vector3.UP * 0.05, level.basis * EAST)
		await Walker.arrive(self, [walker], 10)
		check_eq(walker.walls, [])
		check_near(walker.body.basis.y.angle_to(level.basis.y), 0.0, 0.01)


func test_a_kerb_that_lies_aslant_pushes_nobody_into_a_wall():
	ground()
	for side in [-1, 1]:
		World.box(self, Vector3(6, 3, 0.2), Vector3(0, 0, side * 0.55))
	World.box(self, Vector3(0.5, 0.3, 4), Vector3.ZERO, Basis(Vector3.UP, PI / 4))
	await ready_for_walkers()
	var walker = Walker.new(self, Vector3.LEFT * 4, Vector3.RIGHT * 4)
	var aside = 0.0
	for _tick in 240:
		await physics_frames(1)
		aside = maxf(aside, absf(walker.body.position.z))
	check(walker.navigator.is_target_reached(), walker.describe())
	check_near(aside, 0.0, 0.04)


func test_a_door_that_keeps_swinging_is_passed_when_it_is_open():
	ground()
	_doorway(self, 1.0, 2.1)
	var hinge = AnimatableBody3D.new()
	var leaf = BoxShape3D.new()
	leaf.size = Vector3(0.04, 2, 0.96)
	World.add_shape(hinge, leaf, Vector3(0, 1.02, 0.5))
	hinge.position = Vector3(0.13, 0, -0.52)
	hinge.add_child(NavObstacle3D.new())
	add_child(hinge)
	await ready_for_walkers()
	var swing = create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for angle in [PI * 0.6, 0.0]:
		swing.tween_property(hinge, "rotation:y", angle, 2.5).set_trans(Tween.TRANS_SINE)
	var walkers = range(12).map(
		func(index): return Walker.new(self, WEST + Vector3.LEFT * index * 0.8, EAST * 2)
	)
	await Walker.arrive(self, walkers, 30)
	swing.kill()


func test_among_two_hundred_moving_obstacles_every_walker_gets_a_path_and_arrives():
	ground(60)
	await ready_for_walkers(Vector3(60, 10, 60))
	var random = RandomNumberGenerator.new()
	random.seed = 4
	var carousel = Node3D.new()
	add_child(carousel)
	for _index in 200:
		var obstacle = NavObstacle3D.new()
		obstacle.size = Vector3(0.6, 2, 0.6)
		obstacle.position = Vector3(random.randf_range(-20, 20), 1, random.randf_range(-20, 20))
		carousel.add_child(obstacle)
	var turning = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	turning.tween_property(carousel, "rotation:y", 4.0, 60)
	var walkers = range(30).map(
		func(index):
			return Walker.new(self, Vector3(-28, 0, index - 15), Vector3(28, 0, 15 - index))
	)
	await Walker.arrive(self, walkers, 50)
	turning.kill()


## Walks there and back, in a level at each of three turns and offsets.
func _at_each_turn(build, from, to):
	for trial in 3:
		var holder = Node3D.new()
		var level = Node3D.new()
		level.transform = Transform3D(Basis(Vector3.UP, trial * 0.41), Vector3.ONE * 0.07 * trial)
		holder.add_child(level)
		add_child(holder)
		ground(40, level)
		build.call(level)
		await World.baked_with(holder, {}, Vector3(20, 14, 20))
		var walker = Walker.new(holder, level.transform * from, level.transform * to)
		await Walker.arrive(self, [walker], 20)
		walker.navigator.target_position = level.transform * from
		await Walker.arrive(self, [walker], 20)
		check_eq(
			[walker.walls, walker.jolt < 0.18], [[], true], "turn %d: %f" % [trial, walker.jolt]
		)
		holder.free()


## A wall across x = 0, with an opening about z = 0.
func _doorway(level, width, height):
	_span(level, Vector3(-0.1, 0, -20), Vector3(0.1, 4, -width / 2))
	_span(level, Vector3(-0.1, 0, width / 2), Vector3(0.1, 4, 20))
	_span(level, Vector3(-0.1, height, -1), Vector3(0.1, 4, 1))


func _span(level, low, high):
	World.box(level, high - low, (low + high) / 2)
