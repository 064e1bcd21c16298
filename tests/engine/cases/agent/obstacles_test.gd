extends "res://test_case.gd"

const World := preload("res://support/world.gd")
const WEST := Vector3(-6, 0, 0)
const EAST := Vector3(6, 0, 0)


func obstacle_on(parent, values := {}):
	var node = NavObstacle3D.new()
	for key in values:
		node.set(key, values[key])
	parent.add_child(node)
	return node


func crate(at, values := {}, size := Vector3(2, 2, 2)):
	return obstacle_on(World.box(self, size, at), values)


func value_at(mapper, position):
	return mapper.get_blocking(mapper.world_to_voxel(position))


func values(mapper):
	var found = PackedFloat32Array()
	var size = mapper.data.get_dimensions()
	for index in size.x * size.z:
		found.append(mapper.get_blocking(Vector3i(index % size.x, size.y / 2, index / size.x)))
	return found


func test_a_door_is_not_baked_and_closes_and_opens_the_way():
	var door = crate(Vector3.ZERO, {}, Vector3(0.2, 30, 30))
	var mapper = await World.baked(self)
	await physics_frames(1)
	check_eq(mapper.data.get_stats().blocked, 0)
	check(not mapper.is_reachable(WEST, EAST))
	var changes = World.record(mapper.map_changed)
	door.get_parent().position.z = 17
	await physics_frames(1)
	var path = mapper.find_path(Vector3(-6, 0, 6), Vector3(6, 0, 6))
	check_eq(path.code, NavPathResult.FOUND)
	await physics_frames(2)
	await frames(1)
	check_eq(World.first_contact(self, path.path, World.sphere(0.5)) if can_cast() else -1, -1)
	check(changes.size() == 1 and changes[0].has_point(Vector3.ZERO), str(changes))


func can_cast():
	return not ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread")


func test_hard_case_18_the_map_is_as_baked_again_however_obstacles_leave():
	World.box(self, Vector3(1, 20, 6))
	var mapper = await World.baked(self)
	var baked = values(mapper)
	for order in [[0, 1, 2, 3], [3, 1, 0, 2]]:
		var carver = crate(Vector3(0, 0, 0.5), {carve = true, blocking_value = 0.0})
		var solid = crate(Vector3(1, 0, 0))
		var smoke = crate(Vector3(2, 0, 0), {blocking_value = 0.5})
		var other = crate(Vector3(1, 0, 1))
		await physics_frames(1)
		check_eq(value_at(mapper, Vector3(-0.3, 0, 0.1)), 0.0, "carved")
		check_eq(value_at(mapper, Vector3(0.3, 0, -0.1)), 1.0, "solid in a carved place")
		check_eq(value_at(mapper, Vector3(1.5, 0, -0.5)), 1.0, "the highest")
		check_eq(value_at(mapper, Vector3(2.5, 0, -0.5)), 0.5)
		var leave = [
			carver.get_parent().free,
			func(): solid.get_parent().position.x = 500,
			func(): smoke.enabled = false,
			other.queue_free,
		]
		for index in order:
			check(values(mapper) != baked or index == order[-1])
			leave[index].call()
			await physics_frames(2)
		check(values(mapper) == baked)


func test_it_has_the_real_shape_or_the_box_round_it_and_turns():
	var mapper = await World.baked(self)
	var ball = obstacle_on(World.body(self, World.sphere(2.0), WEST))
	var beam = crate(EAST, {}, Vector3(6, 1, 1))
	await physics_frames(1)
	check_eq([value_at(mapper, WEST), value_at(mapper, WEST + Vector3.ONE * 1.8)], [1.0, 0.0])
	ball.use_bounding_box = true
	beam.get_parent().rotate_y(PI / 2)
	await physics_frames(1)
	check_eq(value_at(mapper, WEST + Vector3.ONE * 1.8), 1.0)
	check_eq(value_at(mapper, EAST + Vector3(2.5, 0, 0)), 0.0)
	check_eq(value_at(mapper, EAST + Vector3(0, 0, 2.5)), 1.0)


