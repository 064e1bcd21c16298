extends "res://cases/docs/page.gd"


func sample_1():
	World.walled_yard(self)
	add_child(NavigationMapper3D.new())
	var enemy = character(FROM)
	attach(enemy, {player = marker(TO)})
	await check_arrival(enemy, TO)


func sample_2():
	await yard()
	var body = character(Vector3(-6, 1.5, -4), CapsuleShape3D.new())
	var navigator = body.get_node("Navigator3D")
	navigator.settings = World.walker()
	code = "func _physics_process(delta: float) -> void:\n" + code.indent("\t")
	attach(body, {navigator = navigator})
	navigator.target_position = Vector3(6, 0, -4)
	await check_arrival(body, Vector3(6, 1, -4))
	check(body.is_on_floor())


func sample_3():
	await yard()
	var body = character(Vector3(-6, 2, -4), World.sphere(0.5))
	body.add_child(NavFollower3D.new())
	add_child(body)
	var points = [Vector3(-3, 2, -4), Vector3(-3, 2, -3.9), Vector3(-6, 2, 0)]
	await run({navigator = body.get_node("Navigator3D"), points = points})
	check_near(body.position, points[-1], 1.0)


## The spider goes from the floor up the yard's wall.
func sample_4():
	await yard()
	var navigator = follower_at(Vector3(-4, 0.6, -4))
	var spider = navigator.get_parent()
	spider.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	var point_on_wall = Vector3(-0.2, 4, -4)
	await run({navigator = navigator, point_on_wall = point_on_wall})
	await check_arrival(spider, point_on_wall)
	check_near(spider.basis.y, Vector3.LEFT, 0.1, "its back is turned away from the wall")
	check_near(spider.position.x, -0.75, 0.03, "it is 0.2 voxels off the wall")


## The target is 10 m behind the plane, so the path holds more than half a circle.
func sample_5():
	var plane = marker(Vector3(0, 8, 0))
	var made = await run({mapper = await _sky(), plane = plane, to = Vector3(0, 8, 10)})
	var path = made.result.path
	check_eq(made.result.code, NavPathResult.FOUND)
	check_near(path[0].direction_to(path[1]), Vector3.FORWARD, 0.14)
	check(made.result.length > PI * 8.0)


func sample_6():
	var from = Vector3(-30, 1, 0)
	var made = await run({mapper = await _sky(), from = from, to = Vector3(30, 1, 0)})
	check_eq(made.result.code, NavPathResult.FOUND)
	check_eq(made.result.path[0], from)
	check_near(Array(made.result.path).map(func(point): return point.y).max(), 6.0, 0.5)


## The sailor is no child of the ship. It crosses the deck, and then stands still on it.
func sample_7():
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


## Level ground at y = 0, under 20 m of air.
func _sky() -> NavigationMapper3D:
	World.slab(self, Vector3(100, 1, 100), Vector3.ZERO)
	return await World.baked(self, Vector3(100, 40, 100), 1.0)
