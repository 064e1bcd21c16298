extends "res://cases/docs/page.gd"


## The player is behind the plane, which passes it twice.
func sample_1():
	await _sky()
	var navigator = follower_at(Vector3(0, 8, -5))
	var plane = navigator.get_parent()
	plane.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	var follower = plane.get_node("NavFollower3D")
	var passes = World.record(navigator.target_reached)
	await run({navigator = navigator, follower = follower, player = marker(Vector3(0, 10, 5))})
	var velocities = []
	var has_come_round = func():
		velocities.append(follower.get_velocity())
		return passes.size() >= 2
	await physics_frames(2)
	check(await until(has_come_round), "it passes twice")
	check(velocities.all(func(it): return it.length() > 9.99), "it keeps its least speed")
	check(velocities.all(func(it): return absf(it.normalized().y) < 0.501), "and its climb")


func sample_2():
	var from = Vector3(-30, 1, 0)
	var made = await run({mapper = await _sky(), from = from, to = Vector3(30, 1, 0)})
	check_eq(made.result.code, NavPathResult.FOUND)
	check_eq(made.result.path[0], from)
	check_near(Array(made.result.path).map(func(point): return point.y).max(), 6.0, 0.5)


## The target is 10 m behind the plane, so the path holds more than half a circle.
func sample_3():
	var plane = marker(Vector3(0, 8, 0))
	var made = await run({mapper = await _sky(), plane = plane, to = Vector3(0, 8, 10)})
	var path = made.result.path
	check_eq(made.result.code, NavPathResult.FOUND)
	check_near(path[0].direction_to(path[1]), Vector3.FORWARD, 0.14)
	check(made.result.length > PI * 8.0)


## Level ground at y = 0, under 20 m of air.
func _sky() -> NavigationMapper3D:
	World.slab(self, Vector3(100, 1, 100), Vector3.ZERO)
	return await World.baked(self, Vector3(100, 40, 100), 1.0)
