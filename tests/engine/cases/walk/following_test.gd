extends "res://test_case.gd"
## Walkers under way: on stairs, through drops and jumps, and among each other.

const World := preload("res://support/world.gd")
const Walker := preload("res://support/walker.gd")
const Flyer := preload("res://support/flyer.gd")
const WEST := Vector3(-8, 0, 0)
const EAST := Vector3(8, 0, 0)


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func test_every_body_and_strategy_goes_up_and_down_stairs_of_full_steps():
	_ground()
	var top = World.stairs(self, Vector3(-4, 0, 0), 8, 0.38, 0.5)
	World.slab(self, Vector3(10, 0.2, 10), top + Vector3.RIGHT * 5)
	await World.baked_with(self, {})
	var walkers = []
	for index in 9:
		walkers.append(Walker.new(self, EAST, EAST + Vector3.UP * top.y, Flyer.KINDS[index % 3]))
		walkers[-1].follower.strategy = index / 3
	for height in [top.y, 0.0]:
		for walker in walkers:
			walker.navigator.target_position = EAST + Vector3.UP * height
		await Walker.arrive(self, walkers, 15)
		await physics_frames(30)
		for walker in walkers:
			check_near(walker.body.position.y, height, 0.03, walker.describe())
			check_near(walker.body.basis.y, Vector3.UP, 0.01, walker.describe())
		check(walkers[1].body.is_on_floor())


func test_every_body_jumps_a_gap_and_drops_from_a_ledge():
	_ground()
	World.slab(self, Vector3(5, 0.5, 4), Vector3(-9, 6, 0))
	World.slab(self, Vector3(5, 0.5, 4), Vector3(-2, 6, 0))
	World.slab(self, Vector3(5, 0.5, 4), Vector3(3, 3, 0))
	await World.baked_with(self, {drop_height = 4.0, jump_distance = 3.5})
	var from = WEST + Vector3.UP * 6
	var walkers = Flyer.KINDS.map(func(kind): return Walker.new(self, from, EAST * 1.5, kind))
	await Walker.arrive(self, walkers, 15)
	for walker in walkers:
		var types = walker.links.map(func(details): return details.link_type)
		check_eq(types, [NavLink3D.LINK_JUMP, NavLink3D.LINK_DROP, NavLink3D.LINK_DROP])


func test_a_script_with_gravity_walks_round_a_wall_and_off_a_ledge():
	World.slab(self, Vector3(20, 3, 20), Vector3(-6, 2, 0))
	World.box(self, Vector3(0.5, 12, 6))
	_ground()
	await World.baked_with(self, {drop_height = 3.0})
	var walker = Walker.new(self, WEST + Vector3.UP * 2, EAST)
	walker.follower.free()
	var walls = 0
	for _tick in 600:
		await physics_frames(1)
		var body = walker.body
		var way = (walker.navigator.get_next_path_position() - body.position) * Vector3(1, 0, 1)
		body.velocity = way.normalized() * 4 + Vector3.UP * (body.velocity.y - 9.8 / 60)
		body.move_and_slide()
		walls += int(body.is_on_wall() and not walker.navigator.is_in_link())
		if walker.navigator.is_navigation_finished():
			break
	check(walker.navigator.is_target_reached(), walker.describe())
	check_eq([walls, walker.links.size()], [0, 1])


func test_its_size_and_feet_are_those_of_its_shapes():
	_ground()
	World.box(self, Vector3(1, 20, 30), Vector3(0, 11.5, 0))
	await World.baked_with(self, {})
	var walker = Walker.new(self, WEST + Vector3.UP * 0.9, EAST)
	walker.body.get_child(0).position = Vector3.ZERO
	walker.navigator.settings.agent_height = 1.0
	check_near(walker.navigator.get_agent_position(), WEST, 0.001)
	check_eq((await walker.navigator.path_ready).code, NavPathResult.INCOMPLETE)
	check_near(walker.navigator.get_next_path_position().y, 0.9, 0.01)
	walker.navigator.height = 1.2
	check_eq((await walker.navigator.path_ready).code, NavPathResult.FOUND)


func test_two_crowds_pass_on_a_bridge_and_nobody_falls_off():
	World.slab(self, Vector3(24, 1, 4), Vector3.ZERO)
	await World.baked_with(self, {})
	var walkers = []
	for index in 8:
		var from = Vector3((6 + index / 4 * 2) * (index % 2 * 2 - 1), 0, index / 2 % 2 * 2 - 1)
		walkers.append(Walker.new(self, from, -from))
		walkers[-1].navigator.avoidance_enabled = true
	var closest = INF
	var farthest = 0.0
	for _tick in 720:
		await physics_frames(1)
		for index in 8:
			var at = walkers[index].body.position
			farthest = maxf(farthest, absf(at.z))
			for other in index:
				closest = minf(closest, at.distance_to(walkers[other].body.position))
	await Walker.arrive(self, walkers, 5)
	check(closest > 0.76 and farthest < 1.61, str([closest, farthest]))


func test_avoidance_keeps_the_vertical_velocity_and_ignores_other_storeys():
	_ground()
	World.slab(self, Vector3(30, 0.2, 30), Vector3.UP * 3)
	await World.baked_with(self, {})
	var walkers = [Walker.new(self, Vector3.LEFT, EAST), Walker.new(self, Vector3.UP * 3, EAST)]
	for walker in walkers:
		walker.follower.free()
		walker.navigator.avoidance_enabled = true
	walkers[0].navigator.velocity = Vector3(3, -2, 0)
	check_near(await walkers[0].navigator.velocity_computed, Vector3(3, -2, 0), 0.001)


func test_a_closing_door_and_a_blocking_walker_change_its_way():
	_ground()
	var mapper = await World.baked_with(self, {})
	var stander = Walker.new(self, Vector3.ZERO, Vector3.ZERO)
	stander.navigator.block_after_duration = true
	await stander.navigator.blocking_changed
	check(mapper.find_path(WEST, EAST, World.walker()).length > 16.05)
	var walker = Walker.new(self, WEST, EAST)
	await walker.navigator.path_changed
	World.box(self, Vector3(0.4, 6, 8), Vector3(3, 0, 0)).add_child(NavObstacle3D.new())
	await Walker.arrive(self, [walker], 10)


func _ground():
	World.slab(self, Vector3(60, 1, 60), Vector3.ZERO)
