extends "res://support/tactics_case.gd"
## Areas move, switch and go while agents are under way, and agents say which they are in.

const NO_PHYSICS_THREAD := "areas don't use physics"
const BLOCK := Vector3(3, 20, 6)


func test_an_agent_goes_round_an_area_that_comes_into_its_way():
	await bake()
	var changes = [
		[{enabled = false}, {enabled = true}],
		[{position = Vector3(2, 0, 9)}, {position = Vector3(2, 0, 0)}],
		[{travel_cost = 1}, {travel_cost = 20}],
		[{travel_cost = 1}, {enter_cost = 20}],
		[{travel_cost = 1}, {navigation_layers = 2}],
		[{size = Vector3.ONE * 0.1, position = Vector3(2, 5, 0)}, {size = BLOCK}],
	]
	for walks in [true, false]:
		for change in changes:
			var values = change[0].merged({travel_cost = INF})
			var fire = area("fire", BLOCK, Vector3(2, 0, 0), values)
			var one = await _under_way(walks)
			assign(fire, change[1])
			var track = await trace(one, one.navigator.is_target_reached)
			check(least_gap(fire, track) > -0.1, "%s: %s" % [kind(walks), change])
			fire.free()
			one.body.free()


func test_an_agent_heeds_a_change_of_its_own_settings():
	var mud = area("mud", BLOCK, Vector3(2, 0, 0))
	await bake()
	var changes = [
		func(settings): settings.area_costs = {mud = INF},
		func(settings): settings.area_costs["mud"] = INF,
		func(settings): settings.area_costs["mud"] = 20,
		func(settings): settings.navigation_layers = 2,
	]
	for walks in [true, false]:
		for index in changes.size():
			var one = await _under_way(walks)
			changes[index].call(one.navigator.settings)
			var track = await trace(one, one.navigator.is_target_reached)
			check(least_gap(mud, track) > -0.1, "%s, change %d" % [kind(walks), index])
			one.body.free()


func test_an_agent_that_waits_at_a_gate_goes_on_when_that_opens():
	wall_with_doors([0])
	await bake()
	var openers = [
		func(gate): gate.enabled = false,
		func(gate): gate.navigation_layers = 3,
		func(gate): gate.position.z = 9,
		func(gate): gate.free(),
	]
	for walks in [true, false]:
		for opener in openers:
			var gate = area("gate", BLOCK, Vector3.ZERO, {navigation_layers = 2})
			var one = agent(walks, at(-4, 0, walks))
			one.navigator.target_position = at(3, 0, walks)
			await one.navigator.navigation_finished
			check(not one.navigator.is_target_reached())
			opener.call(gate)
			await trace(one, one.navigator.is_target_reached, 6)
			one.body.free()
			if is_instance_valid(gate):
				gate.free()


func test_a_change_far_from_the_path_causes_no_search():
	var fire = area("fire", Vector3(2, 20, 2), Vector3(0, 0, 8), {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		var one = await _under_way(walks)
		var searches = World.record(one.navigator.path_ready)
		for _move in 5:
			fire.position.x += 0.5 if walks else -0.5
			await physics_frames(10)
		await trace(one, one.navigator.is_target_reached)
		check_eq(searches.size(), 0, kind(walks))


func test_an_area_that_keeps_moving_drives_an_idle_agent_before_it():
	var fire = area("fire", Vector3(4, 20, 12), Vector3.ZERO, {travel_cost = INF})
	await bake()
	for walks in [true, false]:
		fire.position.x = -3
		var one = agent(walks, at(0, 0, walks))
		var least = INF
		var arrivals = World.record(one.navigator.target_reached)
		for _tick in 150:
			fire.position.x += 1.5 / 60
			await physics_frames(1)
			least = minf(least, gap(fire, one.body.global_position))
		await physics_frames(60)
		check(least > -RADIUS, "%s: %s" % [kind(walks), least])
		check(local(one.body.global_position).x > fire.position.x + 2, kind(walks))
		check_eq(arrivals, [], "it had no target to reach")
		one.body.free()


func test_an_area_moves_with_its_level_and_outlives_a_bake():
	wall_with_doors([0, 7])
	var gate = area("gate", Vector3(2, 8, 4), Vector3.ZERO, {navigation_layers = 2})
	await bake()
	for walks in [true, false]:
		var one = agent(walks, at(-5, 0, walks))
		one.navigator.target_position = at(5, 0, walks)
		await one.navigator.path_ready
		var searches = World.record(one.navigator.path_ready)
		var changes = World.record(mapper.map_changed)
		var gaps = []
		var has_arrived = func():
			position += Vector3(0.01, 0, 0.005)
			rotation.y += 0.0005
			gaps.append(gap(gate, one.body.global_position))
			return one.navigator.is_target_reached()
		await until(has_arrived, 15, kind(walks))
		check(gaps.min() > RADIUS - 0.1, "%s: %s" % [kind(walks), gaps.min()])
		check_eq([searches.size(), changes.size()], [0, 0], "nothing has changed on the map")
		one.body.free()
	mapper.data.voxel_size = 0.4
	mapper.position.x += 0.7
	mapper.bake(false)
	await mapper.bake_finished
	for walks in [true, false]:
		var path = mapper.find_path(at(-5, 0, walks), at(5, 0, walks), settings_for(walks)).path
		check_near(path[-1], at(5, 0, walks), 0.1)
		check(least_gap(gate, along(path)) > RADIUS - 0.01, kind(walks))


func test_an_agent_says_once_for_each_name_that_it_has_entered_and_left():
	area("mud", Vector3(4, 20, 60), Vector3(-3, 0, 0))
	area("mud", Vector3(4, 20, 60), Vector3(0, 0, 0))
	var gas = area("gas", Vector3(8, 20, 60), Vector3(5, 0, 0))
	await bake()
	for walks in [true, false]:
		gas.enabled = true
		var one = agent(walks, at(-7, 0, walks))
		var events = []
		var note = func(area_name, sign):
			events.append([sign + area_name, roundi(local(one.body.global_position).x)])
		one.navigator.area_entered.connect(note.bind("+"))
		one.navigator.area_exited.connect(note.bind("-"))
		await travel(one, at(6.5, 0, walks))
		check_eq(one.navigator.get_areas(), [&"gas"])
		gas.enabled = false
		await physics_frames(10)
		check_eq(events, [["+mud", -5], ["+gas", 1], ["-mud", 2], ["-gas", 6]], kind(walks))
		check_eq(one.navigator.get_areas(), [])
		one.body.free()


func test_an_agent_with_no_target_notices_an_area_that_is_added_renamed_and_freed():
	await bake()
	var navigator = agent(true, at(0, 0)).navigator
	var entries = World.record(navigator.area_entered)
	var exits = World.record(navigator.area_exited)
	await physics_frames(5)
	var smoke = area("smoke", BLOCK, Vector3.ZERO)
	await until(func(): return entries == [&"smoke"], 1)
	smoke.area_name = "fire"
	await until(func(): return navigator.get_areas() == [&"fire"], 1)
	smoke.free()
	await physics_frames(10)
	check_eq([entries, exits], [[&"smoke", &"fire"], [&"smoke", &"fire"]])


## An agent that has set out on a straight path through the middle.
func _under_way(walks):
	var one = agent(walks, at(-7, 0, walks))
	one.navigator.target_position = at(6, 0, walks)
	await trace(one, func(): return local(one.body.global_position).x > -6.5)
	check_near(one.navigator.get_result().length, 13, 0.1)
	return one
