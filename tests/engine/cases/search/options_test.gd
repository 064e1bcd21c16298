extends "res://test_case.gd"
## Each search and shaping option has its effect, and results tell the truth.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5.125, 2.125, -3.125)
const EAST := Vector3(5.125, 2.125, -3.125)
const EXACT := {
	grid_type = NavPathSettings.GRID_NORMAL, heuristic_weight = 1.0, los_optimization = false
}

var _mapper


func test_low_lod_keeps_off_the_walls_by_whole_cells_at_every_ratio():
	await _bake_yard()
	await physics_frames(1)
	var settings = World.settings({grid_type = NavPathSettings.GRID_LOW_LOD})
	settings.los_optimization = false
	var expansions = []
	for ratio in [2, 4, 8, 16]:
		_mapper.data.lod_ratio = ratio
		var result = _mapper.find_path(WEST, EAST, settings)
		check_eq([result.code, result.grid_type], [NavPathResult.FOUND, settings.grid_type])
		check_eq(World.first_contact(self, result.path, World.sphere(0.5)), -1)
		check_eq(_mapper.data.get_coarse_dimensions().x, 80 / ratio)
		check(result.get_nodes().filter(func(node): return node.coarse).size() >= 3)
		expansions.append(result.closed_count)
	check(expansions[0] > expansions[1] and expansions[1] > expansions[2], str(expansions))
	expect_error("lod_ratio can't be 3")
	_mapper.data.lod_ratio = 3
	check_eq([_mapper.data.lod_ratio, _mapper.data.is_stale()], [16, false])


func test_a_crawler_keeps_to_the_floor():
	await _bake_yard()
	var settings = World.settings({grid_type = NavPathSettings.GRID_SURFACE})
	var result = _mapper.find_path(WEST, EAST, settings)
	check(result.code == NavPathResult.FOUND and result.start_adjusted and result.target_adjusted)
	check(Array(result.path).all(func(point): return point.y < 1 or absf(point.x) < 1.3))
	settings.obstacle_avoidance_distance = 1.0
	result = _mapper.find_path(WEST, EAST, settings)
	check(result.code == NavPathResult.INVALID_REQUEST and "GRID_SURFACE" in result.description)


func test_voxel_info_links_a_voxel_to_its_cell_and_that_to_its_neighbours():
	_mapper = World.mapper(self)
	var wall = PackedInt32Array()
	for index in 64:
		if index != 9 and index != 54:
			wall.append_array([8, index % 8, index >> 3])
	_mapper.bake_from_voxels(Vector3i(16, 8, 8), wall)
	var centre = _mapper.voxel_to_world(Vector3i(3, 4, 5))
	var info = _mapper.get_voxel_info(centre + Vector3.ONE * 0.1)
	check_eq([info.voxel, info.center, info.blocking], [Vector3i(3, 4, 5), centre, 0.0])
	check_eq([info.cell, info.region], [Vector3i.ZERO, 0])
	check_eq([info.cell_state, info.crossings.size()], [NavigationMapper3D.CELL_FREE, 1])
	_mapper.data.hybrid_optimization = false
	var crossings = _mapper.get_voxel_info(centre).crossings
	var holes = crossings.map(func(crossing): return crossing.first_voxel)
	check_eq(holes, [Vector3i(8, 1, 1), Vector3i(8, 6, 6)])
	check_eq([crossings[0].to_cell, _mapper.data.get_stats().crossings], [Vector3i(1, 0, 0), 2])
	info = _mapper.get_voxel_info(_mapper.voxel_to_world(Vector3i(8, 4, 5)))
	check_eq(
		[info.blocking, info.region, info.cell_state], [1.0, -1, NavigationMapper3D.CELL_MIXED]
	)
	check_eq(_mapper.get_voxel_info(centre, World.settings()).crossings, [])
	check_eq(_mapper.get_voxel_info(Vector3.ONE * 99), {})


func test_weight_directions_and_depth_change_the_search():
	await _bake_yard()
	var exact = _find(EXACT)
	check(_find(EXACT.merged({heuristic_weight = 2.0}, true)).closed_count < exact.closed_count)
	var axial = _find(EXACT.merged({reduce_directions = true}))
	check_near(axial.length, (axial.path.size() - 1) * 0.25, 0.001)
	check(axial.length > exact.length + 3)
	var shallow = _find(EXACT.merged({search_depth = 0.01}))
	check_eq([shallow.code, shallow.closed_count], [NavPathResult.SEARCH_LIMIT, 2560])


func test_statistics_and_nodes_are_true():
	_mapper = World.mapper(self, Vector3.ONE, 1.0)
	_mapper.bake_from_voxels(Vector3i(10, 1, 1), [])
	_mapper.set_blocking(Vector3i(4, 0, 0), 0.75)
	var from = _mapper.voxel_to_world(Vector3i.ZERO)
	var to = _mapper.voxel_to_world(Vector3i(9, 0, 0))
	var result = _mapper.find_path(from, to, World.settings(EXACT.merged({agent_radius = 0.0})))
	check_eq([result.length, result.cost], [9.0, 12.0])
	# A search that ignores costs meets one, so another follows. Each expands nine voxels, and
	# leaves the goal and the start of its backward search open.
	check_eq([result.closed_count, result.open_count, result.frames], [18, 4, 0])
	check(result.iterations >= 9 and result.cpu_usec > 0)
	var nodes = result.get_nodes()
	var costs = nodes.map(func(node): return node.g)
	check_eq(costs, [0.0, 1.0, 2.0, 3.0, 5.5, 8.0, 9.0, 10.0, 11.0, 12.0])
	check_eq([nodes[0].parent, nodes[5].parent, nodes[5].position], [-1, 4, result.path[5]])
	check_eq([nodes[5].voxel, nodes[5].h, nodes[5].cost], [Vector3i(5, 0, 0), 4.0, 12.0])
	check_eq(nodes[5].coarse, false)


