extends "res://support/tactics_case.gd"
## An area that is closed to an agent is a wall to it: gates, and the water's edge for fish.

const NO_PHYSICS_THREAD := "an area reads only its parent's nodes"
const RED := {navigation_layers = 3}
## A body may seem this far into a closed area, in metres.
const SLACK := 0.05


func test_one_team_takes_the_gate_and_the_other_goes_round():
	wall_with_doors([0, 7])
	var gate = _gate()
	await bake()
	for walks in [true, false]:
		var red = await travel(agent(walks, at(-5, 0, walks), RED), at(5, 0, walks))
		check(least_gap(gate, red) < 0, kind(walks))
		for strategy in Flyer.STRATEGIES:
			var blue = agent(walks, at(-5, 0, walks))
			blue.follower.strategy = strategy
			var least = least_gap(gate, await travel(blue, at(5, 0, walks)))
			check(least > RADIUS - SLACK, "%s, %d: %s" % [kind(walks), strategy, least])


func test_every_query_takes_a_closed_gate_for_a_wall():
	wall_with_doors([0])
	var gate = _gate()
	await bake()
	seed(1)
	for walks in [true, false]:
		var from = at(-4, 0, walks)
		var to = at(4, 0, walks)
		var red = settings_for(walks, RED)
		var blue = settings_for(walks)
		for query in [mapper.is_reachable, mapper.has_line_of_sight]:
			check_eq([query.call(from, to, red), query.call(from, to, blue)], [true, false])
		check_eq(mapper.find_path(from, to, red).areas, [&"gate"])
		var result = mapper.find_path(from, to, blue)
		check_eq([result.code, result.areas], [NavPathResult.INCOMPLETE, []], kind(walks))
		check(least_gap(gate, along(result.path)) > RADIUS - 0.01)
		check_eq(mapper.get_path_costs(from, [to], blue)[0], INF)
		var inside = at(-0.6, 0, walks)
		check_near(mapper.get_closest_point(inside, red), inside, 0.05)
		check_near(gap(gate, mapper.get_closest_point(inside, blue)), RADIUS + 0.15, 0.16)
		var crossed = 0
		for _try in 60:
			var point = mapper.get_random_reachable_point(from, 9, blue)
			check(local(point).x < 0 and gap(gate, point) > RADIUS - 0.01, str(local(point)))
			crossed += int(local(mapper.get_random_reachable_point(from, 9, red)).x > 0)
		check(crossed > 0)
		check(mapper.is_visible(from + Vector3.UP, to + Vector3.UP), "it hides nothing")


