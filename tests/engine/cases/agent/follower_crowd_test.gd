extends "res://test_case.gd"
## Followers whose navigators avoid and block.

const World := preload("res://support/world.gd")
const Flyer := preload("res://support/flyer.gd")


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func test_followers_of_every_kind_swap_sides_round_a_pillar_without_overlapping():
	World.box(self, Vector3(2, 20, 2))
	await World.baked(self, Vector3(24, 6, 24))
	var flyers = []
	for index in 18:
		var at = Vector3(9, 0, 0).rotated(Vector3.UP, TAU * index / 18)
		flyers.append(_avoider(Flyer.KINDS[index % 3], at, -at))
		flyers[-1].follower.strategy = index / 3 % 3
	check(await _least_distance(flyers, 20) > 0.95)
	for flyer in flyers:
		check(flyer.has_landed(), flyer.describe())
		check_eq(flyer.contacts, 0, flyer.describe())


func test_two_followers_pass_head_on_and_one_at_rest_makes_way():
	await World.baked(self)
	for kind in Flyer.KINDS:
		var west = Vector3(-8, 0, 0)
		var flyers = [_avoider(kind, west, -west), _avoider(kind, -west, west)]
		flyers.append(_avoider(kind, west / 2, west / 2))
		check(await _least_distance(flyers, 10) > 0.95, kind)
		for flyer in flyers:
			check(flyer.has_landed(), flyer.describe())
			flyer.body.free()


func test_avoidance_changes_nothing_for_a_follower_that_is_alone():
	await World.baked(self)
	var flyers = [1, 2].map(func(_each): return _avoider("Node3D", Vector3.LEFT * 8, Vector3.ONE))
	flyers[0].navigator.avoidance_layers = 0
	flyers[1].navigator.avoidance_enabled = false
	await Flyer.fly(self, flyers, 1)
	check(flyers[0].body.position.x > -5)
	check_near(flyers[0].body.position, flyers[1].body.position, 0.001)
	check_near(flyers[0].navigator.velocity, flyers[0].follower.get_velocity(), 0.001)
	flyers[0].follower.enabled = false
	check_eq(flyers[0].navigator.velocity, Vector3.ZERO)


func test_a_follower_stays_while_it_blocks_and_leaves_for_a_new_target():
	await World.baked(self)
	var flyer = _avoider("RigidBody3D", Vector3.LEFT * 8, Vector3.RIGHT * 8)
	flyer.navigator.block_after_duration = true
	flyer.navigator.unblock_after_duration = false
	flyer.follower.speed = 0.5
	await Flyer.fly(self, [flyer], 2)
	check(flyer.navigator.is_blocking())
	check_eq(flyer.follower.get_velocity(), Vector3.ZERO)
	flyer.follower.speed = 5
	flyer.navigator.target_position = Vector3.BACK * 8
	await Flyer.fly(self, [flyer], 10)
	check(flyer.has_landed(), flyer.describe())


func test_a_thrown_follower_pushes_blocking_ones_aside():
	await World.baked(self, Vector3(40, 10, 20))
	var resting = [-1.1, 0.0, 1.1].map(func(z): return _blocker("RigidBody3D", Vector3(0, 0, z)))
	var thrown = _blocker("RigidBody3D", Vector3(-3, 0, 0.3))
	await physics_frames(90)
	var changes = World.record(resting[1].navigator.blocking_changed)
	thrown.body.linear_velocity = Vector3(15, 0, 0)
	await physics_frames(30)
	check(resting[1].body.position.length() > 0.5, resting[1].describe())
	check_eq(changes, [false])


func test_bodies_that_collide_surround_a_point_by_blocking_alone():
	await World.baked(self, Vector3(40, 0.5, 20))
	var flyers = []
	for index in 20:
		var at = Vector3(-8 - index / 4 * 1.5, 0, index % 4 * 1.5 - 2.25)
		flyers.append(_blocker("CharacterBody3D", at))
		flyers[-1].navigator.avoidance_enabled = false
		flyers[-1].navigator.target_position = Vector3.ZERO
	await physics_frames(60 * 25)
	var places = flyers.map(func(flyer): return flyer.body.position)
	check(places.all(func(at): return at.length() < 4.5), str(places))
	check(places.filter(func(at): return at.x > 0).size() >= 5, str(places))


func test_the_mapper_may_be_freed_under_agents_that_block():
	var mapper = await World.baked(self)
	var flyer = _blocker("CharacterBody3D", Vector3.ZERO)
	await flyer.navigator.blocking_changed
	await physics_frames(1)
	mapper.free()
	await physics_frames(60)
	check(flyer.navigator.is_blocking())


func _blocker(kind, at):
	var flyer = Flyer.new(self, kind, at)
	flyer.body.collision_layer = 1
	flyer.navigator.avoidance_enabled = true
	flyer.navigator.block_after_duration = true
	return flyer


func _avoider(kind, from, to):
	var flyer = Flyer.new(self, kind, from)
	flyer.navigator.avoidance_enabled = true
	flyer.navigator.target_position = to
	return flyer


## Between any two centres, until all have landed.
func _least_distance(flyers, seconds):
	var least = INF
	for _tick in seconds * 60:
		await physics_frames(1)
		for index in flyers.size():
			flyers[index].look_for_contact()
			for other in index:
				least = minf(
					least, flyers[index].body.position.distance_to(flyers[other].body.position)
				)
		if flyers.all(func(flyer): return flyer.has_landed()):
			break
	return least
