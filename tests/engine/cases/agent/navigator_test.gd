extends "res://test_case.gd"
## Navigator3D's targets, signals, body and choice of map.

const World := preload("res://support/world.gd")
const WEST := Vector3(-5, 2, -3)
const EAST := Vector3(5, 2, -3)


class Eager:
	extends Navigator3D

	var ticks := 0

	func _ready():
		target_position = EAST

	func _physics_process(_delta):
		ticks += 1


func test_with_no_target_it_is_finished_and_stays_where_it_is():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	await frames(3)
	check(navigator.is_navigation_finished() and not navigator.is_target_reached())
	check_eq([navigator.get_next_path_position(), navigator.get_result()], [WEST, null])
	check(navigator.settings != null and navigator.settings != World.agent(self, EAST).settings)


func test_a_target_set_in_ready_is_answered_once_the_map_is_there():
	World.walled_yard(self)
	var drone = Node3D.new()
	drone.position = WEST
	var navigator = Eager.new()
	drone.add_child(navigator)
	var failures = World.record(navigator.path_failed)
	add_child(drone)
	add_child(NavigationMapper3D.new())
	check(not navigator.is_navigation_finished())
	var result = await navigator.path_ready
	check_eq([result.code, failures.size()], [NavPathResult.FOUND, 0])
	await _fly(navigator)
	check(navigator.is_target_reached() and navigator.ticks > 0)


func test_it_fails_without_a_mapper_and_tries_again_when_one_comes():
	var navigator = World.agent(self, WEST)
	navigator.target_position = EAST
	var result = await navigator.path_failed
	check(result.code == NavPathResult.NO_MAP and "NavigationMapper3D" in result.description)
	check(navigator.is_navigation_finished())
	World.baked(self)
	check_eq((await navigator.path_ready).code, NavPathResult.FOUND)
	check(not navigator.is_navigation_finished())


func test_signals_and_getters_tell_of_the_journey():
	World.walled_yard(self)
	var mapper = await World.baked(self)
	var navigator = World.agent(self, WEST)
	var events = []
	for event in ["path_changed", "target_reached", "navigation_finished"]:
		navigator.connect(event, func(): events.append(event))
	var waypoints = World.record(navigator.waypoint_reached)
	navigator.target_position = EAST
	var result = await navigator.path_ready
	check_eq(
		[navigator.get_current_navigation_path(), navigator.get_result()], [result.path, result]
	)
	check_eq([navigator.get_final_position(), navigator.distance_to_target()], [EAST, 10.0])
	check_near(navigator.get_path_length(), result.length, 0.001)
	check(navigator.is_target_reachable())
	check_eq(navigator.get_next_path_position(), result.path[1])
	check_eq(navigator.get_current_navigation_path_index(), 1)
	navigator.path_height_offset = 0.25
	check_eq(navigator.get_next_path_position(), result.path[1] - Vector3.UP * 0.25)
	navigator.path_height_offset = 0
	await _fly(navigator)
	check_eq(events, ["path_changed", "target_reached", "navigation_finished"])
	check_eq(PackedVector3Array(waypoints.map(func(details): return details.position)), result.path)
	check_eq(waypoints[0].owner, mapper)


func test_the_radius_is_its_own_else_the_shapes_else_the_settings():
	World.walled_yard(self)
	await World.baked(self)
	var navigator = World.agent(self, WEST, 0.3)
	var drone = navigator.get_parent()
	navigator.settings.agent_radius = 1.5
	navigator.target_position = Vector3(-5, 0, 0)
	check_near((await navigator.path_ready).path[-1].y, 0.35, 0.03)
	navigator.radius = 1.0
	check_near((await navigator.path_ready).path[-1].y, 1.05, 0.03)
	drone.get_child(0).shape = BoxShape3D.new()
	navigator.radius = 0
	check_near((await navigator.path_ready).path[-1].y, sqrt(0.75) + 0.05, 0.03)
	drone.get_child(0).disabled = true
	navigator.repath()
	check_near((await navigator.path_ready).path[-1].y, 1.55, 0.03)


func test_the_next_position_is_for_the_parents_origin():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	navigator.get_parent().get_child(0).position = Vector3.UP
	navigator.target_position = EAST
	await navigator.path_ready
	check_eq(navigator.get_agent_position(), WEST + Vector3.UP)
	check_eq(navigator.get_next_path_position(), EAST - Vector3.UP)


