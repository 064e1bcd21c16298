extends "res://cases/docs/page.gd"


## A ladder leads up to a platform.
func sample_1():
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
