extends "res://test_case.gd"
## The bake's drops and jumps.

const World := preload("res://support/world.gd")
const WEST := Vector3(-6, 0, 0)
const EAST := Vector3(6, 0, 0)
## From a ledge to where the default walker stands: its radius, and a tenth of a voxel.
const INSET := 0.425

var _level: Node3D


func test_a_drop_goes_one_way_and_as_far_out_as_the_rule_says():
	var mapper = await _ledge(2.0, {drop_height = 3.0})
	var result = mapper.find_path(WEST, EAST + Vector3.DOWN * 2, World.walker())
	check_eq([result.code, result.links.size()], [NavPathResult.FOUND, 1])
	var link = result.links[0]
	check_eq([link.type, link.owner], [NavPathResult.LINK_DROP, null])
	check_eq([link.start, link.end], [result.path[link.index], result.path[link.index + 1]])
	check_near(link.start.x, -INSET, 0.01)
	check_near(link.end - link.start, Vector3(2 * 0.4 + 4 * 0.25, -2, 0), 0.01)
	check(result.length < 13.5, str(result.length))
	check(not mapper.is_reachable(EAST + Vector3.DOWN * 2, WEST, World.walker()))
	for values in [{use_links = false}, {navigation_layers = 2}]:
		check(not mapper.is_reachable(WEST, EAST + Vector3.DOWN * 2, World.walker(values)))


func test_a_drop_falls_more_than_a_step_and_less_than_its_limit():
	for each in [[0.38, false], [0.42, true], [2.98, true], [3.02, false]]:
		var mapper = await _ledge(each[0], {drop_height = 3.0})
		check_eq(not mapper.get_links().is_empty(), each[1], str(each))


func test_a_jump_is_shorter_than_its_limit_between_standing_places():
	for each in [[2.5 + 2 * INSET + 0.03, true], [2.5 + 2 * INSET - 0.03, false]]:
		var mapper = await _gap(2.5, 0.0, {jump_distance = each[0]})
		check_eq(mapper.is_reachable(WEST, EAST, World.walker()), each[1], str(each))
		check_eq(mapper.is_reachable(EAST, WEST, World.walker()), each[1], str(each))


func test_a_jump_is_longer_than_the_walker_is_wide():
	var mapper = await _gap(0.5, 0.0, {jump_distance = 3.0})
	check(not mapper.get_links().is_empty())
	for link in mapper.get_links():
		check(link.type == NavLink3D.LINK_JUMP and link.bidirectional)
		check_near(link.start.distance_to(link.end), 0.5 + 2 * INSET, 0.02)
	mapper = await _gap(0.0, 0.0, {jump_distance = 3.0})
	check_eq(mapper.get_links(), [])


func test_a_jump_lands_within_a_voxel_of_its_height():
	for each in [[0.23, true], [-0.23, true], [0.27, false], [-0.27, false]]:
		var mapper = await _gap(2.0, each[0], {jump_distance = 4.0})
		check_eq(not mapper.get_links().is_empty(), each[1], str(each))


func test_a_limit_of_zero_turns_its_kind_off_and_a_new_bake_replaces_all():
	var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0, drop_height = 4.0}, [_pit()])
	check_eq(_types(mapper), [NavLink3D.LINK_DROP, NavLink3D.LINK_JUMP])
	check_eq(mapper.data.get_stats().links, mapper.get_links().size())
	for each in [["jump_distance", [NavLink3D.LINK_DROP]], ["drop_height", []]]:
		mapper.data.set(each[0], 0.0)
		check(mapper.data.is_stale())
		mapper.bake(false)
		await mapper.bake_finished
		check_eq(_types(mapper), each[1])


func test_a_beam_across_the_trajectory_rules_a_link_out():
	# Each is a beam's place, and whether the way is still open.
	for each in [[1.0, 1.5, false], [1.4, -1.0, false], [1.0, 2.3, true]]:
		var mapper = await _ledge(4.0, {drop_height = 5.0}, [_beam(each[0], each[1])])
		check_eq(
			mapper.is_reachable(WEST, EAST + Vector3.DOWN * 4, World.walker()), each[2], str(each)
		)
	for each in [[0.0, 0.5, false], [0.0, 2.2, false], [0.0, 2.8, true], [0.0, -0.5, true]]:
		var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0}, [_beam(each[0], each[1])])
		check_eq(mapper.is_reachable(WEST, EAST, World.walker()), each[2], str(each))


