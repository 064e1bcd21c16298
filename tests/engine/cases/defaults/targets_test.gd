extends "res://support/scene_case.gd"
## Targets anywhere, and what a navigator says of them.

const WEST := Vector3(-8, 0, 0)
const EAST := Vector3(8, 0, 0)


func test_a_target_with_no_room_leads_to_the_closest_point():
	ground(20)
	World.box(self, Vector3(8, 16, 8), Vector3(5, 0, 5))
	var mapper = await World.baked(self, Vector3(40, 20, 40))
	var flyer = World.settings()
	var cases = [
		[World.walker(), Vector3(4, 0, 5), Vector3(0.6, 0, 5)],
		[World.walker(), Vector3(-5, 7, -5), Vector3(-5, 0, -5)],
		[World.walker(), Vector3(-18, 0, -5), Vector3(-9.6, 0, -5)],
		[flyer, Vector3(4, 3, 5), Vector3(0.5, 3, 5)],
	]
	for case in cases:
		var result = mapper.find_path(WEST + Vector3.UP, case[1], case[0])
		check_eq(result.code, NavPathResult.INCOMPLETE, result.description)
		check_near(result.path[-1], case[2], 0.3)
		check(not mapper.is_reachable(WEST + Vector3.UP, case[1], case[0]))
		case[0].accept_incomplete_path = false
		result = mapper.find_path(WEST + Vector3.UP, case[1], case[0])
		check_eq(result.code, NavPathResult.TARGET_BLOCKED)


func test_a_chaser_keeps_its_pace_while_its_prey_jumps():
	ground()
	await ready_for_walkers()
	var chaser = Strider.new(self, WEST * 1.5)
	var finished = World.record(chaser.navigator.navigation_finished)
	for tick in 240:
		chaser.navigator.target_position = EAST * 1.5 + Vector3.UP * 5 * absf(sin(tick / 25.0))
		await physics_frames(1)
	check_near(chaser.position.x, -12 + 4 * 4, 0.3)
	check_eq(finished.size(), 0)


func test_it_answers_for_a_new_target_at_once():
	ground()
	World.room(self, 3, Vector3(0, 1.5, 8))
	await ready_for_walkers()
	var strider = Strider.new(self, Vector3.ZERO)
	var navigator = strider.navigator
	navigator.repath_interval = 10
	navigator.target_position = EAST
	check(navigator.is_target_reachable(), "the first target too")
	await physics_frames(20)
	navigator.target_position = Vector3(0, 0, 8)
	check(not navigator.is_target_reachable())
	for target in [WEST, WEST + Vector3.BACK * 0.3]:
		navigator.target_position = target
		check_eq([navigator.get_final_position(), navigator.is_target_reachable()], [target, true])
	await physics_frames(5)
	navigator.target_position = EAST
	check_near(navigator.get_next_path_position(), EAST, 0.05)
	check_eq(navigator.get_current_navigation_path()[-1], EAST)
	check_eq((await navigator.path_ready).path[-1], EAST, "the signal comes after the call")


func test_it_answers_at_once_while_searches_are_halted():
	ground()
	await ready_for_walkers()
	var navigator = Strider.new(self, Vector3.ZERO).navigator
	NavigatorManager.get_singleton().halt_solvers = true
	navigator.target_position = EAST
	check_eq([navigator.get_final_position(), navigator.is_target_reachable()], [EAST, true])
	NavigatorManager.get_singleton().halt_solvers = false


func test_a_follower_turns_in_the_tick_of_a_new_destination():
	ground()
	await ready_for_walkers()
	var walker = Walker.new(self, Vector3.ZERO, EAST)
	walker.navigator.repath_interval = 10
	await until(func(): return walker.follower.get_velocity().x > 4.9)
	walker.navigator.target_position = WEST
	await physics_frames(1)
	check(walker.follower.get_velocity().x < 4.9)
	await Walker.arrive(self, [walker], 5)


func test_a_walker_in_the_air_waits_until_it_lands():
	ground()
	World.slab(self, Vector3(1.5, 0.3, 1.5), WEST + Vector3(0, 5, 1.6))
	await ready_for_walkers()
	# Beside a platform, high up, and over the map.
	for height in [6.0, 9.0, 25.0]:
		var strider = Strider.new(self, WEST + Vector3.UP * height)
		strider.speed = 0
		var finished = World.record(strider.navigator.navigation_finished)
		var failed = World.record(strider.navigator.path_failed)
		strider.navigator.target_position = EAST
		await until(strider.is_on_floor)
		check_eq([finished.size(), failed.size()], [0, 0], str(height))
		strider.speed = 4
		await until(strider.navigator.is_target_reached)
		check_eq(finished.size(), 1)
		strider.free()


func test_a_walker_that_hangs_in_the_air_is_told_why_and_still_waits():
	ground()
	await ready_for_walkers()
	var strider = Strider.new(self, WEST + Vector3.UP * 7)
	strider.set_physics_process(false)
	var finished = World.record(strider.navigator.navigation_finished)
	strider.navigator.target_position = EAST
	check_eq((await strider.navigator.path_failed).code, NavPathResult.START_BLOCKED)
	await physics_frames(60)
	strider.set_physics_process(true)
	await until(func(): return finished)
	check(strider.navigator.is_target_reached())