func test_a_target_node_wins_and_freeing_it_stops():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	var prey = Node3D.new()
	prey.position = EAST
	add_child(prey)
	navigator.target_node = prey
	navigator.target_offset = Vector3.UP
	navigator.target_position = Vector3.ZERO
	check_eq((await navigator.path_ready).path[-1], EAST + Vector3.UP)
	prey.position.z += 4
	check_eq((await navigator.path_ready).path[-1], prey.position + Vector3.UP)
	prey.free()
	check(navigator.is_navigation_finished())
	check_eq([navigator.target_node, navigator.get_next_path_position()], [null, WEST])


func test_it_searches_once_an_interval_at_most_and_not_while_paused():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	navigator.repath_interval = 0.5
	navigator.target_position = EAST
	await navigator.path_ready
	var answers = World.record(navigator.path_ready)
	for tick in 110:
		navigator.target_position = EAST + Vector3.BACK * 0.1 * tick
		await physics_frames(1)
	check_eq(answers.size(), 3)
	navigator.process_mode = Node.PROCESS_MODE_DISABLED
	await physics_frames(60)
	check_eq(answers.size(), 3)
	navigator.process_mode = Node.PROCESS_MODE_INHERIT
	await physics_frames(120)
	check_eq(answers.size(), 4)


func test_request_path_leaves_the_followed_path_alone_and_stop_drops_it():
	await World.baked(self)
	var navigator = World.agent(self, WEST)
	var violations = World.record(navigator.boundary_violated)
	navigator.target_position = EAST
	var followed = await navigator.path_ready
	navigator.request_path(Vector3.ZERO, Vector3.UP * 50)
	check_eq((await navigator.path_ready).path[-1], Vector3.UP * 5)
	check_eq(violations, [[Vector3.UP * 50, Vector3.UP * 5]])
	check_eq(navigator.get_current_navigation_path(), followed.path)
	navigator.repath()
	navigator.stop()
	await frames(30)
	check(navigator.is_navigation_finished() and navigator.get_current_navigation_path().is_empty())


func test_it_uses_the_map_that_it_is_in_else_the_nearest_unless_told():
	var mappers = []
	for x in [0, 100]:
		var level = Node3D.new()
		level.position.x = x
		add_child(level)
		mappers.append(await World.baked(level))
	for start in [[95, 95], [80, 90], [30, 10]]:
		var navigator = World.agent(self, Vector3.RIGHT * start[0])
		navigator.target_position = Vector3.RIGHT * start[1] + Vector3.UP
		check_eq((await navigator.path_ready).path[0].x, start[1])
		navigator.mapper = mappers[0]
		check_eq((await navigator.path_ready).path[0].x, 10)


func test_a_rebake_across_its_path_sends_it_round():
	var mapper = await World.baked(self)
	var navigator = World.agent(self, WEST)
	navigator.target_position = EAST
	check_eq((await navigator.path_ready).path.size(), 2)
	World.walled_yard(self)
	mapper.bake()
	check((await navigator.path_ready).path.size() > 2)


func test_an_agent_may_be_freed_in_mid_search_or_by_its_own_signal():
	var mapper = await World.baked(self)
	for event in ["", "path_changed", "target_reached"]:
		var navigator = World.agent(self, WEST)
		var drone = navigator.get_parent()
		navigator.target_position = WEST + Vector3.UP * 0.5
		if event:
			navigator.connect(event, drone.queue_free)
		else:
			navigator.request_path(WEST, EAST)
			drone.free()
		while is_instance_valid(drone):
			await frames(1)
	await frames(3)
	check(mapper.is_reachable(WEST, EAST))


func test_bad_values_are_refused_and_the_last_good_ones_kept():
	var navigator = World.agent(self, WEST)
	for bad in [["radius", -1], ["repath_interval", NAN], ["target_position", Vector3.INF]]:
		var before = navigator.get(bad[0])
		expect_error(bad[0] + " can't be")
		navigator.set(bad[0], bad[1])
		check_eq(navigator.get(bad[0]), before)


func test_its_defaults_are_those_of_navigation_agent():
	var theirs = NavigationAgent3D.new()
	var ours = Navigator3D.new()
	for name in ["desired_distance", "max_distance", "height_offset"]:
		check_eq(ours.get("path_" + name), theirs.get("path_" + name))
	check_eq(ours.target_desired_distance, theirs.target_desired_distance)
	theirs.free()
	ours.free()


func _fly(navigator):
	var drone = navigator.get_parent()
	for _tick in 600:
		if navigator.is_navigation_finished():
			return
		drone.position = drone.position.move_toward(navigator.get_next_path_position(), 0.1)
		await physics_frames(1)
