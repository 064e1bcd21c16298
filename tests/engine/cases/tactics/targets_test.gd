extends "res://support/tactics_case.gd"
## The queries with many targets agree with a path to each.

const NO_PHYSICS_THREAD := "the queries don't use physics"
## Of a path's cost.
const ERROR := 0.1


func test_costs_and_the_nearest_target_agree_with_a_path_to_each():
	wall_with_doors([-6, 7])
	World.room(level, 3, Vector3(-5, 1.5, 4))
	var mud = area("mud", Vector3(4, 20, 8), Vector3(5, 0, 0))
	await bake()
	var random = RandomNumberGenerator.new()
	random.seed = 4
	var across = func(): return random.randf_range(-9, 9)
	for walks in [true, false]:
		for cost in [1, 3]:
			mud.travel_cost = cost
			await physics_frames(2)
			for from in [at(-1, 0, walks), at(8, 1, walks), at(-8, -8, walks)]:
				var targets = range(12).map(
					func(_it): return at(across.call(), across.call(), walks)
				)
				_compare(from, targets + [at(-5, 4, walks)], settings_for(walks))


func test_the_nearest_is_not_the_one_behind_the_wall():
	wall_with_doors([7])
	await bake()
	for walks in [true, false]:
		var targets = [at(1, -3, walks), at(-7, -3, walks), at(-1, 5, walks)]
		var result = mapper.find_path_to_nearest(at(-1, -3, walks), targets, settings_for(walks))
		check_eq(result.target_index, 1)
		await travel(agent(walks, at(-1, -3, walks)), targets[result.target_index])
		check_eq(mapper.find_path(targets[0], targets[1], settings_for(walks)).target_index, -1)


func test_a_target_just_inside_a_closed_area_is_out_of_reach():
	area("fire", Vector3(4, 20, 8), Vector3(3, 0, 0), {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		var targets = [at(1.5, 0, walks), at(-8, 0, walks)]
		var costs = mapper.get_path_costs(at(-1, 0, walks), targets, settings_for(walks))
		check_eq(costs[0], INF, kind(walks))
		check_near(costs[1], 7.0, 0.05, kind(walks))
		var result = mapper.find_path_to_nearest(at(-1, 0, walks), targets, settings_for(walks))
		check_eq(result.target_index, 1, kind(walks))


func test_a_link_that_is_one_way_counts_only_that_way():
	wall_with_doors([])
	await bake()
	var link = assign(NavLink3D.new(), {bidirectional = false, enter_cost = 2})
	level.add_child(link)
	for walks in [true, false]:
		link.start_position = local(at(-2, 0, walks))
		link.end_position = local(at(2, 0, walks))
		await physics_frames(2)
		var west = [at(-3, 0, walks), at(-9, 8, walks)]
		var east = [at(3, 0, walks), at(9, 8, walks)]
		var settings = settings_for(walks)
		check_eq(_compare(west[0], [west[1]] + east, settings).target_index, 1)
		check_eq(_compare(east[0], west + [east[1]], settings).target_index, 2)
		check_eq(mapper.get_path_costs(east[0], west, settings), PackedFloat32Array([INF, INF]))
		settings.use_links = false
		check_eq(_compare(west[0], [west[1]] + east, settings).target_index, 0)


func test_a_drop_leads_down_to_a_target_but_not_up():
	World.slab(level, Vector3(6, 2, 6), Vector3(0, 2, 0))
	await bake()
	mapper.data.drop_height = 3
	await rebake()
	var up = at(2, 0) + Vector3.UP * 2
	var far_up = at(-2, 2) + Vector3.UP * 2
	var settings = settings_for(true)
	check_eq(_compare(at(4, 0), [up, at(9, 6)], settings).target_index, 1)
	check_eq(_compare(up, [at(9, 6), far_up, at(4, 0)], settings).target_index, 2)


func test_with_no_target_in_reach_it_goes_toward_the_nearest():
	wall_with_doors([])
	await bake()
	for walks in [true, false]:
		var from = at(-5, 0, walks)
		var targets = [at(8, 5, walks), at(3, -2, walks)]
		var settings = settings_for(walks)
		var result = mapper.find_path_to_nearest(from, targets, settings)
		check_eq([result.code, result.target_index], [NavPathResult.INCOMPLETE, 1])
		check_eq(result.path, mapper.find_path(from, targets[1], settings).path)
		settings.accept_incomplete_path = false
		result = mapper.find_path_to_nearest(from, targets, settings)
		check_eq([result.code, result.target_index], [NavPathResult.UNREACHABLE, -1])
		result = mapper.find_path_to_nearest(from, [], settings)
		check_eq([result.path_found, result.target_index], [false, -1])
		check(mapper.get_path_costs(from, [], settings).is_empty())


## Returns the path to the nearest.
func _compare(from, targets, settings) -> NavPathResult:
	var costs = mapper.get_path_costs(from, targets, settings)
	var expected = []
	for index in targets.size():
		var result = mapper.find_path(from, targets[index], settings)
		var values = [settings.agent_type, local(from), local(targets[index])]
		var title = "type %d from %s to %s" % values
		expected.append(result.cost if result.code == NavPathResult.FOUND else INF)
		if expected[-1] == INF:
			check_eq(costs[index], INF, title)
		else:
			check_near(costs[index], result.cost, ERROR * result.cost + 0.1, title)
	var nearest = mapper.find_path_to_nearest(from, targets, settings)
	check_eq(nearest.code, NavPathResult.FOUND)
	check_near(nearest.cost, expected.min(), ERROR * expected.min() + 0.1)
	var alone = mapper.find_path(from, targets[nearest.target_index], settings)
	check_near(nearest.path[-1], alone.path[-1], 0.01)
	return nearest
