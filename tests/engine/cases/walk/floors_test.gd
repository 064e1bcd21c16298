extends "res://test_case.gd"
## Where a walker can go, and where its paths lie.

const World := preload("res://support/world.gd")
const WEST := Vector3(-8, 0, 0)
const EAST := Vector3(8, 0, 0)


func test_waypoints_lie_on_the_true_surface_of_a_floor_between_two_layers():
	_ground(0.13)
	World.box(self, Vector3(1, 6, 6))
	var mapper = await World.baked_with(self, {})
	await physics_frames(1)
	var lift = Vector3.UP * 0.13
	var settings = World.walker({include_smoothed_path = true, obstacle_avoidance_distance = 0.5})
	var result = mapper.find_path(WEST + lift, EAST + lift, settings)
	check_eq([result.code, result.start_adjusted], [NavPathResult.FOUND, false])
	check_eq([result.path[0], result.path[-1]], [WEST + lift, EAST + lift])
	for point in result.path + result.smoothed_path:
		check_near(point.y, 0.13, 0.005)
	_check_clear(result.path)
	_check_clear(result.smoothed_path)


func test_a_step_is_judged_by_its_true_height_wherever_the_voxels_lie():
	for floor_height in [0.0, 0.07, 0.2]:
		for rise in [0.38, 0.42]:
			var level = _level()
			World.slab(level, Vector3(20, 1, 30), Vector3(-10, floor_height, 0))
			World.slab(level, Vector3(20, 2, 30), Vector3(10, floor_height + rise, 0))
			var mapper = await World.baked_with(level, {})
			var ends = [WEST + Vector3.UP * floor_height, EAST + Vector3.UP * (floor_height + rise)]
			check_eq(mapper.is_reachable(ends[0], ends[1], World.walker()), rise < 0.4, str(ends))
			check_eq(mapper.is_reachable(ends[1], ends[0], World.walker()), rise < 0.4, str(ends))
			level.queue_free()


func test_the_face_of_a_step_may_be_slanted():
	for rise in [0.35, 0.7]:
		var level = _level()
		World.slab(level, Vector3(20, 1, 30), Vector3(-10.01, 0, 0))
		var top = World.ramp(level, Vector3.LEFT * 0.01, rise / sin(0.9), rad_to_deg(0.9), 30)
		World.slab(level, Vector3(20, 0.1, 30), top + Vector3.RIGHT * 10)
		var mapper = await World.baked_with(level, {})
		check_eq(mapper.is_reachable(WEST, EAST + Vector3.UP * rise, World.walker()), rise < 0.4)
		level.queue_free()


func test_a_slope_is_judged_by_its_true_angle_at_any_heading():
	for heading in [0.0, 0.5, PI / 4]:
		for degrees in [43.0, 47.0]:
			var level = _level()
			var turned = Node3D.new()
			turned.rotation.y = heading
			level.add_child(turned)
			World.slab(turned, Vector3(40, 1, 40), Vector3.ZERO)
			var top = World.ramp(turned, Vector3(-3, 0, 0), 6, degrees)
			World.slab(turned, Vector3(4, 0.2, 4), top + Vector3.RIGHT * 2)
			var mapper = await World.baked_with(level, {})
			var ends = [turned.basis * WEST, turned.basis * (top + Vector3.RIGHT * 2)]
			var is_reached = mapper.is_reachable(ends[0], ends[1], World.walker())
			check_eq(is_reached, degrees < 45, "%s° at %s" % [degrees, heading])
			level.queue_free()


func test_a_path_over_a_hump_stays_on_it():
	_ground()
	var top = World.ramp(self, Vector3(-5, 0, 0), 5 / cos(0.4), rad_to_deg(0.4), 30)
	World.ramp(self, top, 5 / cos(0.4), -rad_to_deg(0.4), 30)
	var mapper = await World.baked_with(self, {})
	for values in [{}, {grid_type = NavPathSettings.GRID_NORMAL, los_optimization = false}]:
		var path = mapper.find_path(WEST, EAST, World.walker(values)).path
		check_eq(path[-1], EAST)
		for leg in path.size() - 1:
			for share in [0.0, 0.25, 0.5, 0.75]:
				var point = path[leg].lerp(path[leg + 1], share)
				check_near(point.y, maxf(0, (5 - absf(point.x)) * tan(0.4)), 0.09, str(point))


