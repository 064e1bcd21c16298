extends "res://support/tactics_case.gd"
## What areas cost: roads, mud, tolls, overlaps, and each agent's own costs.

const NO_PHYSICS_THREAD := "costs don't use physics"
## Across the whole map, and 4 m thick.
const BAND := Vector3(4, 20, 60)


func test_a_road_draws_an_agent_from_as_far_as_it_pays():
	var road = area("road", Vector3(22, 20, 2), Vector3(0, 0, 3), {travel_cost = 0.2})
	await bake()
	for walks in [true, false]:
		var track = await travel(agent(walks, at(-8, -1, walks)), at(8, -1, walks))
		var share = track.filter(func(it): return gap(road, it) < 0).size() / float(track.size())
		check(share > 0.45, "%s: %s" % [kind(walks), share])
		# By Snell's law, for a road that is 3 m away.
		var least = 16 * 0.2 + 2 * 3 * sqrt(1 - 0.2 * 0.2)
		var result = mapper.find_path(at(-8, -1, walks), at(8, -1, walks), settings_for(walks))
		check_eq(result.areas, [&"road"])
		check(result.cost > least - 0.01 and result.cost < 1.15 * least, str(result.cost / least))
		result = mapper.find_path(at(-4, -4, walks), at(4, -4, walks), settings_for(walks))
		check_eq(result.areas, [])
		check_near(result.cost, 8, 0.01)


func test_an_agent_goes_round_mud_unless_that_is_dearer_or_it_does_not_mind():
	var mud = area("mud", Vector3(4, 20, 8), Vector3.ZERO)
	await bake()
	for walks in [true, false]:
		mud.travel_cost = 5
		var track = await travel(agent(walks, at(-6, 0, walks)), at(6, 0, walks))
		check(least_gap(mud, track) > -0.1, "%s: %s" % [kind(walks), least_gap(mud, track)])
		var tank = agent(walks, at(-6, 0, walks), {area_costs = {mud = 1}})
		check(least_gap(mud, await travel(tank, at(6, 0, walks))) < -1.5)
		mud.travel_cost = 1.2
		check_near(await _cost(settings_for(walks)), 12 + 4 * 0.2, 0.1, kind(walks))


func test_a_toll_is_paid_once_for_a_name_and_not_by_one_who_starts_inside():
	var first = area("ford", BAND, Vector3(-1.9, 0, 0), {enter_cost = 7})
	var second = area("ford", BAND, Vector3(1.9, 0, 0), {enter_cost = 7})
	await bake()
	for walks in [true, false]:
		var settings = settings_for(walks)
		second.area_name = "ford"
		check_near(await _cost(settings), 12 + 7, 0.1, kind(walks))
		check_near(mapper.find_path(at(-2, 0, walks), at(6, 0, walks), settings).cost, 8, 0.1)
		second.area_name = "bridge"
		check_near(await _cost(settings), 12 + 14, 0.1, kind(walks))
		var back = mapper.find_path(at(6, 0, walks), at(-6, 0, walks), settings)
		check_eq(back.areas, [&"bridge", &"ford"])
	second.free()
	first.size.z = 4
	for walks in [true, false]:
		check(await _cost(settings_for(walks)) < 14, "it goes round")


func test_of_overlapping_areas_the_highest_priority_counts_and_then_the_worst():
	var mud = area("mud", BAND, Vector3.ZERO)
	var road = area("road", BAND, Vector3.ZERO, {travel_cost = 0.5})
	await bake()
	for walks in [true, false]:
		for row in [[3, 0, 20], [3, 1, 10], [3, -1, 20], [0.25, 0, 9], [INF, 1, 10], [INF, 0, INF]]:
			mud.travel_cost = row[0]
			road.priority = row[1]
			var cost = await _cost(settings_for(walks))
			check(cost == row[2] or absf(cost - row[2]) < 0.2, "%s: %s" % [row, cost])


func test_a_walker_is_in_an_area_from_its_feet_to_its_head_and_a_flyer_by_its_centre():
	var layer = area("gas", Vector3(60, 0.2, 60), Vector3.ZERO)
	await bake()
	for row in [[0.0, true, false], [1.1, true, false], [1.5, true, true], [2.1, false, false]]:
		layer.position.y = row[0]
		await physics_frames(3)
		var is_in = func(walks):
			var result = mapper.find_path(at(-2, 0, walks), at(2, 0, walks), settings_for(walks))
			return &"gas" in result.areas
		check_eq([row[0], is_in.call(true), is_in.call(false)], row)


