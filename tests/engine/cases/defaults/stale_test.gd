extends "res://support/scene_case.gd"
## By default, a collider that exists is in the map, and one that is absent opens nothing.

const OLD_WALL := Vector3(-6, 2, 0)
const NEW_WALL := Vector3(3, 2, 0)
const WALL := Vector3(1, 4, 8)


func test_a_saved_map_that_fits_is_used_as_it_is():
	var saved = await _saved()
	var bytes = saved.baked_bytes
	var mapper = _open(saved)
	var bakes = World.record(mapper.bake_finished)
	check(mapper.find_path(Vector3.UP, Vector3.ONE).path_found, "it serves at once")
	await linger()
	check_eq([bakes, mapper.data.baked_bytes], [[], bytes])


func test_no_navigator_is_led_into_a_wall_that_was_added_since():
	var saved = await _saved()
	World.box(self, WALL, NEW_WALL)
	expect_warning("colliders that its saved map lacks")
	var mapper = _open(saved)
	var navigator = World.agent(self, Vector3(0, 2, 0))
	navigator.target_position = Vector3(6, 2, 0)
	check((await navigator.path_ready).path.size() > 2, "its first path goes round")
	await eventually(func(): return not mapper.is_baking())
	await physics_frames(1)
	check_eq([mapper.get_stale_reason(), is_blocked(mapper, OLD_WALL)], ["", true])


func test_absent_colliders_open_nothing_even_beside_a_new_one():
	var saved = await _saved()
	get_node("Old").free()
	var mapper = _open(saved)
	await linger()
	check(is_blocked(mapper, OLD_WALL))
	mapper.free()
	World.slab(self, Vector3(2, 0.3, 2), Vector3(8, 0.3, 8))
	World.box(self, WALL, NEW_WALL)
	expect_warning("The missing colliders were added for this run")
	mapper = _open(saved)
	await eventually(func(): return is_blocked(mapper, NEW_WALL))
	await linger()
	check(is_blocked(mapper, OLD_WALL))
	var result = mapper.find_path(Vector3(5, 0, 8), Vector3(8, 0.3, 8), World.walker())
	check_eq([result.code, result.target_adjusted], [NavPathResult.FOUND, false], "a new floor")


func test_edits_outlive_the_repair():
	var saved = await _saved()
	World.box(self, WALL, NEW_WALL)
	expect_warning("The missing colliders were added for this run")
	var mapper = _open(saved)
	mapper.set_blocking_in_box(AABB(Vector3(8, 1, 8), Vector3.ONE), 1.0)
	await eventually(func(): return is_blocked(mapper, NEW_WALL))
	await linger()
	check(is_blocked(mapper, Vector3(8.5, 1.5, 8.5)))


func test_a_setting_that_was_changed_since_takes_effect():
	var saved = await _saved()
	saved.size = Vector3(30, 16, 30)
	expect_warning("The map is being baked again")
	var mapper = _open(saved)
	await mapper.bake_finished
	check_eq([mapper.get_bounds().size, mapper.data.is_stale()], [saved.size, false])


func test_bake_never_leaves_a_saved_map_alone():
	var saved = await _saved()
	World.box(self, WALL, NEW_WALL)
	var mapper = NavigationMapper3D.new()
	mapper.auto_bake = NavigationMapper3D.BAKE_NEVER
	mapper.data = saved
	add_child(mapper)
	await linger()
	check(not is_blocked(mapper, NEW_WALL))


func test_colliders_that_come_later_are_added_and_go_again():
	var saved = await _saved()
	var mapper = _open(saved)
	await linger()
	expect_warning("The missing colliders were added for this run")
	var csg = CSGBox3D.new()
	csg.use_collision = true
	csg.position = Vector3(8.1, 2.1, 8.1)
	add_child(csg)
	var wall = World.box(self, WALL, NEW_WALL)
	var face = csg.position + Vector3.UP * 0.5
	await eventually(func(): return is_blocked(mapper, NEW_WALL) and is_blocked(mapper, face))
	wall.free()
	get_node("Old").free()
	await eventually(func(): return not is_blocked(mapper, NEW_WALL))
	check(is_blocked(mapper, OLD_WALL) and is_blocked(mapper, face))
	check(is_blocked(mapper, Vector3(3, -0.1, 0)), "the floor under it stays")


