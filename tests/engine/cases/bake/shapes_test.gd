extends "res://support/bake_case.gd"
## Every kind of shape, under seeded transforms, is baked where the physics engine has it.

const Oracle := preload("res://support/voxel_oracle.gd")
const POSES := 10

var _random := RandomNumberGenerator.new()


func test_world_boundaries() -> void:
	await _agree(_world_boundary, false)


func test_separation_rays() -> void:
	await _agree(_separation_ray, false)


func test_spheres() -> void:
	await _agree(_sphere, false)


func test_boxes() -> void:
	await _agree(func() -> Shape3D: return box(_vector(0.02, 2.5)), true)


func test_capsules() -> void:
	await _agree(_capsule, false)


func test_cylinders() -> void:
	await _agree(_cylinder, false)


func test_convex_shapes() -> void:
	await _agree(_convex, true)


func test_concave_shapes() -> void:
	await _agree(_concave, true)


func test_height_maps() -> void:
	await _agree(_height_map, true)


func test_a_separation_ray_points_along_z_in_the_engine_too() -> void:
	var ray := SeparationRayShape3D.new()
	ray.length = 2.0
	add_body(ray, Transform3D(Basis.IDENTITY, Vector3.ONE * 0.125))
	var mapper := add_mapper()
	await bake(mapper)
	await physics_frames(2)
	for z: float in [-1.0, 1.0]:
		var point := Vector3(0.125, 0.125, z)
		check_eq(
			is_blocked(mapper, point),
			Oracle.new(mapper).hits.call(Transform3D(Basis(), point), 0.2)
		)


func test_an_oblong_scaled_height_map_with_holes_on_a_body_with_no_node() -> void:
	var shape := HeightMapShape3D.new()
	shape.map_width = 9
	shape.map_depth = 5
	var heights := shape.map_data
	for index in heights.size():
		heights[index] = 0.1 * (index % 9) + 0.3 * sin(index)
	heights[2 * 9 + 6] = NAN
	shape.map_data = heights
	var place := Transform3D(Basis.from_scale(Vector3(0.5, 1.5, 0.7)), Vector3(0.03, -0.4, 0.02))
	add_server_body(shape, place)
	var mapper := add_mapper(Vector3(5, 4, 4))
	await bake(mapper)
	await physics_frames(2)
	var oracle := Oracle.new(mapper)
	oracle.is_inside = _is_under.bind(Vector3.UP)
	check_eq(oracle.differences(), "")
	check(is_blocked(mapper, Vector3(-1, -1.9, 0)), "the ground is solid")
	for y in range(-7, 8):
		check(not is_blocked(mapper, Vector3(1.1, y * VOXEL, 0.1)), "the hole is open")


## Only some shapes may be scaled unevenly in both engines.
func _agree(make_shape: Callable, stretch: bool) -> void:
	var mapper := add_mapper(Vector3(3.5, 3, 3.25))
	var confirmed := 0
	for pose in POSES:
		_random.seed = pose
		var shape: Shape3D = make_shape.call()
		shape.margin = 0.0
		var factors := _vector(0.6, 1.4) if stretch else Vector3.ONE * _random.randf_range(0.6, 1.4)
		if pose % 4 == 3 and stretch:
			factors.x *= -1.0
		var turn := Basis.from_euler(_vector(-PI, PI)) if pose > 1 else Basis.IDENTITY
		var body := add_body(shape, Transform3D(turn.scaled_local(factors), _vector(-0.7, 0.7)))
		mapper.rotation = _vector(-PI, PI) if pose % 3 == 2 else Vector3.ZERO
		mapper.data.probe_size = [0.0, 0.0, 0.0, 0.1, 0.4][pose % 5]
		if mapper.data.probe_size == 0.1:
			expect_warning("can miss thin walls")
		await bake(mapper)
		await physics_frames(2)
		var oracle := Oracle.new(mapper)
		oracle.doubts_hits = not is_jolt() and (shape is CapsuleShape3D or shape is CylinderShape3D)
		if shape is HeightMapShape3D:
			oracle.is_inside = _is_under.bind(turn.y)
		elif shape is SeparationRayShape3D:
			oracle.hits = _meets_segment.bind(
				body.position, body.transform * (Vector3.BACK * shape.length)
			)
		check_eq(oracle.differences(), "", "pose %d" % pose)
		confirmed += oracle.confirmed
		body.free()
	check(confirmed > 2 * POSES, "the shapes are in the volume")


func _is_under(point: Vector3, up: Vector3) -> bool:
	var ray := PhysicsRayQueryParameters3D.create(point + up * 12.0, point)
	return not get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


## The engines ignore a separation ray that starts inside a box, so this is arithmetic.
func _meets_segment(place: Transform3D, side: float, from: Vector3, to: Vector3) -> bool:
	var probe := AABB(Vector3.ONE * -side / 2.0, Vector3.ONE * side)
	return probe.intersects_segment(from * place, to * place) != null


func _vector(low: float, high: float) -> Vector3:
	return (
		Vector3(_random.randf(), _random.randf(), _random.randf()) * (high - low)
		+ Vector3.ONE * low
	)


func _points(count: int) -> PackedVector3Array:
	return range(count).map(func(_index: int) -> Vector3: return _vector(-1.5, 1.5))


func _world_boundary() -> Shape3D:
	var shape := WorldBoundaryShape3D.new()
	shape.plane = Plane(_vector(-1, 1).normalized(), _random.randf_range(-0.5, 0.5))
	return shape


func _separation_ray() -> Shape3D:
	var shape := SeparationRayShape3D.new()
	shape.length = _random.randf_range(0.5, 2.0)
	return shape


func _sphere() -> Shape3D:
	var shape := SphereShape3D.new()
	shape.radius = _random.randf_range(0.05, 1.5)
	return shape


func _capsule() -> Shape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = _random.randf_range(0.05, 0.9)
	shape.height = 2.0 * shape.radius + _random.randf_range(0.1, 2.0)
	return shape


func _cylinder() -> Shape3D:
	var shape := CylinderShape3D.new()
	shape.radius = _random.randf_range(0.05, 1.2)
	shape.height = _random.randf_range(0.05, 2.5)
	return shape


func _convex() -> Shape3D:
	var shape := ConvexPolygonShape3D.new()
	shape.points = _points(_random.randi_range(4, 16))
	return shape


func _concave() -> Shape3D:
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(_points(3 * 5))
	shape.backface_collision = true
	return shape


func _height_map() -> Shape3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = _random.randi_range(3, 6)
	shape.map_depth = _random.randi_range(3, 6)
	var heights := shape.map_data
	for index in heights.size():
		heights[index] = _random.randf_range(-0.6, 0.6)
	shape.map_data = heights
	return shape
