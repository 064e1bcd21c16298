extends "res://support/bake_case.gd"
## More shapes than one physics query returns are baked in full. Each fills one voxel.

var _speck := box(Vector3.ONE * 0.2)


func test_a_body_of_3000_shapes() -> void:
	var body := StaticBody3D.new()
	for index in 3000:
		var owner_id := body.create_shape_owner(body)
		body.shape_owner_set_transform(owner_id, _place(index))
		body.shape_owner_add_shape(owner_id, _speck)
	add_child(body)
	# A body with no node must not be lost behind them.
	add_server_body(_speck, _place(3000))
	await _expect(3001)
	remove_child(body)
	body.free()


func test_5000_bodies() -> void:
	for index in 5000:
		add_body(_speck, _place(index))
	await _expect(5000)


func test_5000_bodies_with_no_node() -> void:
	for index in 5000:
		add_server_body(_speck, _place(index))
	await _expect(5000)


func test_a_grid_map_of_5000_cells() -> void:
	var grid := GridMap.new()
	grid.cell_size = Vector3.ONE * VOXEL
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [_speck, Transform3D.IDENTITY])
	for index in 5000:
		grid.set_cell_item(grid.local_to_map(_place(index).origin), 0)
	add_child(grid)
	await _expect(5000)


func _place(index: int) -> Transform3D:
	@warning_ignore("integer_division")
	var cell := Vector3(index % 18, index / 18 % 18, index / 324) - Vector3.ONE * 9.0
	return Transform3D(Basis.IDENTITY, (2.0 * cell + Vector3.ONE * 0.5) * VOXEL)


func _expect(count: int) -> void:
	var mapper := add_mapper(Vector3(10, 10, 10))
	await bake(mapper)
	check_eq(blocked_count(mapper), count)
