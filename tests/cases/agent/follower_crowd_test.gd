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
