extends "res://test_case.gd"
## Faults that are common in navigation systems: thin walls, ends that touch, sealed rooms, hollows.

const World := preload("res://support/world.gd")
const GRIDS := [NavPathSettings.GRID_HYBRID, NavPathSettings.GRID_NORMAL]
const SMALL := Vector3(8, 6, 6)


func test_no_path_crosses_a_thin_wall_or_a_quad():
	await _for_each_thin_wall(_check_sealed)


func test_an_end_that_touches_a_thin_wall_stays_on_its_side():
	await _for_each_thin_wall(_check_sides)


func test_a_target_on_a_thin_floor_is_lifted_and_not_sunk():
	var mapper = World.mapper(self, SMALL)
	var lying = Basis(Vector3.BACK, PI / 2)
	for height in [0.0, 0.01, 0.1, 0.125, 0.2, 0.24]:
		for kind in 3:
			# The floor is smaller than the map, so the space under it can be reached too.
			var floor_body
			if kind == 2:
				floor_body = World.quad(self, 3, Vector3(0, height, 0), lying)
			else:
				var thickness = [0.01, 0.2][kind]
				var middle = Vector3(0, height - thickness / 2, 0)
				floor_body = World.box(self, Vector3(3, thickness, 3), middle)
			mapper.bake(false)
			await mapper.bake_finished
			var result = mapper.find_path(Vector3(0, -2, 0), Vector3(0.3, height, 0.2))
			check_eq([result.code, result.target_adjusted], [NavPathResult.FOUND, true])
			check_near(result.path[-1].y - height, 0.66, 0.16, "kind %d at %s" % [kind, height])
			floor_body.free()


func test_a_sealed_room_in_a_large_map_is_answered_without_searching_the_map():
	var centre = Vector3(100, 0, 100)
	World.room(self, 4, centre)
	var mapper = await World.baked(self, Vector3(400, 60, 400))
	for grid in GRIDS:
		var settings = World.settings({grid_type = grid})
		var result = mapper.find_path(Vector3(90, 1, 96), centre + Vector3.LEFT, settings)
		check_eq([result.code, result.path_found], [NavPathResult.INCOMPLETE, true])
		check_near(result.path[-1], centre + Vector3.LEFT * 2.8, 0.25)
		settings.accept_incomplete_path = false
		result = mapper.find_path(-centre, centre, settings)
		check_eq([result.code, result.path_found], [NavPathResult.UNREACHABLE, false])
	check(not mapper.is_reachable(-centre, centre))


func test_the_hollow_of_a_closed_mesh_is_never_chosen_from_outside():
	var solid = CSGBox3D.new()
	solid.size = Vector3(4, 4, 4)
	solid.use_collision = true
	solid.transform = Transform3D(Basis(Vector3(1, 1, 0).normalized(), 0.4), Vector3.ONE * 0.03)
	add_child(solid)
	var mapper = World.mapper(self, Vector3(12, 12, 12))
	mapper.bake()
	await mapper.bake_finished
	var random = RandomNumberGenerator.new()
	random.seed = 5
	var is_outside = func(point):
		var local = solid.to_local(point).abs()
		return local[local.max_axis_index()] > 2
	for index in 300:
		var local = Vector3(random.randf(), random.randf(), random.randf()) * 4 - Vector3.ONE * 2
		local[index % 3] = [2.0, -2.0, 2.02, -2.1][index % 4]
		var point = solid.to_global(local)
		var settings = World.settings({agent_radius = [0.0, 0.5][index / 150]})
		check(is_outside.call(mapper.get_closest_point(point, settings)), str(local))
		check(is_outside.call(mapper.get_random_reachable_point(point, 3.0, settings)), str(local))
		check_eq(mapper.find_path(Vector3.ONE * 5, point, settings).code, NavPathResult.FOUND)