func test_a_walker_on_a_lift_that_the_map_lacks_fails_once_and_finishes():
	ground()
	await ready_for_walkers()
	for height in [2.5, 4.0]:
		var lift = AnimatableBody3D.new()
		World.add_shape(lift, BoxShape3D.new(), Vector3(-8, height - 0.5, height))
		add_child(lift)
		var navigator = Strider.new(self, Vector3(-8, height + 0.1, height)).navigator
		var failed = World.record(navigator.path_failed)
		var finished = World.record(navigator.navigation_finished)
		await physics_frames(30)
		navigator.target_position = EAST
		await physics_frames(180)
		check_eq([failed.size(), finished.size(), navigator.is_navigation_finished()], [1, 1, true])


func test_the_first_answers_for_a_size_agree_with_each_other():
	ground()
	await World.baked(self)
	var navigator = Strider.new(self, WEST).navigator
	navigator.target_position = EAST
	check(navigator.is_target_reachable())
	check_near(navigator.get_next_path_position(), EAST, 0.05)


func test_a_target_is_reached_by_the_distance_of_the_parents_origin():
	ground()
	await ready_for_walkers()
	for origin in [0.0, 0.9]:
		for height in [0.0, 0.5, 0.9]:
			var strider = Strider.new(self, EAST / 2, 0.4, origin)
			var target = EAST + Vector3.UP * height
			strider.navigator.target_position = target
			check_eq(strider.navigator.distance_to_target(), strider.position.distance_to(target))
			await strider.navigator.target_reached
			check_near(strider.navigator.distance_to_target(), 0.96, 0.04, str([origin, height]))
			strider.queue_free()


func test_a_follower_comes_as_near_as_a_raised_target_needs():
	ground()
	await ready_for_walkers()
	var walker = Walker.new(self, EAST / 2, EAST + Vector3.UP * 0.9)
	walker.navigator.target_desired_distance = 1
	await Walker.arrive(self, [walker], 3)
	check(walker.navigator.distance_to_target() <= 1)


func test_a_target_that_is_out_of_reach_over_the_floor_is_not_reached():
	ground()
	await ready_for_walkers()
	var navigator = Strider.new(self, EAST / 2).navigator
	navigator.target_position = EAST + Vector3.UP * 1.4
	await navigator.navigation_finished
	check(not navigator.is_target_reached() and not navigator.is_target_reachable())


func test_a_tall_body_reaches_a_target_at_its_feet():
	ground()
	await ready_for_walkers()
	var navigator = Strider.new(self, EAST / 2, 0.4, 1.2).navigator
	navigator.target_position = EAST
	await until(navigator.is_target_reached)
	check_near(navigator.get_agent_position(), EAST, 0.26)


func test_a_chaser_that_touches_its_prey_has_reached_it():
	ground()
	await ready_for_walkers()
	var prey = CharacterBody3D.new()
	World.add_shape(prey, World.sphere(0.9), Vector3.UP * 0.9)
	prey.position = EAST
	add_child(prey)
	var navigator = Strider.new(self, EAST / 2).navigator
	var reached = World.record(navigator.target_reached)
	for _tick in 180:
		navigator.target_position = prey.position
		await physics_frames(1)
	check_eq([reached.size(), navigator.is_target_reached()], [1, true])
	prey.position.x += 0.5
	navigator.target_position = prey.position
	check(not navigator.is_navigation_finished())
	var head = Marker3D.new()
	head.position.y = 1.6
	prey.add_child(head)
	navigator.target_node = head
	await until(navigator.is_target_reached, 2)


func test_the_final_position_has_the_height_offset():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	navigator.path_height_offset = 0.4
	navigator.target_position = EAST
	check_eq(navigator.get_final_position(), EAST + Vector3.DOWN * 0.4)


func test_details_and_small_members_are_those_of_godots_nodes():
	ground()
	World.box(self, Vector3(0.5, 20, 40))
	await ready_for_walkers()
	var link = NavLink3D.new()
	link.start_position = WEST / 4
	link.end_position = EAST / 4
	add_child(link)
	var walker = Walker.new(self, WEST, EAST)
	var waypoints = World.record(walker.navigator.waypoint_reached)
	await Walker.arrive(self, [walker], 10)
	var region = NavigationPathQueryResult3D.PATH_SEGMENT_TYPE_REGION
	var in_link = NavigationPathQueryResult3D.PATH_SEGMENT_TYPE_LINK
	check_eq(waypoints.map(func(it): return it.type), [region, in_link, in_link, region])
	check_eq([walker.links[0].type, waypoints[1].owner], [in_link, link])
	link.bidirectional = false
	link.set_navigation_layer_value(32, true)
	link.set_navigation_layer_value(1, false)
	check_eq([link.is_enabled(), link.is_bidirectional()], [true, false])
	check_eq([link.navigation_layers, link.get_navigation_layer_value(32)], [1 << 31, true])
	expect_error("can't be 33")
	check_eq(link.get_navigation_layer_value(33), false)
	var navigator = walker.navigator
	navigator.set_avoidance_layer_value(2, true)
	navigator.set_avoidance_mask_value(1, false)
	check_eq([navigator.avoidance_layers, navigator.avoidance_mask], [3, 0])
	check(navigator.get_avoidance_layer_value(2) and not navigator.get_avoidance_mask_value(1))
	var theirs = NavigationAgent3D.new()
	for name in ["use_custom", "path_custom_color", "path_custom_point_size"]:
		check_eq(navigator.get("debug_" + name), theirs.get("debug_" + name))
	theirs.free()
