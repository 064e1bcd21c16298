extends "res://cases/docs/page.gd"

const JUMPS := {jump_height = 1.5, jump_distance = 3.5, drop_height = 4.0}
const START := Vector3(-6, 0, 0)
const LEDGE := Vector3(6, 1.2, 0)


func sample_1():
	_gap_and_ledge()
	var mapper = await World.baked_with(self, JUMPS)
	var made = await run({mapper = mapper, from = START, to = LEDGE})
	check_eq(made.result.code, NavPathResult.INCOMPLETE)
	check(made.result.links.is_empty(), "the gap is too wide for the knight")
	check_eq(mapper.find_path(START, LEDGE, World.walker()).code, NavPathResult.FOUND)


func sample_2():
	_gap_and_ledge()
	await World.baked_with(self, JUMPS)
	var library = AnimationLibrary.new()
	for clip in [&"jump", &"run", &"stumble"]:
		library.add_animation(clip, Animation.new())
	var animation = AnimationPlayer.new()
	animation.add_animation_library(&"", library)
	add_child(animation)
	var played = World.record(animation.animation_started)
	var body = _companion()
	attach(Node3D.new(), {follower = body.get_node("NavFollower3D"), animation = animation})
	body.get_node("Navigator3D").settings = World.walker()
	body.get_node("Navigator3D").target_position = LEDGE
	await check_arrival(body, LEDGE + Vector3.UP)
	check_eq(played, [&"jump", &"run", &"jump", &"run"])


## The gap is 10 m wide, and only the platform leads over it.
func sample_3():
	for side in [-1, 1]:
		World.slab(self, Vector3(4, 1, 4), Vector3(side * 7, 0, 0))
	await World.baked_with(self, JUMPS)
	var platform = AnimatableBody3D.new()
	platform.position.y = -0.25
	var shape = BoxShape3D.new()
	shape.size = Vector3(3, 0.5, 3)
	World.add_shape(platform, shape)
	platform.add_child(NavObstacle3D.new())
	add_child(platform)
	var body = _companion()
	var landings = World.record(body.get_node("NavFollower3D").landed)
	var near_side = Vector3(-2.5, -0.25, 0)
	await run({platform = platform, near_side = near_side, far_side = Vector3(2.5, -0.25, 0)})
	body.get_node("Navigator3D").settings = World.walker()
	body.get_node("Navigator3D").target_position = Vector3(8, 0, 0)
	await check_arrival(body, Vector3(8, 1, 0))
	check_eq(landings.map(func(details): return details.missed), [false, false])


## A ladder leads up to a platform.
func sample_4():
	var top = Vector3(-6, 3, -6)
	World.slab(self, Vector3(6, 3, 6), top)
	await yard()
	var ladder = NavLink3D.new()
	ladder.start_position = Vector3(-6, 0, -2)
	ladder.end_position = Vector3(-6, 3, -4)
	add_child(ladder)
	var body = character(Vector3(-6, 1, 3), CapsuleShape3D.new())
	var navigator = body.get_node("Navigator3D")
	navigator.settings = World.walker()
	var follower = NavFollower3D.new()
	follower.auto_traverse_links = false
	body.add_child(follower)
	attach(body, {navigator = navigator})
	navigator.link_reached.connect(body._on_link_reached)
	navigator.target_position = top
	await check_arrival(body, top + Vector3.UP)
	check(not navigator.is_in_link())
	check_near(body.position.y, 4.0, 0.1, "its feet are on the platform")


## A gap of 2 m lies between START and a floor on which LEDGE stands.
func _gap_and_ledge():
	World.slab(self, Vector3(6, 1, 4), START)
	World.slab(self, Vector3(9, 1, 4), Vector3(3.5, 0, 0))
	World.slab(self, Vector3(4, LEDGE.y, 4), LEDGE)


func _companion() -> CharacterBody3D:
	return follower_at(START + Vector3.UP, CapsuleShape3D.new()).get_parent()