func test_an_areas_cost_multiplies_that_of_a_blocking_value():
	area("mud", Vector3(60, 20, 60), Vector3.ZERO, {travel_cost = 3})
	await bake()
	mapper.set_blocking_in_box(mapper.get_bounds(), 0.5)
	for walks in [true, false]:
		check_near(await _cost(settings_for(walks)), 12 * 3 * 2, 0.5, kind(walks))


func test_area_costs_may_be_literal_typed_or_changed_in_place():
	area("mud", BAND, Vector3.ZERO, {travel_cost = 2})
	await bake()
	var settings := NavPathSettings.new()
	settings.area_costs = {"mud": 3}
	check_near(await _cost(settings), 20, 0.1)
	var typed: Dictionary[StringName, float] = {&"mud": 4.0}
	settings.area_costs = typed
	check_near(await _cost(settings), 24, 0.1)
	settings.area_costs["mud"] = 0.5
	check_near(await _cost(settings), 10, 0.1)
	settings.area_costs[&"mud"] = INF
	check_eq(await _cost(settings), INF)
	var copy = settings.duplicate()
	settings.area_costs.erase("mud")
	check_near(await _cost(settings), 16, 0.1)
	check_eq(await _cost(copy), INF, "a copy has costs of its own")
	var names: Array[String] = ["mud"]
	settings.confine_to_areas = names
	check(not mapper.is_reachable(at(0, 0, false), at(8, 0, false), settings))
	settings.confine_to_areas.clear()
	check(mapper.is_reachable(at(0, 0, false), at(8, 0, false), settings))
	settings.confine_to_areas.append(&"mud")
	check(not mapper.is_reachable(at(0, 0, false), at(8, 0, false), settings))


func test_areas_and_settings_are_saved_and_loaded():
	var values = {area_costs = {&"mud": 3.0, &"lava": INF}, confine_to_areas = [&"land"]}
	var root = Node3D.new()
	var nodes = [
		area("mud", BAND, Vector3.ZERO, {enter_cost = 2, priority = 1, navigation_layers = 3}),
		area("lava", Vector3.ONE, Vector3(0, 0, 9), {travel_cost = INF}),
		area("land", Vector3(60, 20, 60), Vector3.ZERO),
		assign(Navigator3D.new(), {settings = settings_for(false, values)})
	]
	for node in nodes:
		if node.get_parent():
			level.remove_child(node)
		root.add_child(node, true)
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	check_eq(ResourceSaver.save(scene, "user://areas.tscn"), OK)
	check_eq(ResourceSaver.save(settings_for(false, values), "user://areas.tres"), OK)
	var loaded = load("user://areas.tscn")
	root = loaded.instantiate()
	level.add_child(root)
	await bake()
	check_eq(root.get_child(1).travel_cost, INF)
	for settings in [root.get_child(3).settings, load("user://areas.tres")]:
		check_eq([settings.area_costs, settings.confine_to_areas], values.values())
		check_near(await _cost(settings), 22, 0.1)
	var other = loaded.instantiate()
	root.get_child(3).settings.area_costs.clear()
	root.get_child(3).settings.confine_to_areas.clear()
	var kept = other.get_child(3).settings
	check_eq([kept.area_costs, kept.confine_to_areas], values.values(), "each instance has its own")
	other.free()


func test_bad_costs_and_too_many_names_are_refused():
	var settings = World.settings({area_costs = {mud = 2}})
	for costs in [{mud = -1}, {mud = NAN}, {mud = "high"}, {7: 1}]:
		expect_error("area_costs can't")
		settings.area_costs = costs
		await frames(3)
	check_eq(settings.area_costs, {mud = 2})
	var many = {}
	for index in 32:
		many["area %d" % index] = 2
	settings.area_costs = many
	expect_error("32")
	settings.area_costs = many.merged({last = 2})
	check_eq(settings.area_costs.size(), 32)


func test_a_name_that_no_area_has_gets_one_warning():
	area("water", BAND, Vector3.ZERO)
	await bake()
	expect_warning('No NavArea3D has the name "watre"')
	for _try in 3:
		check_near(await _cost(World.settings({area_costs = {watre = 2}})), 12, 0.01)
	expect_warning('No NavArea3D has the name "Water"')
	var fish = World.settings({confine_to_areas = ["Water"]})
	check(not mapper.find_path(at(0, 0, false), at(0, 3, false), fish).path_found)
	await physics_frames(30)


## The cost of the 12 m across the middle, once changes have reached the map. INF if there's no way.
func _cost(settings) -> float:
	await physics_frames(2)
	var walks = settings.agent_type == NavPathSettings.AGENT_WALKER
	var result = mapper.find_path(at(-6, 0, walks), at(6, 0, walks), settings)
	return result.cost if result.code == NavPathResult.FOUND else INF