func test_stairs_join_storeys_that_lie_over_each_other():
	_ground()
	var top = World.stairs(self, Vector3(-4, 0, 0), 15, 0.2)
	World.slab(self, Vector3(10, 0.2, 10), top + Vector3.RIGHT * 5)
	var mapper = await World.baked_with(self, {})
	var result = mapper.find_path(EAST, EAST + Vector3.UP * 3, World.walker())
	check_eq(result.code, NavPathResult.FOUND)
	check(result.length > 22 and result.length < 27, str(result.length))
	check(not mapper.has_line_of_sight(EAST, EAST + Vector3.UP * 3, World.walker()))
	check(mapper.has_line_of_sight(WEST, EAST + Vector3.UP * 3, World.walker()))


func test_one_bake_serves_each_height_and_radius():
	_ground()
	for side in [-1, 1]:
		World.box(self, Vector3(0.5, 20, 10), Vector3(0, 0, 6 * side))
	World.box(self, Vector3(0.5, 8, 4), Vector3(0, 6, 0))
	var mapper = await World.baked_with(self, {})
	for size in [[0.4, 1.75, true], [0.4, 2.05, false], [0.8, 1.8, true], [1.0, 1.8, false]]:
		var settings = World.walker({agent_radius = size[0], agent_height = size[1]})
		check_eq(mapper.is_reachable(WEST, EAST, settings), size[2], str(size))


func test_it_keeps_its_radius_from_ledges_where_there_is_room():
	for x in [-8, 8]:
		World.slab(self, Vector3(6, 1, 10), Vector3(x, 0, 0))
	World.slab(self, Vector3(10, 1, 1.5), Vector3(0, 0, 3))
	var mapper = await World.baked_with(self, {})
	var result = mapper.find_path(WEST, EAST, World.walker())
	check_eq(result.code, NavPathResult.FOUND)
	for point in result.path:
		check(absf(point.x) >= 5 or point.z >= 2.65, str(point))
	var wide = World.walker({agent_radius = 0.8})
	check(mapper.is_reachable(WEST, EAST, wide))
	wide.ledge_margin = 0.8
	check(not mapper.is_reachable(WEST, EAST, wide))
	check(mapper.get_closest_point(Vector3(-5.05, 0, 0), World.walker()).x <= -5.4)
	for _try in 20:
		var point = mapper.get_random_reachable_point(WEST, 30, wide)
		# The bridge's mouth is no ledge, so a point may be nearer to it than the margin.
		var limit = -5.3 if absf(point.z - 3) < 0.75 else -5.8
		check(point.x <= limit and absf(point.y) < 0.06, str(point))


func test_ends_are_put_on_the_floor_and_never_through_a_wall():
	_ground()
	World.box(self, Vector3(0.02, 20, 30))
	var mapper = await World.baked_with(self, {})
	var result = mapper.find_path(WEST + Vector3.UP, Vector3(-0.05, 0, 0), World.walker())
	check(result.code == NavPathResult.FOUND and result.start_adjusted and result.target_adjusted)
	check_near(result.path[0], WEST, 0.01)
	check_eq(
		mapper.find_path(WEST, Vector3(0.05, 0, 0), World.walker()).code, NavPathResult.INCOMPLETE
	)
	var strict = World.walker({accept_incomplete_path = false})
	result = mapper.find_path(WEST, WEST + Vector3.UP * 6, strict)
	check(result.code == NavPathResult.TARGET_BLOCKED and "No floor" in result.description)