func test_edits_are_seen_at_once_reported_once_and_never_reach_the_resource():
	await _bake_yard()
	await frames(1)
	var bytes = _mapper.data.baked_bytes
	var before = _find({})
	var changes = World.record(_mapper.map_changed)
	var gap = AABB(Vector3(-0.25, 0, 5), Vector3(0.5, 5, 5))
	_mapper.set_blocking_in_box(gap, 1.0)
	check_eq(_find({}).code, NavPathResult.INCOMPLETE)
	_mapper.clear_edits(gap)
	_mapper.set_blocking_in_box(gap, 0.5)
	var costly = _find({})
	check(costly.code == NavPathResult.FOUND and costly.cost > costly.length + 1)
	check_eq(_mapper.get_blocking(_mapper.world_to_voxel(gap.get_center())), 0.5)
	await frames(2)
	check_eq(changes, [gap])
	var hole = AABB(Vector3(-1, 1, -4.25), Vector3(2, 2.25, 2.25))
	_mapper.set_blocking_in_box(hole, 0.0)
	check_eq(_find({}).path.size(), 2)
	_mapper.clear_edits(hole)
	_mapper.clear_edits(AABB())
	check_eq(_find({}).cost, costly.cost)
	_mapper.clear_edits()
	check_eq([_find({}).path, _mapper.data.baked_bytes], [before.path, bytes])


func test_a_bad_edit_changes_nothing_and_says_why():
	_mapper = World.mapper(self)
	expect_error("no map yet")
	_mapper.set_blocking(Vector3i.ONE, 1.0)
	_mapper.bake_from_voxels(Vector3i(4, 4, 4), [])
	for value in [-0.1, 1.5, NAN]:
		expect_error("the value can't be")
		_mapper.set_blocking(Vector3i.ONE, value)
	expect_error("outside the map")
	_mapper.set_blocking(Vector3i(4, 0, 0), 1.0)
	expect_error("not finite")
	_mapper.set_blocking_in_box(AABB(Vector3.ZERO, Vector3.INF), 1.0)
	check_eq(_mapper.get_blocking(Vector3i.ONE), 0.0)


func test_a_box_sweep_keeps_shortcuts_clear_for_the_box():
	await _bake_yard()
	var from = Vector3(-5, 2, 6)
	var to = Vector3(5, 2, 6)
	check(
		_mapper.has_line_of_sight(from, to, World.settings({los_half_extents = Vector3.ONE * 0.9}))
	)
	var wide = World.settings({los_half_extents = Vector3(0.1, 0.1, 1.1)})
	check(not _mapper.has_line_of_sight(from, to, wide))
	check(_mapper.find_path(from, to, wide).path.size() > 2)


func test_floored_paths_lie_on_the_true_surface():
	var slope = Basis(Vector3.BACK, 0.2)
	World.box(self, Vector3(40, 1, 40), slope * Vector3(0, -0.5, 0), slope)
	World.box(self, Vector3(0.4, 60, 40), Vector3(0, 0, -15))
	_mapper = await World.baked(self)
	var result = _find({floor_path = true, include_smoothed_path = true})
	check(result.smoothed_path.size() > result.path.size())
	for point in result.path + result.smoothed_path:
		check_near(slope.y.dot(point), 0.0, 0.005)


func test_the_start_can_be_left_out_and_the_curve_follows_the_smoothest_path():
	await _bake_yard()
	var plain = _find({})
	check_eq(plain.smoothed_path.size(), 0)
	check_eq(_find({include_start = false}).path, plain.path.slice(1))
	check_near(plain.to_curve().get_baked_length(), plain.length, 0.01)
	var smooth = _find({include_smoothed_path = true, smoothness = 5, debug = true})
	var curve = smooth.to_curve()
	check_eq(curve.point_count, 2 + 5 * (plain.path.size() - 2))
	check_eq(curve.get_point_position(3), smooth.smoothed_path[3])


func test_ends_in_two_maps_are_told_of_by_name():
	var mappers = []
	for title in ["Cave", "Castle"]:
		var level = Node3D.new()
		level.position.x = 30 * mappers.size()
		add_child(level)
		mappers.append(await World.baked(level))
		mappers[-1].name = title
	var far = Vector3.RIGHT * 30
	var navigator = World.agent(self, WEST)
	navigator.target_position = far
	for result in [
		await navigator.path_ready,
		mappers[0].find_path(WEST, far),
		mappers[1].find_path(WEST, far),
		mappers[0].find_path(WEST, far, World.settings({clamp_out_of_bounds = false})),
	]:
		check('"Cave"' in result.description and '"Castle"' in result.description, str(result))
	check(not navigator.is_target_reachable())
	check("Castle" not in mappers[0].find_path(WEST, Vector3.UP * 99).description)


func _bake_yard():
	World.walled_yard(self)
	_mapper = await World.baked(self)


func _find(values):
	return _mapper.find_path(WEST, EAST, World.settings(values))