func test_two_instances_of_one_bake_are_independent():
	var first = Node3D.new()
	add_child(first)
	World.walled_yard(first)
	var mapper = await World.baked(first)
	var second = Node3D.new()
	second.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(100, 0, 0))
	add_child(second)
	var twin = World.mapper(second)
	twin.data = mapper.data
	var ends = [Vector3(-5, 2, -3), Vector3(5, 2, -3)]
	var moved = ends.map(func(end): return second.transform * end)
	var length = mapper.find_path(ends[0], ends[1]).length
	check_near(twin.find_path(moved[0], moved[1]).length, length, 0.2)
	twin.bake(false)
	await twin.bake_finished
	check_near(twin.find_path(moved[0], moved[1]).length, 10.0, 0.001)
	check_eq(mapper.find_path(ends[0], ends[1]).length, length)


func test_empty_and_full_volumes_and_ends_that_coincide():
	var mapper = await World.baked(self, SMALL)
	var here = Vector3(1.01, 1.02, 1.03)
	for grid in GRIDS:
		var settings = World.settings({grid_type = grid})
		for there in [-SMALL / 2, here, here + Vector3.ONE * 0.1]:
			var result = mapper.find_path(here, there, settings)
			check_eq(result.path, PackedVector3Array([here, there]))
			check_near(result.length, here.distance_to(there), 0.0001)
	World.box(self, SMALL * 2)
	mapper.bake(false)
	await mapper.bake_finished
	check_eq(mapper.find_path(here, -here).code, NavPathResult.START_BLOCKED)


func test_sight_does_not_slip_between_voxels_that_touch_at_an_edge():
	var mapper = World.mapper(self)
	mapper.bake_from_voxels(Vector3i(2, 2, 2), [0, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1])
	var point = World.settings({agent_radius = 0.0})
	for z in 2:
		var from = mapper.voxel_to_world(Vector3i(0, 0, 0))
		var to = mapper.voxel_to_world(Vector3i(1, 1, z))
		check(not mapper.has_line_of_sight(from, to, point))
		check_eq(mapper.find_path(from, to, point).code, NavPathResult.INCOMPLETE)


## Calls back with a mapper, and the plane of a wall that crosses its whole map.
func _for_each_thin_wall(callback):
	var mapper = World.mapper(self, SMALL)
	var slanted = Basis(Vector3(0, 1, 0.7).normalized(), 0.5)
	for basis in [Basis.IDENTITY, slanted, Basis(Vector3.UP, PI / 4)]:
		for x in [0.0, 0.02, 0.125, 0.23]:
			for is_quad in [true, false]:
				var at = Vector3(x, 0, 0)
				var wall = (
					World.quad(self, 40, at, basis)
					if is_quad
					else World.box(self, Vector3(0.01, 40, 40), at, basis)
				)
				mapper.bake(false)
				await mapper.bake_finished
				callback.call(mapper, Plane(basis.x, at))
				wall.free()


func _check_sealed(mapper, wall):
	for grid in GRIDS:
		var settings = World.settings({grid_type = grid, agent_radius = 0.0})
		var result = mapper.find_path(wall.normal * -2, wall.normal * 2, settings)
		check_eq(result.code, NavPathResult.INCOMPLETE, str(wall))
		check(Array(result.path).all(func(point): return not wall.is_point_over(point)))


func _check_sides(mapper, wall):
	for radius in [0.0, 0.5]:
		var settings = World.settings({agent_radius = radius})
		for gap in [0.015, -0.015, 0.06, -0.06, 0.4, -0.4]:
			var near = wall.project(Vector3(0, 0.3, 0.4)) + wall.normal * gap
			var result = mapper.find_path(near, wall.normal * signf(gap) * 2, settings)
			var label = "%s from %s, radius %s" % [gap, wall, radius]
			if check_eq(result.code, NavPathResult.FOUND, label):
				check(wall.distance_to(result.path[0]) * signf(gap) > radius, label)
				check(result.start_adjusted or absf(gap) > radius, label)
