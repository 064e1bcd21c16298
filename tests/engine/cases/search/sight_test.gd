extends "res://test_case.gd"
## Shaped paths touch nothing, whether sight is by voxels or by physics casts.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5, 2, -3)
const EAST := Vector3(5, 2, -3)


func test_in_an_l_shaped_corridor_no_polyline_touches_a_wall():
	var level = Node3D.new()
	level.rotation.y = 0.3
	add_child(level)
	World.box(level, Vector3(20, 9, 20), Vector3(11.5, 0, 11.5))
	World.box(level, Vector3(1, 9, 40), Vector3(-2, 0, 0))
	World.box(level, Vector3(40, 9, 1), Vector3(0, 0, -2))
	for y in [-2, 2]:
		World.box(level, Vector3(40, 1, 40), Vector3(0, y, 0))
	var mapper = await World.baked(self)
	mapper.data.lod_ratio = 2
	var ends = [level.to_global(Vector3(8, 0.5, 0)), level.to_global(Vector3(0, -0.5, 8))]
	for combination in 32:
		var settings = World.settings({include_smoothed_path = true})
		settings.grid_type = combination & 3
		settings.agent_radius = 0.6 if combination & 4 else 0.2
		settings.los_use_physics = combination & 8 != 0
		if combination & 16 and settings.grid_type != NavPathSettings.GRID_SURFACE:
			settings.obstacle_avoidance_distance = 0.5
		var result = await _solve(mapper, ends[0], ends[1], settings)
		await physics_frames(1)
		check_eq(result.code, NavPathResult.FOUND, "%d: %s" % [combination, result])
		for path in [result.path, result.smoothed_path]:
			var body = World.sphere(settings.agent_radius)
			check_eq(World.first_contact(self, path, body), -1, str(combination))


func test_casts_see_the_level_as_it_is_but_not_agents_or_excluded_bodies():
	var wall = World.walled_yard(self)
	var mapper = await World.baked(self)
	var settings = World.settings({los_use_physics = true})
	check((await _solve(mapper, WEST, EAST, settings)).path.size() > 2)
	wall.free()
	World.agent(self, WEST)
	World.agent(self, Vector3(2, 2, -3))
	World.box(self, Vector3.ONE, Vector3(-2, 2, -3)).add_to_group("ghosts")
	mapper.data.exclusion_groups = ["ghosts"]
	await physics_frames(2)
	check_eq((await _solve(mapper, WEST, EAST, settings)).path.size(), 2)
	mapper.set_blocking_in_box(AABB(Vector3(3, 1, -4), Vector3(0.5, 2, 2)), 1.0)
	check((await _solve(mapper, WEST, EAST, settings)).path.size() > 2)
	mapper.set_blocking_in_box(AABB(Vector3(3, 1, -4), Vector3(0.5, 2, 2)), 0.9)
	check((await _solve(mapper, WEST, EAST, settings)).path.size() > 2)


func test_a_mask_of_its_own_sees_only_its_layers():
	World.walled_yard(self).collision_layer = 2
	var mapper = await World.baked(self)
	var settings = World.settings({los_use_physics = true, los_use_map_mask = false})
	for mask in [1, 2]:
		settings.los_collision_mask = mask
		check_eq((await _solve(mapper, WEST, EAST, settings)).path.size() == 2, mask == 1)
	settings.los_collision_mask = 0
	check_eq(mapper.find_path(WEST, EAST, settings).code, NavPathResult.INVALID_REQUEST)


func test_an_immediate_query_casts_where_it_can_and_else_uses_the_voxels():
	var wall = World.walled_yard(self)
	var mapper = await World.baked(self)
	wall.free()
	var settings = World.settings({los_use_physics = true})
	await physics_frames(2)
	check_eq(mapper.find_path(WEST, EAST, settings).path.size(), 2)
	await frames(1)
	check_eq(mapper.has_line_of_sight(WEST, EAST, settings), not OS.has_feature("physics_thread"))


func test_casts_do_not_lead_through_one_sided_faces_or_geometry_with_no_collider():
	var quad = World.quad(self, 8, Vector3(0, 2, -3))
	quad.get_child(0).shape.backface_collision = false
	var mapper = await World.baked(self)
	var settings = World.settings({los_use_physics = true})
	check((await _solve(mapper, WEST, EAST, settings)).path.size() > 2)
	check((await _solve(mapper, EAST, WEST, settings)).path.size() > 2)
	mapper.add_source_faces(quad.get_child(0).shape.get_faces(), quad.transform)
	quad.free()
	mapper.bake()
	await mapper.bake_finished
	mapper.data = mapper.data.duplicate()
	check((await _solve(mapper, WEST, EAST, settings)).path.size() > 2)


func test_a_threaded_search_comes_back_to_the_main_thread_to_cast():
	var wall = World.walled_yard(self)
	var mapper = await World.baked(self)
	wall.free()
	NavigatorManager.get_singleton().use_threads = true
	var result = await _solve(mapper, WEST, EAST, World.settings({los_use_physics = true}))
	NavigatorManager.get_singleton().use_threads = false
	check_eq(result.path.size(), 2)


func _solve(mapper, from, to, settings):
	var solver = NavPathSolver.new()
	solver.solve(mapper, from, to, settings)
	return await solver.path_ready