func test_it_follows_changes_of_its_parents_shapes():
	var mapper = await World.baked(self)
	var collider = crate(Vector3.ZERO).get_parent().get_child(0)
	var csg = CSGBox3D.new()
	csg.position = WEST
	add_child(csg)
	obstacle_on(csg, {use_bounding_box = true})
	await physics_frames(2)
	check_eq([value_at(mapper, Vector3.UP * 2), value_at(mapper, WEST)], [0.0, 1.0])
	collider.shape.size.y = 6
	csg.size.y = 6
	await physics_frames(2)
	check_eq(
		[value_at(mapper, Vector3.UP * 2), value_at(mapper, WEST + Vector3.UP * 2)], [1.0, 1.0]
	)
	collider.disabled = true
	await physics_frames(1)
	check_eq(value_at(mapper, Vector3.ZERO), 0.0)


func test_it_is_on_every_map_that_it_overlaps_and_outlives_a_bake():
	var mappers = [await World.baked(self), await World.baked(self, Vector3.ONE * 8, 0.5)]
	obstacle_on(self, {size = Vector3.ONE})
	await physics_frames(1)
	mappers[0].bake(false)
	await mappers[0].bake_finished
	for mapper in mappers:
		check_eq(value_at(mapper, Vector3.ZERO), 1.0)


func test_a_level_that_moves_carries_it_with_no_change():
	var mapper = await World.baked(self)
	crate(EAST, {leave_trail = true})
	await physics_frames(2)
	await frames(2)
	var changes = World.record(mapper.map_changed)
	transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(100, 3, 0))
	await physics_frames(2)
	await frames(2)
	check_eq(changes, [])
	check_eq(value_at(mapper, to_global(EAST)), 1.0)


func test_only_when_stationary_it_waits_and_leaves_when_it_moves():
	var mapper = await World.baked(self)
	var body = crate(EAST, {only_when_stationary = true, time_to_stationary = 0.25}).get_parent()
	for _round in 2:
		await physics_frames(12)
		check_eq(value_at(mapper, EAST), 0.0)
		await physics_frames(6)
		check_eq(value_at(mapper, EAST), 1.0)
		body.position.y += 0.2
		await physics_frames(1)
		check_eq(value_at(mapper, EAST), 0.0)


func test_a_trail_has_no_gaps_and_ends_with_clear_edits_or_a_bake():
	var mapper = await World.baked(self)
	var body = crate(WEST, {leave_trail = true}, Vector3.ONE * 0.5).get_parent()
	for wipe in [mapper.clear_edits, mapper.bake.bind(false)]:
		await physics_frames(1)
		body.position = -body.position
		await physics_frames(3)
		check(range(-6, 7).all(func(x): return value_at(mapper, Vector3(x, 0, 0)) == 1.0))
		wipe.call()
		await physics_frames(2)
		while mapper.is_baking():
			await frames(1)
		check_eq([value_at(mapper, Vector3.ZERO), value_at(mapper, body.position)], [0.0, 1.0])


func test_sight_by_physics_sees_an_obstacle_that_has_no_collider():
	var mapper = await World.baked(self)
	obstacle_on(self, {size = Vector3.ONE})
	await physics_frames(1)
	check(not mapper.has_line_of_sight(WEST, EAST, World.settings({los_use_physics = true})))


func test_mistakes_are_named_once_and_change_nothing():
	var mapper = await World.baked(self)
	expect_warning("block_after_duration")
	expect_warning("has no volume")
	var node = obstacle_on(World.agent(self, Vector3.ZERO).get_parent())
	obstacle_on(self)
	await physics_frames(3)
	check_eq(value_at(mapper, Vector3.ZERO), 0.0)
	for pair in [["blocking_value", 2], ["size", -Vector3.ONE], ["move_threshold", NAN]]:
		var before = node.get(pair[0])
		expect_error(pair[0] + " can't be")
		node.set(pair[0], pair[1])
		check_eq(node.get(pair[0]), before)