func test_feet_that_hang_over_a_ledge_belong_to_its_floor():
	_ground()
	World.slab(self, Vector3(8, 2, 8), Vector3(4, 2, -5))
	World.slab(self, Vector3(8, 4, 8), Vector3(4, 4, 5))
	var mapper = await World.baked_with(self, {})
	for top in [Vector3(4, 2, -5), Vector3(4, 4, 5)]:
		for offset in [Vector3(-4.01, 0.001, 0), Vector3(-4.2, -0.1, 0)]:
			var result = mapper.find_path(top + offset, top, World.walker())
			check_eq(result.code, NavPathResult.FOUND, str(top + offset))


func test_edits_and_costs_count_for_the_whole_body():
	_ground()
	var mapper = await World.baked_with(self, {})
	var at_the_head = AABB(Vector3(-1, 1.5, -3), Vector3(2, 0.2, 6))
	for value in [0.9, 1.0]:
		mapper.set_blocking_in_box(at_the_head, value)
		check(mapper.find_path(WEST, EAST, World.walker()).length > 17, str(value))
		check_near(mapper.find_path(WEST, EAST, World.walker({agent_height = 1})).cost, 16, 0.01)
	mapper.clear_edits(at_the_head)
	check_near(mapper.find_path(WEST, EAST, World.walker()).cost, 16, 0.01)


func test_a_tilted_level_serves_walkers_before_and_after_the_next_bake():
	_ground()
	var mapper = await World.baked_with(self, {})
	rotation.z = 0.2
	var ends = [basis * WEST, basis * EAST]
	var result = mapper.find_path(ends[0], ends[1], World.walker())
	check_eq([result.code, result.path], [NavPathResult.FOUND, PackedVector3Array(ends)])
	mapper.bake(false)
	await mapper.bake_finished
	check_near(mapper.find_path(ends[0], ends[1], World.walker()).length, 16, 0.02)


func test_a_map_of_voxels_has_floors_too():
	var mapper = World.mapper(self)
	var blocked = []
	for index in 400:
		blocked.append_array([index % 20, int(index % 20 >= 10), index / 20])
	mapper.bake_from_voxels(Vector3i(20, 12, 20), blocked)
	var result = mapper.find_path(Vector3(-2, -1.25, 0), Vector3(2, -1, 0), World.walker())
	check(result.code == NavPathResult.FOUND and not result.target_adjusted, result.description)


func test_what_a_walker_cannot_do_is_refused_by_name():
	_ground()
	var mapper = await World.baked_with(self, {})
	for values in [{grid_type = NavPathSettings.GRID_SURFACE}, {agent_height = 500}]:
		var result = mapper.find_path(WEST, EAST, World.walker(values))
		check_eq(result.code, NavPathResult.INVALID_REQUEST, result.description)
	for key in ["step_height", "max_slope", "drop_height", "jump_distance", "link_agent_radius"]:
		expect_error(key + " can't be")
		mapper.data.set(key, NAN)
	check(not mapper.data.is_stale())
	mapper.data.step_height = 0.3
	check(mapper.data.is_stale())


func _ground(height := 0.0):
	World.slab(self, Vector3(60, 1, 60), Vector3.UP * height)


func _level():
	var level = Node3D.new()
	add_child(level)
	return level


func _check_clear(path):
	var capsule = CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.7
	var centres = Array(path).map(func(feet): return feet + Vector3.UP * 0.95)
	check_eq(World.first_contact(self, centres, capsule), -1, str(path))


func test_a_wall_that_stands_out_of_an_obstacle_is_crossed_only_as_a_step():
	var wall = World.slab(self, Vector3(0.3, 4, 40), Vector3.ZERO)
	var obstacle = NavObstacle3D.new()
	obstacle.size = Vector3(8, 2, 8)
	obstacle.position.y = 1
	add_child(obstacle)
	var mapper = World.mapper(self, Vector3(12, 12, 12), 0.5)
	for top in [2.15, 2.35, 2.45, 2.7, 3.1, 3.9]:
		wall.position.y = top - 2
		mapper.bake(false)
		await physics_frames(3)
		var result = mapper.find_path(Vector3(-2, 2, 0), Vector3(2, 2, 0.5), World.walker())
		check_eq(result.code == NavPathResult.FOUND, top < 2.4, str(top))
