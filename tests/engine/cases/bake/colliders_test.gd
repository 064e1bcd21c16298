extends "res://support/bake_case.gd"
## Which colliders are baked, and which are not.

const Oracle := preload("res://support/voxel_oracle.gd")


func test_only_bodies_in_the_mask_are_baked() -> void:
	add_cube(Vector3(-2, 0, 0))
	add_cube(Vector3(2, 0, 0)).collision_layer = 1 << 31
	var shape := box()
	var bare := add_server_body(shape, Transform3D(Basis.IDENTITY, Vector3(2, 2, 0)))
	PhysicsServer3D.body_set_collision_layer(bare, 1 << 31)
	add_cube(Vector3(0, 2, 0)).collision_layer = 0
	var mapper := add_mapper()
	await bake(mapper)
	check_eq(blocked_count(mapper), 3 * CUBE)
	mapper.data.collision_mask = 1
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)
	check(is_blocked(mapper, Vector3(-2, 0, 0)))


func test_areas_disabled_shapes_and_bodies_out_of_the_world_are_not_baked() -> void:
	add_cube(Vector3(-2, 0, 0), Area3D.new())
	add_cube(Vector3(0, 2, 0)).process_mode = Node.PROCESS_MODE_DISABLED
	var body := add_cube(Vector3(2, 0, 0))
	var second: CollisionShape3D = body.get_child(0).duplicate()
	second.position.z = 2.0
	body.add_child(second)
	body.get_child(0).disabled = true
	var elsewhere := SubViewport.new()
	elsewhere.own_world_3d = true
	add_child(elsewhere)
	add_cube(Vector3(0, -2, 0), null, elsewhere)
	var mapper := add_mapper()
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)
	check(is_blocked(mapper, Vector3(2, 0, 2)))


func test_exclusion_groups_cover_a_node_and_all_under_it() -> void:
	var props := Node3D.new()
	add_child(props)
	props.add_to_group("props")
	add_cube(Vector3(-2, 0, 0), null, props)
	props.add_child(_grid_map([Vector3i(1, 1, 1)]))
	props.add_child(_csg_box(Vector3.ONE, Vector3(0, -2, 0)))
	add_cube(Vector3(2, 0, 0)).add_to_group("doors")
	add_cube(Vector3.ZERO).add_to_group("walls")
	var mapper := add_mapper()
	mapper.data.exclusion_groups = ["props", "doors"]
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)
	mapper.data.use_exclusion_groups = false
	await bake(mapper)
	check_eq(blocked_count(mapper), 5 * CUBE - 8)


func test_dynamic_bodies_are_baked_only_on_request() -> void:
	var rigid := RigidBody3D.new()
	rigid.gravity_scale = 0.0
	var bodies := [rigid, AnimatableBody3D.new(), CharacterBody3D.new()]
	for index in bodies.size():
		add_cube(Vector3(2 * index - 2, 0, 0), bodies[index])
	add_cube(Vector3(0, 2, 0))
	var mapper := add_mapper()
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)
	mapper.data.include_dynamic_bodies = true
	await bake(mapper)
	check_eq(blocked_count(mapper), 4 * CUBE)


func test_a_body_with_a_navigator_is_never_baked() -> void:
	add_cube(Vector3(-2, 0, 0), CharacterBody3D.new()).add_child(Navigator3D.new())
	add_cube(Vector3(2, 0, 0)).add_child(Navigator3D.new())
	add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	mapper.data.include_dynamic_bodies = true
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)


func test_colliders_added_or_moved_in_the_same_frame_are_seen() -> void:
	for on_thread: bool in [true, false]:
		var level := Node3D.new()
		add_child(level)
		var moved := add_cube(Vector3(50, 0, 0), null, level)
		await physics_frames(2)
		moved.position.x = -2.0
		add_cube(Vector3(2, 0, 0), null, level)
		level.add_child(_csg_box(Vector3.ONE * 2.0, Vector3.ZERO))
		level.add_child(_grid_map([Vector3i(2, 2, 2), Vector3i(-3, 2, 2)]))
		var mapper := add_mapper(Vector3(8, 8, 8), level)
		await bake(mapper, on_thread)
		var shell := 8 * 8 * 8 - 6 * 6 * 6
		check_eq(blocked_count(mapper), 4 * CUBE + shell, "on_thread: %s" % on_thread)
		level.queue_free()


