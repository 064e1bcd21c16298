extends "res://test_case.gd"
## The mapper's immediate queries, their settings and their results.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5.1, 2.1, -3.1)
const EAST := Vector3(5.2, 1.2, -3.2)


func test_a_found_path_runs_exactly_from_start_to_target_round_the_wall():
	World.walled_yard(self)
	var mapper = await World.baked(self)
	await physics_frames(1)
	for grid in [NavPathSettings.GRID_HYBRID, NavPathSettings.GRID_NORMAL]:
		var result = mapper.find_path(WEST, EAST, World.settings({grid_type = grid, id = "scout"}))
		check_eq([result.code, result.path_found], [NavPathResult.FOUND, true])
		check_eq([result.path[0], result.path[-1]], [WEST, EAST])
		check_eq([result.start_adjusted, result.target_adjusted], [false, false])
		check_eq([result.id, result.grid_type], ["scout", grid])
		# By the wall's end, which is at z = 5: no shorter than a thread, and not much longer.
		var thread = WEST.distance_to(Vector3(0, 1.65, 5)) + EAST.distance_to(Vector3(0, 1.65, 5))
		check(result.length > thread and result.length < thread + 2.0, str(result))
		check_eq(World.first_contact(self, result.path, World.sphere(0.5)), -1)


func test_without_sight_optimisation_a_path_keeps_to_the_voxels():
	var mapper = await World.baked(self)
	var settings = World.settings({grid_type = NavPathSettings.GRID_NORMAL})
	var from = mapper.voxel_to_world(Vector3i(3, 3, 3))
	var to = mapper.voxel_to_world(Vector3i(13, 8, 5))
	check_eq(mapper.find_path(from, to, settings).path.size(), 2)
	settings.los_optimization = false
	settings.heuristic_weight = 1.0
	var result = mapper.find_path(from, to, settings)
	check_eq(result.path.size(), 11)
	check_near(result.length, 0.25 * (2 * sqrt(3) + 3 * sqrt(2) + 5), 0.0001)


func test_one_bake_serves_every_radius():
	World.box(self, Vector3(0.4, 30, 10), Vector3(0, 0, -6))
	World.box(self, Vector3(0.4, 30, 10), Vector3(0, 0, 6))
	var mapper = await World.baked(self)
	for radius in [0.0, 0.3, 0.59, 1.01, 2.0]:
		var settings = World.settings({agent_radius = radius})
		check_eq(mapper.is_reachable(WEST, EAST, settings), radius < 1.0, str(radius))
		check_eq(
			mapper.has_line_of_sight(Vector3.LEFT * 5, Vector3.RIGHT * 5, settings), radius < 1.0
		)


func test_default_settings_apply_where_a_query_has_none():
	World.walled_yard(self)
	var mapper = await World.baked(self)
	mapper.default_settings = World.settings({agent_radius = 1.0, id = "default"})
	check_eq(mapper.find_path(WEST, EAST).id, "default")
	check_near(mapper.get_closest_point(Vector3(5, 0, 0)).y, 1.05, 0.03)
	mapper.default_settings = null
	check_near(mapper.get_closest_point(Vector3(5, 0, 0)).y, 0.55, 0.03)
	check_eq(mapper.get_closest_point(WEST), WEST)


func test_a_point_outside_the_map_is_clamped_and_reported_or_refused():
	var mapper = await World.baked(self)
	var violations = World.record(mapper.boundary_violated)
	var outside = Vector3(30, 1, 2)
	var result = mapper.find_path(WEST, outside)
	check_eq([result.code, result.target_adjusted], [NavPathResult.FOUND, true])
	check_eq(result.path[-1], Vector3(10, 1, 2))
	check_eq(violations, [[outside, Vector3(10, 1, 2)]])
	expect_warning("(30, 1, 2) is outside the map")
	mapper.find_path(outside, WEST, World.settings({clamp_warnings = true}))
	result = mapper.find_path(WEST, outside, World.settings({clamp_out_of_bounds = false}))
	check_eq([result.code, result.path.size()], [NavPathResult.OUT_OF_BOUNDS, 0])
	check("clamp_out_of_bounds" in result.description)