func test_a_link_needs_a_floor_to_land_on():
	var mapper = await _bake([_west()], {drop_height = 9.0, jump_distance = 9.0})
	check_eq(mapper.get_links(), [])


func test_an_agent_that_is_too_large_or_an_obstacle_rules_a_link_out():
	var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0}, [_beam(0.0, 2.8)])
	check(mapper.is_reachable(WEST, EAST, World.walker({agent_radius = 0.5})))
	check(not mapper.is_reachable(WEST, EAST, World.walker({agent_height = 2.5})))
	check(not mapper.is_reachable(WEST, EAST, World.walker({agent_radius = 1.2})))
	var obstacle = NavObstacle3D.new()
	obstacle.size = Vector3(0.2, 2, 30)
	_level.add_child(obstacle)
	await physics_frames(2)
	check(not mapper.is_reachable(WEST, EAST, World.walker()))
	obstacle.free()
	check(mapper.is_reachable(WEST, EAST, World.walker()))


func test_links_are_few_and_leave_no_long_detour_on_a_slanted_edge():
	var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0})
	_level.get_child(0).rotation.y = 0.5
	mapper.bake(false)
	await mapper.bake_finished
	var count = mapper.get_links().size()
	check(count >= 5 and count <= 10, "%d links on 12 m" % count)
	for z in range(-5, 6):
		var ends = [Vector3(-3, 0, z), Vector3(3, 0, z)].map(
			func(end): return end.rotated(Vector3.UP, 0.5)
		)
		var result = mapper.find_path(ends[0], ends[1], World.walker())
		check(result.code == NavPathResult.FOUND and result.length < 7.5, "%d: %s" % [z, result])


func test_links_start_only_on_the_source_group():
	var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0, link_source_group = "ledges"})
	check_eq(mapper.get_links(), [])
	_level.get_child(0).get_child(0).add_to_group("ledges")
	mapper.bake(false)
	await mapper.bake_finished
	check(mapper.is_reachable(WEST, EAST, World.walker()))
	check(not mapper.is_reachable(EAST, WEST, World.walker()))


func test_a_region_rebake_renews_the_links_there():
	var mapper = await _gap(2.0, 0.0, {jump_distance = 4.0})
	var count = mapper.get_links().size()
	var wall = World.box(_level, Vector3(0.2, 6, 14))
	var region = AABB(Vector3(-0.1, -3, -7), Vector3(0.2, 6, 14))
	mapper.rebake_region(region)
	await mapper.region_rebaked
	check_eq(mapper.get_links(), [])
	wall.queue_free()
	mapper.rebake_region(region)
	await mapper.region_rebaked
	check_eq(mapper.get_links().size(), count)


func test_links_and_floors_are_saved_with_the_map():
	var mapper = await _gap(2.0, 0.1, {jump_distance = 4.0, step_height = 0.2})
	var before = [mapper.get_links(), mapper.find_path(WEST, EAST, World.walker()).path]
	ResourceSaver.save(mapper.data, "user://walkers.res")
	mapper.data = ResourceLoader.load("user://walkers.res", "", ResourceLoader.CACHE_MODE_IGNORE)
	check_eq([mapper.get_links(), mapper.find_path(WEST, EAST, World.walker()).path], before)
	check(not mapper.data.is_stale())


func _types(mapper):
	var types = mapper.get_links().map(func(link): return link.type)
	return [NavLink3D.LINK_DROP, NavLink3D.LINK_JUMP].filter(func(type): return type in types)


func _west(end := 0.0):
	return [Vector3(8, 0.5, 12), Vector3(end - 4, 0, 0)]


func _pit():
	return [Vector3(60, 1, 60), Vector3.DOWN * 3]


func _beam(x, height):
	return [Vector3(0.1, 0.1, 40), Vector3(x, height + 0.05, 0)]


func _ledge(fall, values, others := []):
	var ground = [Vector3(15, 1, 12), Vector3(7.5, -fall, 0)]
	return await _bake([_west(), ground] + others, values)


func _gap(width, rise, values, others := []):
	var east = [Vector3(8, 0.5, 12), Vector3(width / 2 + 4, rise, 0)]
	return await _bake([_west(-width / 2), east] + others, values)


## Each slab is a size, and the middle of its top. They replace those of the last call.
func _bake(slabs, values):
	if _level:
		_level.queue_free()
	_level = Node3D.new()
	_level.add_child(Node3D.new())
	add_child(_level)
	for slab in slabs:
		World.slab(_level.get_child(0), slab[0], slab[1])
	return await World.baked_with(_level, values, Vector3(30, 20, 24))