func test_no_shortcut_push_or_curve_enters_a_closed_area():
	var block = area("lava", Vector3(4, 20, 6), Vector3.ZERO, {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		for options in 8:
			var settings = settings_for(walks, {include_smoothed_path = true})
			settings.obstacle_avoidance_distance = 0.8 if options & 1 else 0.0
			settings.los_use_physics = options & 2 != 0
			if options & 4:
				settings.grid_type = NavPathSettings.GRID_NORMAL
			var result = mapper.find_path(at(-4, 1, walks), at(4, 1, walks), settings)
			check_eq(result.code, NavPathResult.FOUND)
			for path in [result.path, result.smoothed_path]:
				var least = least_gap(block, along(path))
				check(least > RADIUS - 0.01, "%s, %d: %s" % [kind(walks), options, least])


func test_avoidance_pushes_nobody_into_a_closed_area():
	var sides = [-1, 1].map(
		func(it):
			return area("lava", Vector3(8, 20, 6), Vector3(0, 0, it * 4.3), {travel_cost = INF})
	)
	await bake()
	for walks in [true, false]:
		var all = []
		for index in 6:
			var x = (5 + index / 2 * 1.3) * (1 if index % 2 else -1)
			var one = agent(walks, at(x, 0.1 * index - 0.2, walks))
			one.navigator.avoidance_enabled = true
			one.navigator.target_position = at(-signf(x) * (14 - absf(x)), 0, walks)
			all.append(one)
		var track = []
		var have_crossed = func():
			track.append_array(all.map(func(it): return it.body.global_position))
			return all.all(func(it): return it.navigator.is_target_reached())
		await until(have_crossed, 40, kind(walks))
		for side in sides:
			var least = least_gap(side, track)
			check(least > RADIUS - SLACK, "%s: %s" % [kind(walks), least])
		all.map(func(it): it.body.free())


func test_a_crowd_keeps_out_of_the_other_teams_gate():
	wall_with_doors([0, 6])
	var gate = _gate()
	await bake()
	for walks in [true, false]:
		for team in [RED, {}]:
			var crowd = _crowd(walks, team, -6)
			crowd.target_position = at(7, 0, walks)
			var track = []
			var have_crossed = func():
				var positions = Array(crowd.get_positions())
				track.append_array(positions)
				return positions.all(func(it): return local(it).x > 2)
			await until(have_crossed, 30, kind(walks))
			var least = least_gap(gate, track)
			check(least < 0 if team else least > RADIUS - SLACK, "%s: %s" % [kind(walks), least])
			crowd.free()


func test_a_blast_throws_no_agent_of_a_crowd_into_a_closed_area():
	var lava = area("lava", Vector3(4, 20, 40), Vector3.ZERO, {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		var crowd = _crowd(walks, {}, -6)
		await physics_frames(3)
		for id in crowd.get_ids():
			crowd.push_agent(id, level.basis.x * 20)
		var track = []
		for _tick in 40:
			await physics_frames(1)
			track.append_array(crowd.get_positions())
		check_near(least_gap(lava, track), RADIUS + 0.2, 0.2 + SLACK, kind(walks))
		crowd.free()


func test_an_agent_leaves_a_closed_area_by_the_shortest_way():
	var fire = area("fire", Vector3(8, 20, 12), Vector3.ZERO, {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		fire.enabled = false
		var idle = agent(walks, at(-2, -2, walks))
		var arrivals = World.record(idle.navigator.target_reached)
		await physics_frames(10)
		fire.enabled = true
		await trace(idle, func(): return gap(fire, idle.body.global_position) > RADIUS - SLACK, 4)
		await physics_frames(40)
		check_near(idle.body.global_position, at(-4.8, -2, walks), 0.6, kind(walks))
		check(idle.navigator.is_navigation_finished())
		check_eq([idle.navigator.get_areas(), arrivals], [[], []], "it had no target to reach")

		var track = await travel(agent(walks, at(-2, 2, walks)), at(7, 2, walks))
		var gaps = track.map(func(it): return gap(fire, it))
		var exit = gaps.map(func(it): return it > RADIUS).find(true)
		check_near(local(track[exit]).x, -4.5, 0.3, kind(walks))
		check(gaps.slice(exit).min() > RADIUS - SLACK, "it stays out")


func test_a_crowd_leaves_a_closed_area():
	var fire = area("fire", Vector3(8, 20, 12), Vector3.ZERO, {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		for has_target in [true, false]:
			fire.enabled = false
			await physics_frames(2)
			var crowd = _crowd(walks, {}, -3.5)
			await physics_frames(2)
			fire.enabled = true
			if has_target:
				crowd.target_position = at(8, 0, walks)
			var title = "%s, target %s" % [kind(walks), has_target]
			await until(func(): return least_gap(fire, crowd.get_positions()) > 0, 6, title)
			if has_target:
				var is_across = func(point): return local(point).x > 4
				await until(func(): return Array(crowd.get_positions()).all(is_across), 20, title)
			crowd.free()


func test_a_fish_stays_in_water_of_several_round_and_square_shapes():
	var water = Area3D.new()
	var pool = CylinderShape3D.new()
	pool.radius = 3
	pool.height = 4
	var canal = assign(BoxShape3D.new(), {size = Vector3(12, 2, 2)})
	World.add_shape(water, pool, Vector3(-6, 2, -5))
	World.add_shape(water, assign(BoxShape3D.new(), {size = Vector3(2, 2, 9)}), Vector3(-6, 2, 0))
	World.add_shape(water, canal, Vector3(-1, 2, 3.5))
	World.add_shape(water, World.sphere(2.5), Vector3(6, 2.6, 3.5))
	water.add_child(assign(NavArea3D.new(), {area_name = "water"}))
	level.add_child(water)
	await bake()
	var from = at(-7, -6, false)
	var fish = agent(false, from, {confine_to_areas = ["water"]})
	var track = await travel(fish, level.to_global(Vector3(6.5, 3.5, 3.5)))
	check_eq(fish.navigator.get_areas(), [&"water"])
	fish.navigator.target_position = at(6, -6, false)
	track += await trace(fish, fish.navigator.is_navigation_finished)
	check(not fish.navigator.is_target_reached())
	var settings = settings_for(false, {confine_to_areas = ["water"]})
	seed(2)
	for _try in 50:
		track.append(mapper.get_random_reachable_point(from, 20, settings))
	track.append(mapper.get_closest_point(at(-6, -9, false), settings))
	var school = NavCrowd3D.new()
	school.settings = settings
	add_child(school)
	school.add_agents([from, at(-5, -6, false), at(-7, -4, false), at(-5, -4, false)])
	school.target_position = level.to_global(Vector3(6, 2.6, 3.5))
	var has_arrived = func():
		track.append_array(school.get_positions())
		return Array(school.get_positions()).all(func(it): return local(it).x > 3)
	await until(has_arrived, 20)
	check_eq(track.filter(func(it): return not _is_under_water(it)).map(local), [])


func test_a_round_area_is_within_two_percent_of_its_shape():
	await bake()
	var shapes = [
		World.sphere(5.0),
		assign(CylinderShape3D.new(), {radius = 5.0, height = 12.0}),
		assign(CapsuleShape3D.new(), {radius = 5.0, height = 12.0})
	]
	for shape in shapes:
		var zone = Area3D.new()
		World.add_shape(zone, shape, LIFT)
		zone.add_child(assign(NavArea3D.new(), {area_name = "gas"}))
		level.add_child(zone)
		await physics_frames(2)
		for step in 40:
			var way = Vector2.from_angle(step * TAU / 40)
			var names = [4.9, 5.1].map(func(it): return _areas_at(way * it))
			check_eq(names, [[&"gas"], []], "%s at %s" % [shape, way])
		zone.free()


func test_an_area_takes_the_shape_of_a_convex_csg_parent():
	var pond = assign(CSGBox3D.new(), {size = Vector3(6, 4, 6), position = LIFT})
	pond.add_child(assign(NavArea3D.new(), {area_name = "water"}))
	level.add_child(pond)
	await bake()
	check_eq([_areas_at(Vector2(2.8, 2.8)), _areas_at(Vector2(3.2, 0))], [[&"water"], []])
	pond.size.x = 8
	await until(func(): return _areas_at(Vector2(3.2, 0)) == [&"water"], 2)


func test_a_concave_shape_or_none_gets_one_warning_and_closes_nothing():
	await bake()
	expect_warning("concave or flat")
	var zone = Area3D.new()
	World.add_shape(zone, TorusMesh.new().create_trimesh_shape(), LIFT)
	zone.add_child(assign(NavArea3D.new(), {travel_cost = INF}))
	level.add_child(zone)
	expect_warning("This node has no volume")
	area("nothing", Vector3.ZERO, Vector3.ZERO, {travel_cost = INF})
	await physics_frames(30)
	check(mapper.has_line_of_sight(at(-4, 0, false), at(4, 0, false)))


func _gate():
	return area("gate", Vector3(2, 8, 4), Vector3.ZERO, {navigation_layers = 2})


## Nine agents in a square that begins at this x.
func _crowd(walks, values, x):
	var crowd = NavCrowd3D.new()
	crowd.settings = settings_for(walks, values)
	add_child(crowd)
	crowd.add_agents(range(9).map(func(it): return at(x + it / 3 * 1.2, it % 3 * 1.2 - 1.2, walks)))
	return crowd


func _areas_at(place):
	var point = at(place.x, place.y, false)
	return mapper.find_path(point, point + Vector3.UP * 0.01).areas


## Whether physics finds an Area3D at each of the six tips of a fish.
func _is_under_water(centre) -> bool:
	var query = PhysicsPointQueryParameters3D.new()
	query.collide_with_areas = true
	query.collide_with_bodies = false
	for tip in 6:
		query.position = centre + level.basis[tip / 2] * (RADIUS - 0.1) * (1 if tip % 2 else -1)
		if get_world_3d().direct_space_state.intersect_point(query, 1).is_empty():
			return false
	return true
