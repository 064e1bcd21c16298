extends "res://support/bake_case.gd"
## Where the voxels are, and how they follow the level.

const Oracle := preload("res://support/voxel_oracle.gd")


func test_the_getters_describe_a_volume_centred_on_the_mapper() -> void:
	add_cube(Vector3(10, 0, 0))
	var mapper := add_mapper(Vector3(4, 2, 5))
	mapper.position.x = 10.0
	await bake(mapper)
	check_eq(mapper.data.get_dimensions(), Vector3i(16, 8, 20))
	check_eq(mapper.data.get_coarse_dimensions(), Vector3i(2, 1, 3))
	check_eq(mapper.data.get_stats().voxels, 16 * 8 * 20)
	check_eq(mapper.get_bounds(), AABB(Vector3(8, -1, -2.5), Vector3(4, 2, 5)))
	check_eq(mapper.voxel_to_world(Vector3i.ZERO), Vector3(8.125, -0.875, -2.375))
	check_eq(mapper.world_to_voxel(Vector3(10.1, 0.1, -0.1)), Vector3i(8, 4, 9))
	check_eq(mapper.world_to_voxel(Vector3(7.9, 0.1, 0.1)), Vector3i(-1, 4, 10))
	check_eq(mapper.get_blocking(Vector3i(8, 4, 9)), 1.0)
	check_eq(mapper.get_blocking(Vector3i.ZERO), 0.0)
	check_eq(mapper.get_blocking(Vector3i(-1, 4, 1 << 30)), 0.0)


func test_the_map_follows_the_parent_and_not_the_mapper() -> void:
	var level := _add_level(Transform3D.IDENTITY)
	var mapper: NavigationMapper3D = level.get_child(0)
	await bake(mapper)
	var centre := mapper.voxel_to_world(Vector3i(1, 2, 3))
	mapper.position.x += 1.0
	await frames(1)
	check_eq(mapper.voxel_to_world(Vector3i(1, 2, 3)), centre)
	level.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(30, 5, -7))
	check_near(mapper.voxel_to_world(Vector3i(1, 2, 3)), level.transform * centre, 1e-4)
	mapper.position.x -= 1.0
	await _check_against_physics(mapper)


func test_a_level_that_is_moved_turned_scaled_or_mirrored_agrees_with_physics() -> void:
	var turn := Basis.from_euler(Vector3(0.3, 1.0, -0.4))
	for scale_by: Vector3 in [
		Vector3.ONE, Vector3.ONE * 1.5, Vector3(-1, 1, 1), Vector3(1.5, 0.7, 1)
	]:
		var level := _add_level(Transform3D(turn.scaled_local(scale_by), Vector3(100, -20, 3)))
		var mapper: NavigationMapper3D = level.get_child(0)
		await bake(mapper)
		var first := mapper.voxel_to_world(Vector3i.ZERO)
		for step: Vector3i in [Vector3i.RIGHT, Vector3i.UP, Vector3i.BACK]:
			check_near(first.distance_to(mapper.voxel_to_world(step)), VOXEL, 1e-4, "cubes")
		await _check_against_physics(mapper)
		level.free()


func test_two_instances_of_a_baked_level_are_independent() -> void:
	var first := _add_level(Transform3D.IDENTITY)
	await bake(first.get_child(0))
	var second: Node3D = first.duplicate()
	check_eq(second.get_child(0).data, first.get_child(0).data, "they share the bake at first")
	second.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(50, 0, 0))
	add_child(second)
	await _check_against_physics(second.get_child(0))
	second.get_child(1).free()
	await bake(second.get_child(0))
	check(blocked_count(second.get_child(0)) < blocked_count(first.get_child(0)))
	await _check_against_physics(first.get_child(0))
	await _check_against_physics(second.get_child(0))


func test_a_level_10_km_out_bakes_the_same_voxels() -> void:
	add_cube(Vector3.ONE * 1e4)
	var mapper := add_mapper()
	mapper.position = Vector3.ONE * 1e4
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)


func test_fit_to_colliders_holds_them_with_a_metre_to_spare() -> void:
	add_cube(Vector3(100, 0, 0))
	var shape := box()
	add_server_body(shape, Transform3D(Basis.IDENTITY, Vector3(110, 3, 0)))
	add_cube(Vector3(-500, 0, 0), Area3D.new())
	var mapper := add_mapper()
	await physics_frames(2)
	mapper.fit_to_colliders()
	check_eq(mapper.data.size, Vector3(13, 6, 3))
	check_eq(mapper.global_position, Vector3(105, 1.5, 0))
	await bake(mapper)
	check_eq(blocked_count(mapper), 2 * CUBE)


func test_auto_fit_fits_before_each_bake() -> void:
	add_cube(Vector3(100, 0, 0))
	var mapper := add_mapper()
	mapper.auto_fit = true
	await bake(mapper)
	check_eq(mapper.get_bounds(), AABB(Vector3(98.5, -1.5, -1.5), Vector3(3, 3, 3)))
	add_cube(Vector3(90, 0, 0))
	await bake(mapper)
	check_eq(mapper.data.size, Vector3(13, 3, 3))
	check_eq(blocked_count(mapper), 2 * CUBE)
	check(not mapper.data.is_stale())


## A root whose children are a mapper and two boxes.
func _add_level(place: Transform3D) -> Node3D:
	var level := Node3D.new()
	level.transform = place
	add_child(level)
	add_mapper(Vector3(5, 4, 5), level).position = Vector3(0.3, 0.1, 0)
	for centre: Vector3 in [Vector3(1, 0.4, 0.3), Vector3(-0.8, -0.5, 0)]:
		add_cube(centre, null, level).get_child(0).shape.margin = 0.0
	return level


func _check_against_physics(mapper: NavigationMapper3D) -> void:
	await physics_frames(2)
	var oracle := Oracle.new(mapper)
	check_eq(oracle.differences(), "", str(mapper.global_transform))
	check(oracle.confirmed >= CUBE)