func test_one_sided_meshes_with_no_node_are_found_whichever_way_they_face() -> void:
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces([Vector3.ZERO, Vector3(0.2, 0, 0), Vector3(0, 0, 0.2)])
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var places: Array[Vector3] = []
	for index in 125:
		@warning_ignore("integer_division")
		places.append(
			Vector3(index % 5 - 2, index / 5 % 5 - 2, index / 25 - 2) * 1.75 + Vector3.ONE * 0.125
		)
		var turn := Basis.from_euler(Vector3(random.randf(), random.randf(), random.randf()) * TAU)
		add_server_body(shape, Transform3D(turn, places[-1]))
	var mapper := add_mapper()
	await bake(mapper)
	check_eq(places.filter(func(place: Vector3) -> bool: return not is_blocked(mapper, place)), [])


func test_a_larger_probe_reaches_colliders_outside_the_volume() -> void:
	var shape := box()
	add_server_body(shape, Transform3D(Basis.IDENTITY, Vector3(4.6, 0, 0)))
	add_cube(Vector3(-4.6, 0, 0))
	var mapper := add_mapper()
	mapper.data.probe_size = 0.75
	await bake(mapper)
	check_eq(blocked_count(mapper), 2 * 6 * 6)


func test_a_world_boundary_is_baked_where_a_ray_finds_it() -> void:
	var shape := WorldBoundaryShape3D.new()
	shape.plane = Plane(Vector3.UP, 1.0)
	add_server_body(shape, Transform3D.IDENTITY)
	var mapper := add_mapper()
	await bake(mapper)
	await physics_frames(1)
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP * 3.0, Vector3.DOWN * 3.0)
	var ground: Vector3 = get_world_3d().direct_space_state.intersect_ray(ray).position
	check_eq(blocked_count(mapper), 32 * 32 * roundi((ground.y + 4.0) / VOXEL))


func test_a_changed_csg_shape_is_baked_as_it_is_now() -> void:
	var wall := _csg_box(Vector3(4, 4, 0.5), Vector3.ZERO)
	add_child(wall)
	await frames(2)
	var door := _csg_box(Vector3.ONE, Vector3.ZERO)
	door.operation = CSGShape3D.OPERATION_SUBTRACTION
	wall.add_child(door)
	var mapper := add_mapper()
	await bake(mapper, false)
	check_eq(blocked_count(mapper), (16 * 16 - 4 * 4) * 2)


func test_a_grid_maps_turned_and_scaled_cells_agree_with_physics() -> void:
	var grid := _grid_map([])
	var shape := box(Vector3(0.9, 0.3, 0.5))
	shape.margin = 0.0
	grid.mesh_library.set_item_shapes(0, [shape, Transform3D(Basis(), Vector3(0.1, 0.3, 0))])
	grid.cell_scale = 1.3
	grid.cell_center_y = false
	grid.rotation = Vector3(0.2, 0.5, 0)
	for index in 4:
		grid.set_cell_item(Vector3i(index - 2, 0, index % 2 - 1), 0, 5 * index + 1)
	add_child(grid)
	var mapper := add_mapper(Vector3(4, 2, 3))
	await bake(mapper)
	await physics_frames(3)
	var oracle := Oracle.new(mapper)
	check_eq(oracle.differences(), "")
	check(oracle.confirmed > CUBE)


func _csg_box(size: Vector3, centre: Vector3) -> CSGBox3D:
	var csg := CSGBox3D.new()
	csg.size = size
	csg.position = centre
	csg.use_collision = true
	return csg


func _grid_map(cells: Array[Vector3i]) -> GridMap:
	var grid := GridMap.new()
	grid.cell_size = Vector3.ONE
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box(), Transform3D.IDENTITY])
	for cell in cells:
		grid.set_cell_item(cell, 0)
	return grid