func test_random_points_are_spread_out_reachable_and_follow_the_seed():
	World.walled_yard(self)
	World.room(self, 3, Vector3(-5, 2, 2))
	var mapper = await World.baked(self)
	var spread = AABB(WEST, Vector3.ZERO)
	for _i in 200:
		var point = mapper.get_random_reachable_point(WEST, 7.0)
		check(point.distance_to(WEST) <= 7.0 and mapper.is_reachable(WEST, point), str(point))
		spread = spread.expand(point)
	check(spread.size.x > 9 and spread.size.y > 4 and spread.size.z > 11, str(spread))
	seed(5)
	var first = mapper.get_random_reachable_point(WEST, 7.0)
	seed(5)
	check_eq(mapper.get_random_reachable_point(WEST, 7.0), first)


func test_with_no_bake_the_result_says_to_bake():
	var mapper = World.mapper(self)
	var result = mapper.find_path(WEST, EAST)
	check_eq([result.code, result.path_found], [NavPathResult.NO_MAP, false])
	check("bake()" in result.description)
	expect_error("is_reachable()")
	for _i in 3:
		check_eq(mapper.is_reachable(WEST, EAST), false)


func test_bad_values_are_refused_and_the_last_good_ones_kept():
	var mapper = await World.baked(self)
	check_eq(mapper.find_path(Vector3(NAN, 0, 0), EAST).code, NavPathResult.INVALID_REQUEST)
	check_eq(mapper.find_path(WEST, Vector3.INF).code, NavPathResult.INVALID_REQUEST)
	var huge = mapper.find_path(WEST, EAST, World.settings({agent_radius = 100.0}))
	check(huge.code == NavPathResult.INVALID_REQUEST and "32 m" in huge.description)
	var settings = NavPathSettings.new()
	for bad in [["agent_radius", -1], ["heuristic_weight", NAN], ["grid_type", 9]]:
		expect_error(bad[0] + " can't be")
		settings.set(bad[0], bad[1])
	check_eq([settings.agent_radius, settings.heuristic_weight], [0.5, 1.2])
	check_eq(settings.grid_type, NavPathSettings.GRID_HYBRID)


func test_paths_move_with_the_level_and_uneven_scale_is_refused():
	var level = Node3D.new()
	add_child(level)
	World.walled_yard(level)
	var mapper = await World.baked(level)
	var before = mapper.find_path(WEST, EAST)
	var basis = Basis(Vector3(1, 2, 3).normalized(), 1.0).scaled(Vector3.ONE * 2)
	level.transform = Transform3D(basis, Vector3(10000, 50, -70))
	var twice = World.settings({agent_radius = 1.0})
	var after = mapper.find_path(level.transform * WEST, level.transform * EAST, twice)
	if check_eq(after.path.size(), before.path.size()):
		for index in after.path.size():
			check_near(after.path[index], level.transform * before.path[index], 0.01)
	for child in level.get_children():
		if child is StaticBody3D:
			child.free()
	level.scale = Vector3(1, 2, 1)
	var refused = mapper.find_path(level.transform * WEST, level.transform * EAST)
	check(refused.code == NavPathResult.NO_MAP and "unevenly" in refused.description)


func test_the_statistics_count_cells_regions_and_crossings():
	var mapper = World.mapper(self)
	var wall = PackedInt32Array()
	for index in 64:
		wall.append_array([12, index % 8, index >> 3])
	mapper.bake_from_voxels(Vector3i(24, 8, 8), wall)
	var stats = mapper.data.get_stats()
	check_eq([stats.free_cells, stats.mixed_cells, stats.regions, stats.crossings], [2, 1, 4, 2])
	check_eq(mapper.data.get_coarse_dimensions(), Vector3i(3, 1, 1))
