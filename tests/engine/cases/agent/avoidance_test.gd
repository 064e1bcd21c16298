extends "res://test_case.gd"
## Navigator3D's avoidance.

const World := preload("res://support/world.gd")
const Flock := preload("res://support/flock.gd")
const MEMBERS := [
	"avoidance_enabled",
	"velocity",
	"max_speed",
	"neighbor_distance",
	"max_neighbors",
	"time_horizon_agents",
	"avoidance_layers",
	"avoidance_mask",
	"avoidance_priority",
]

var _flock := Flock.new()


func _ready():
	add_child(_flock)


func test_the_defaults_are_those_of_the_engines_agent():
	var navigator = World.agent(self, Vector3.ZERO)
	var model = NavigationAgent3D.new()
	for member in MEMBERS:
		check_eq(navigator.get(member), model.get(member), member)
	model.free()


func test_bad_values_are_refused_by_name():
	var navigator = World.agent(self, Vector3.ZERO)
	var values = {
		"velocity": Vector3(NAN, 0, 0),
		"max_speed": -1.0,
		"neighbor_distance": NAN,
		"max_neighbors": -1,
		"time_horizon_agents": INF,
		"avoidance_priority": 1.5,
	}
	for member in values:
		var before = navigator.get(member)
		expect_error(member + " can't be")
		navigator.set(member, values[member])
		check_eq(navigator.get(member), before, member)
	expect_error("forced velocity can't be")
	navigator.set_velocity_forced(Vector3.INF)


func test_a_velocity_comes_in_each_tick_while_it_is_on_and_not_paused():
	var navigator = World.agent(self, Vector3.ZERO)
	var computed = World.record(navigator.velocity_computed)
	navigator.velocity = Vector3(20, 0, 0)
	await physics_frames(3)
	check_eq(computed, [])
	navigator.avoidance_enabled = true
	await physics_frames(3)
	check_eq(computed, [Vector3(10, 0, 0), Vector3(10, 0, 0), Vector3(10, 0, 0)])
	navigator.process_mode = PROCESS_MODE_DISABLED
	await physics_frames(3)
	check_eq(computed.size(), 3)


func test_a_forced_velocity_is_what_neighbours_reckon_with():
	var idle = _flock.add(Vector3.ZERO, null)
	var thrown = _flock.add(Vector3(3, 0, 0), null)
	check_eq(await idle.velocity_computed, Vector3.ZERO)
	await physics_frames(1)
	thrown.set_velocity_forced(Vector3(-8, 0, 0))
	check((await idle.velocity_computed).length() > 0.5)


func test_agents_in_another_world_or_on_another_layer_are_not_avoided():
	var viewport = SubViewport.new()
	viewport.own_world_3d = true
	add_child(viewport)
	World.agent(viewport, Vector3(0.5, 0, 0)).avoidance_enabled = true
	_flock.add(Vector3(-0.5, 0, 0), null, {"avoidance_layers": 2, "avoidance_mask": 2})
	check_eq(await _flock.add(Vector3.ZERO, null).velocity_computed, Vector3.ZERO)


func test_a_handler_may_free_any_agent():
	var agents = range(3).map(func(index): return _flock.add(Vector3(index * 3, 0, 0), null))
	var computed = World.record(agents[2].velocity_computed)
	_flock.set_physics_process(false)
	var free_next = func(_velocity): agents[1].get_parent().free()
	agents[0].velocity_computed.connect(free_next, CONNECT_ONE_SHOT)
	await physics_frames(3)
	check(not is_instance_valid(agents[1]) and computed.size() >= 2)


func test_two_pass_head_on_beside_a_wall_and_touch_nothing():
	World.box(self, Vector3(30, 1, 30), Vector3(0, -0.5, 0))
	World.box(self, Vector3(30, 30, 1), Vector3(0, 0, 0.5))
	await World.baked(self)
	var ends = [Vector3(-6, 0.6, -0.6), Vector3(6, 0.6, -0.6)]
	var trails = [[], []]
	for index in 2:
		var navigator = _flock.add(ends[index], ends[1 - index])
		var body = navigator.get_parent()
		body.collision_layer = 0
		navigator.velocity_computed.connect(func(_safe): trails[index].append(body.position))
	check(await _flock.arrive(6))
	check(_flock.closest > 0.95)
	for trail in trails:
		check_eq(World.first_contact(self, trail, World.sphere(0.5)), -1)
	check_eq(_flock.navigators[0].velocity, Vector3.ZERO, "finishing stops it")


func test_an_agent_with_no_target_is_not_steered_into_the_map():
	World.box(self, Vector3(1, 30, 30), Vector3(2.5, 0, 0))
	await World.baked(self)
	_flock.add(Vector3.ZERO, null).velocity = Vector3(5, 0, 2)
	await physics_frames(90)
	check_near(_flock.places()[0].x, 1.48, 0.02)
	check_near(_flock.places()[0].z, 3.0, 0.1, "it slides along the wall")


func test_forty_swap_sides_round_a_pillar():
	World.box(self, Vector3(2, 30, 2))
	await World.baked(self, Vector3(24, 10, 24))
	for index in 40:
		var at = Vector3(10, 0, 0).rotated(Vector3.UP, TAU * index / 40)
		_flock.add(at, -at)
	check(await _flock.arrive(20))
	check(_flock.closest > 0.95, "they came within %f" % _flock.closest)


func test_at_ten_ticks_a_second_fast_agents_with_restless_targets_pass_and_arrive():
	World.walled_yard(self)
	await World.baked(self)
	Engine.physics_ticks_per_second = 10
	_flock.speed = 8.0
	var ends = [Vector3(-5, 2, -3), Vector3(5, 2, -3)]
	var agents = [_flock.add(ends[0], ends[1]), _flock.add(ends[1], ends[0])]
	var flown = 0.0
	for tick in 80:
		var before = _flock.places()[0]
		for index in 2:
			agents[index].target_position = ends[1 - index] + Vector3.UP * 0.1 * sin(tick)
		await physics_frames(1)
		flown += before.distance_to(_flock.places()[0])
	Engine.physics_ticks_per_second = 60
	check(agents.all(func(agent): return agent.is_target_reached()))
	check(_flock.closest > 0.95)
	check(flown < 24.0, "it flew %f m, for a path of 20" % flown)


func test_ten_kilometres_out_and_through_a_shift_of_the_world_they_carry_on():
	World.walled_yard(self)
	await World.baked(self)
	position = Vector3(10000, 0, 10000)
	for index in 6:
		var at = Vector3(5 if index % 2 else -5, 2, -index)
		_flock.add(at, to_global(at * Vector3(-1, 1, 1)))
	await physics_frames(100)
	position = Vector3.ZERO
	check(await _flock.arrive(15))
	check(_flock.closest > 0.95)
	check_near(_flock.places()[0], Vector3(5, 2, 0), 1.0)
