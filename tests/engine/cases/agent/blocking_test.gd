extends "res://test_case.gd"
## Navigator3D's blocking.

const World := preload("res://support/world.gd")
const Flock := preload("res://support/flock.gd")
const BLOCKS := {"block_after_duration": true}
const WEST := Vector3(-6, 0, 0)
const EAST := Vector3(6, 0, 0)

var _flock := Flock.new()


func _ready():
	add_child(_flock)


func test_it_blocks_after_its_time_and_leaves_the_map_as_it_was():
	var mapper = await World.baked(self)
	var navigator = World.agent(self, Vector3.ZERO)
	var changes = World.record(navigator.blocking_changed)
	await physics_frames(70)
	check(not navigator.is_blocking(), "it is off by default")
	navigator.block_after_duration = true
	await physics_frames(55)
	check(not navigator.is_blocking())
	await physics_frames(10)
	check(navigator.is_blocking())
	check_near(_value(mapper, Vector3.ZERO), 0.95, 1e-6)
	check(mapper.find_path(WEST, EAST).length > 12.1, "paths lead round it")
	navigator.block_value = 0.5
	await physics_frames(1)
	check_near(_value(mapper, Vector3.ZERO), 0.5, 1e-6)
	navigator.block_after_duration = false
	await physics_frames(1)
	check_eq([changes, _value(mapper, Vector3.ZERO)], [[true, false], 0.0])
	navigator.block_after_duration = true
	await navigator.blocking_changed
	await physics_frames(1)
	navigator.get_parent().free()
	check_eq(_value(mapper, Vector3.ZERO), 0.0)


func test_a_block_is_never_a_wall():
	var navigator = World.agent(self, Vector3.ZERO)
	expect_error("block_value can't be 1")
	navigator.block_value = 1.0
	expect_error("time_to_block can't be -1")
	navigator.time_to_block = -1.0
	check_eq([navigator.block_value, navigator.time_to_block], [0.95, 1.0])


func test_a_slow_push_carries_the_block_and_a_fast_one_ends_it_in_that_tick():
	var mapper = await World.baked(self)
	var navigator = await _blocker(Vector3.ZERO)
	var body = navigator.get_parent()
	for _tick in 120:
		body.position.x += 0.9 / 60
		await physics_frames(1)
	check(navigator.is_blocking())
	check(_value(mapper, Vector3.ZERO) == 0.0 and _value(mapper, body.position) > 0.9)
	navigator.unblock_at_speed = false
	body.position.x += 1.0
	await physics_frames(1)
	check(navigator.is_blocking())
	navigator.unblock_at_speed = true
	var tick = Engine.get_physics_frames()
	body.position.x += 1.1 / 60
	check_eq([await navigator.blocking_changed, Engine.get_physics_frames()], [false, tick])


func test_a_speed_between_crossed_thresholds_does_not_flicker():
	await World.baked(self)
	var values = {"block_after_duration": true, "block_speed_threshold": 3.0, "time_to_block": 0.1}
	var navigator = _flock.add(Vector3.ZERO, null, values)
	navigator.velocity = Vector3(2, 0, 0)
	var changes = World.record(navigator.blocking_changed)
	await physics_frames(60)
	check_eq(changes, [])


func test_only_a_new_destination_unblocks_it_and_at_once():
	await World.baked(self)
	var navigator = _flock.add(WEST + Vector3(0.04, 0, 0), EAST, BLOCKS)
	await navigator.blocking_changed
	var paths = World.record(navigator.path_ready)
	for tick in 150:
		navigator.target_position = EAST + Vector3.UP * 0.01 * sin(tick)
		await physics_frames(1)
	check(navigator.is_blocking() and navigator.is_target_reached() and paths.is_empty())
	navigator.target_position = WEST
	check(not navigator.is_blocking())
	check(await _flock.arrive(4))


func test_a_shift_of_the_world_is_no_movement():
	var mapper = await World.baked(self)
	var navigator = await _blocker(Vector3.ZERO)
	position = Vector3(10000, 0, 0)
	await physics_frames(3)
	check(navigator.is_blocking() and _value(mapper, position) > 0.9)


func test_an_agent_ignores_its_own_block_and_its_targets():
	await World.baked(self)
	var hunter = await _blocker(WEST)
	var prey = await _blocker(EAST)
	hunter.request_path(WEST, Vector3.ZERO)
	check_near((await hunter.path_ready).cost, 6.0, 0.01)
	hunter.request_path(WEST, EAST)
	check((await hunter.path_ready).cost > 20.0)
	for target in [prey, prey.get_parent(), prey.get_parent().get_child(0)]:
		hunter.target_node = target
		hunter.repath()
		check_near((await hunter.path_ready).cost, 12.0, 0.01)