func test_a_late_collider_is_followed_and_one_that_a_character_carries_is_left_out():
	ground()
	var mapper = await default_mapper()
	var carrier = World.agent(self, OLD_WALL).get_parent()
	World.box(carrier, Vector3.ONE)
	var wall = World.box(self, WALL, NEW_WALL)
	await eventually(func(): return is_blocked(mapper, NEW_WALL))
	check(not is_blocked(mapper, OLD_WALL))
	wall.position.x += 5
	await eventually(func(): return is_blocked(mapper, wall.position))
	check(not is_blocked(mapper, NEW_WALL))


func test_a_saved_map_that_cannot_serve_keeps_no_navigator_waiting():
	var saved = await _saved()
	var level = Node3D.new()
	level.scale = Vector3(1, 2, 1)
	add_child(level)
	_open(saved).reparent(level, false)
	var navigator = World.agent(self, Vector3.UP)
	navigator.target_position = Vector3.ONE
	check_eq((await navigator.path_failed).code, NavPathResult.NO_MAP)


func test_a_level_that_is_built_after_the_first_bake_is_covered():
	var mapper = await default_mapper()
	ground(70)
	World.box(self, WALL, Vector3(30, 2, 0))
	await eventually(func(): return is_blocked(mapper, Vector3(30, 2, 0)))


func test_a_disabled_level_is_baked_with_or_without_its_mapper():
	for is_mapper_inside in [true, false]:
		var level = Node3D.new()
		level.process_mode = Node.PROCESS_MODE_DISABLED
		add_child(level)
		World.box(level, WALL, NEW_WALL)
		var crate = RigidBody3D.new()
		crate.disable_mode = CollisionObject3D.DISABLE_MODE_MAKE_STATIC
		World.add_shape(crate, BoxShape3D.new())
		level.add_child(crate)
		var mapper = await World.baked(level if is_mapper_inside else self)
		check(is_blocked(mapper, NEW_WALL) and not is_blocked(mapper, Vector3.ZERO))
		mapper.rebake_region(AABB(NEW_WALL - Vector3.ONE, Vector3.ONE * 2))
		await mapper.region_rebaked
		check(is_blocked(mapper, NEW_WALL))
		await physics_frames(1)
		mapper.free()
		level.free()


func test_a_part_that_is_switched_off_is_in_the_map_only_while_it_is_on():
	ground()
	var wall = World.box(self, WALL, NEW_WALL)
	wall.process_mode = Node.PROCESS_MODE_DISABLED
	var mapper = await default_mapper()
	check(not is_blocked(mapper, NEW_WALL))
	wall.process_mode = Node.PROCESS_MODE_INHERIT
	await eventually(func(): return is_blocked(mapper, NEW_WALL))
	wall.process_mode = Node.PROCESS_MODE_DISABLED
	await eventually(func(): return not is_blocked(mapper, NEW_WALL))


func test_a_frozen_body_leaves_the_map_when_it_thaws():
	ground()
	var crate = RigidBody3D.new()
	crate.name = "Crate"
	crate.freeze = true
	crate.position = Vector3.UP * 0.5
	World.add_shape(crate, BoxShape3D.new())
	add_child(crate)
	var mapper = await World.baked(self)
	var answers = World.record(mapper.region_rebaked)
	check(is_blocked(mapper, crate.position))
	expect_warning('"Crate" was baked while it was frozen')
	crate.freeze = false
	await eventually(func(): return not is_blocked(mapper, Vector3.UP * 0.5))
	check(is_blocked(mapper, Vector3.DOWN * 0.1) and answers.is_empty())


## Builds a level, and gives its bake as a file would.
func _saved():
	ground()
	World.box(self, WALL, OLD_WALL).name = "Old"
	var mapper = await World.baked(self, Vector3(24, 10, 24))
	var data = mapper.data.duplicate()
	await physics_frames(1)
	mapper.free()
	return data


func _open(data):
	var mapper = NavigationMapper3D.new()
	mapper.data = data
	add_child(mapper)
	return mapper
