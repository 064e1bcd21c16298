extends "res://support/bake_case.gd"
## Maps made from voxels, triangles and images, and the values that are refused.

const SQUARE: PackedVector3Array = [
	Vector3(0, 0, 0),
	Vector3(1, 0, 0),
	Vector3(1, 0, 1),
	Vector3(0, 0, 0),
	Vector3(1, 0, 1),
	Vector3(0, 0, 1)
]


func test_voxels_make_a_map_at_once() -> void:
	add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	check_eq(mapper.bake_from_voxels(Vector3i(70, 3, 5), [0, 0, 0, 69, 2, 4, 69, 2, 4]), OK)
	check_eq(mapper.data.size, Vector3(70, 3, 5) * VOXEL)
	check_eq(mapper.data.get_dimensions(), Vector3i(70, 3, 5))
	check_eq(blocked_count(mapper), 2)
	check_eq(mapper.get_blocking(Vector3i(69, 2, 4)), 1.0)
	check(not mapper.data.is_stale())


func test_bad_voxels_are_refused_and_the_map_survives() -> void:
	var mapper := add_mapper()
	mapper.bake_from_voxels(Vector3i(4, 4, 4), [1, 1, 1])
	var cases := [
		[Vector3i(4, 0, 4), [], "at least 1"],
		[Vector3i(40000, 1, 1), [], "32768"],
		[Vector3i(4, 4, 4), [1, 1], "2 numbers"],
		[Vector3i(4, 4, 4), [1, -1, 1], "outside"],
	]
	for case: Array in cases:
		expect_error(case[2])
		check_eq(mapper.bake_from_voxels(case[0], case[1]), ERR_INVALID_PARAMETER)
	check_eq(blocked_count(mapper), 1)


func test_faces_join_the_colliders_until_they_are_cleared() -> void:
	add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	mapper.position.x = 1.0
	mapper.add_source_faces(SQUARE, Transform3D(Basis.IDENTITY * 2.0, Vector3(1, 2.1, 1)))
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE + 8 * 8)
	check(is_blocked(mapper, Vector3(2.9, 2.1, 2.9)))
	mapper.clear_sources()
	await bake(mapper)
	check_eq(blocked_count(mapper), CUBE)


func test_an_image_bakes_as_the_same_height_map_shape_does() -> void:
	var image := Image.create_empty(7, 4, false, Image.FORMAT_RF)
	var shape := HeightMapShape3D.new()
	shape.map_width = 7
	shape.map_depth = 4
	for index in 28:
		shape.map_data[index] = sin(index)
	image.set_data(7, 4, false, Image.FORMAT_RF, shape.map_data.to_byte_array())
	var place := Transform3D(Basis(Vector3.UP, 0.4), Vector3(0.3, 0, 0))
	var mapper := add_mapper()
	mapper.add_source_heights(image, place)
	await bake(mapper)
	check(is_blocked(mapper, Vector3(0, -3.9, 0)))
	var from_image := _voxels(mapper)
	mapper.clear_sources()
	add_body(shape, place)
	await bake(mapper)
	check(_voxels(mapper) == from_image)


func _voxels(mapper: NavigationMapper3D) -> Array:
	var size := mapper.data.get_dimensions()
	var voxel := func(at): return Vector3i(at % size.x, at / size.x % size.y, at / size.x / size.y)
	return range(size.x * size.y * size.z).map(voxel).map(mapper.get_blocking)


func test_bad_sources_are_refused() -> void:
	var mapper := add_mapper()
	expect_error("4 corners")
	check_eq(mapper.add_source_faces(SQUARE.slice(2)), ERR_INVALID_PARAMETER)
	expect_error("not finite")
	check_eq(
		mapper.add_source_faces(SQUARE, Transform3D(Basis(), Vector3.INF)), ERR_INVALID_PARAMETER
	)
	for image: Image in [null, Image.new(), Image.create_empty(1, 9, false, Image.FORMAT_L8)]:
		expect_error("2 × 2")
		check_eq(mapper.add_source_heights(image), ERR_INVALID_PARAMETER)
	await bake(mapper)
	check_eq(blocked_count(mapper), 0)


func test_bad_settings_are_named_and_not_taken() -> void:
	var data := NavigationMapData.new()
	var cases := {
		voxel_size = [0.0, -1.0, NAN, INF],
		probe_size = [-1.0, NAN],
		size = [Vector3(1, 0, 1), Vector3(1, NAN, 1), Vector3.INF],
	}
	for property: String in cases:
		var before = data.get(property)
		for value in cases[property]:
			expect_error("%s can't be" % property)
			data.set(property, value)
			check_eq(data.get(property), before)


func test_an_impossible_bake_is_refused_at_once_and_the_map_survives() -> void:
	add_cube(Vector3.ZERO)
	var mapper := add_mapper()
	await bake(mapper)
	var errors := watch(mapper)
	mapper.data.probe_size = 50.0
	expect_error("probe_size is 200")
	check_eq(mapper.bake(), ERR_INVALID_PARAMETER)
	mapper.data.probe_size = 0.0
	mapper.data.size = Vector3.ONE * 100_000.0
	expect_error("400000")
	check_eq(mapper.bake(), ERR_INVALID_PARAMETER)
	check("32768" in mapper.get_bake_message())
	await frames(3)
	check_eq(errors, [])
	check_eq(blocked_count(mapper), CUBE)


func test_a_mapper_with_no_data_or_no_tree_refuses() -> void:
	var mapper := NavigationMapper3D.new()
	expect_error("not in the scene tree")
	check_eq(mapper.bake(), ERR_UNCONFIGURED)
	mapper.data = null
	expect_error("no data")
	check_eq(mapper.bake(), ERR_UNCONFIGURED)
	mapper.free()
