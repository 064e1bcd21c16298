extends "res://cases/docs/page.gd"


## The spider goes from the floor up the yard's wall.
func sample_1():
	await yard()
	var navigator = follower_at(Vector3(-4, 0.6, -4))
	var spider = navigator.get_parent()
	spider.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	var point_on_wall = Vector3(-0.2, 4, -4)
	await run({navigator = navigator, point_on_wall = point_on_wall})
	await check_arrival(spider, point_on_wall)
	check_near(spider.basis.y, Vector3.LEFT, 0.1, "its back is turned away from the wall")
	check_near(spider.position.x, -0.75, 0.03, "it is 0.2 voxels off the wall")


## The sailor is no child of the ship. It crosses the deck, and then stands still on it.
func sample_2():
	var ship = Node3D.new()
	World.slab(ship, Vector3(12, 1, 8), Vector3.ZERO)
	attach(ship)
	ship.set_physics_process(false)
	await World.baked(ship)
	var navigator = follower_at(Vector3(-4, 1, 0), CapsuleShape3D.new())
	navigator.settings = World.walker()
	var sailor = navigator.get_parent()
	navigator.target_position = Vector3(4, 0, 2)
	ship.set_physics_process(true)
	check(await until(navigator.is_target_reached), "the target is reached")
	await physics_frames(30)
	var on_deck = ship.to_local(sailor.position)
	check_near(on_deck, Vector3(4, 1, 2), 1.1)
	await physics_frames(120)
	check(ship.position.x > 6.0, "the ship has sailed")
	check_near(ship.to_local(sailor.position), on_deck, 0.05)
	check_near(sailor.get_node("NavFollower3D").get_velocity(), Vector3.ZERO, 0.05)