func test_a_plug_in_the_shorter_corridor_sends_others_by_the_longer_until_it_leaves():
	await _corridors([0.0, 6.0])
	var traveller = World.agent(self, WEST)
	var bystander = World.agent(self, WEST + Vector3(0, 0, -6))
	traveller.target_position = EAST
	bystander.target_position = WEST + Vector3(0, 0, -3)
	await physics_frames(5)
	check_near(traveller.get_path_length(), 12.0, 0.01)
	var paths = [World.record(traveller.path_ready), World.record(bystander.path_ready)]
	var plug = await _blocker(Vector3.ZERO)
	await physics_frames(60)
	check(traveller.get_path_length() > 16.0)
	plug.get_parent().position = Vector3(5, 0, -8)
	await physics_frames(60)
	check_near(traveller.get_path_length(), 12.0, 0.01)
	check_eq([paths[0].size(), paths[1].size()], [2, 0])


func test_behind_a_plug_in_the_only_way_it_waits_and_goes_on_when_that_has_left():
	await _corridors([0.0])
	var plug = _flock.add(Vector3.ZERO, null, {"block_after_duration": true, "avoidance_mask": 0})
	var traveller = _flock.add(WEST, EAST, BLOCKS)
	var changes = World.record(traveller.blocking_changed)
	await physics_frames(480)
	check(traveller.is_target_reachable(), "a block seals nothing")
	check_eq(changes, [true])
	check_eq(traveller.get_next_path_position(), traveller.get_parent().global_position)
	traveller.unblock_after_duration = false
	plug.get_parent().position = Vector3(5, 0, -8)
	await physics_frames(150)
	check(traveller.is_blocking())
	traveller.unblock_after_duration = true
	await physics_frames(200)
	check(traveller.is_target_reached())


func test_twenty_sent_to_one_point_settle_round_it_and_a_thrown_one_pushes_them_aside():
	await World.baked(self, Vector3(70, 16, 16))
	var changes = []
	for index in 20:
		var navigator = _flock.add(Vector3(6 + 1.3 * index, 0, 0), Vector3.ZERO, BLOCKS)
		changes.append(World.record(navigator.blocking_changed))
	await physics_frames(900)
	var settled = changes.map(func(list): return list.size())
	await physics_frames(300)
	check_eq(changes.map(func(list): return list.size()), settled, "they have settled")
	check(settled.all(func(count): return count % 2 == 1 and count <= 7), str(settled))
	var places = _flock.places()
	check(places.all(func(at): return at.length() < 3.0))
	for axis in 3:
		var beyond = places.filter(func(at): return at[axis] < 0.0).size()
		check(beyond >= 4 and beyond <= 16, "%d are on one side" % beyond)

	var thrown = World.agent(self, Vector3(-8, 0, 0))
	thrown.avoidance_enabled = true
	thrown.avoidance_mask = 0
	thrown.velocity = Vector3(8, 0, 0)
	var nearest = INF
	for _tick in 120:
		await physics_frames(1)
		var body = thrown.get_parent()
		body.position += thrown.velocity / 60
		for at in _flock.places():
			nearest = minf(nearest, at.distance_to(body.position))
	check(nearest > 0.5, "it came within %f" % nearest)
	var pushed = range(20).filter(func(index): return changes[index].size() > settled[index])
	check(pushed.size() >= 3)
	check(await _flock.until_all(func(navigator): return navigator.is_blocking(), 15))


func test_a_rigid_body_that_is_thrown_at_blocking_ones_knocks_them_loose():
	await World.baked(self)
	var agents = [Vector3(0, 0, 0.55), Vector3(0, 0, -0.55), Vector3(-4, 0, 0)].map(_rigid)
	await physics_frames(70)
	check(agents.all(func(agent): return agent.is_blocking()))
	agents[2].get_parent().apply_central_impulse(Vector3(12, 0, 0))
	await physics_frames(40)
	for agent in agents.slice(0, 2):
		check(not agent.is_blocking() and agent.get_parent().position.x > 0.5)


func _rigid(at):
	var body = RigidBody3D.new()
	var navigator = Navigator3D.new()
	body.gravity_scale = 0.0
	body.position = at
	navigator.block_after_duration = true
	World.add_shape(body, World.sphere(0.5))
	body.add_child(navigator)
	add_child(body)
	return navigator


func _blocker(at):
	var navigator = World.agent(self, at)
	navigator.block_after_duration = true
	await navigator.blocking_changed
	await physics_frames(1)
	return navigator


## A thick wall at x = 0, with a corridor for one agent at each z.
func _corridors(places):
	var mapper = World.mapper(self, Vector3(20, 2, 20))
	var edges = [-11.0]
	for z in places:
		edges += [z - 0.75, z + 0.75]
	edges.append(11.0)
	for index in range(0, edges.size(), 2):
		var width = edges[index + 1] - edges[index]
		World.box(self, Vector3(4, 4, width), Vector3(0, 0, edges[index] + width / 2))
	for side in [-1, 1]:
		World.box(self, Vector3(20, 1, 20), Vector3(0, side * 1.25, 0))
	mapper.bake(false)
	await mapper.bake_finished


func _value(mapper, at):
	return mapper.get_blocking(mapper.world_to_voxel(at))
