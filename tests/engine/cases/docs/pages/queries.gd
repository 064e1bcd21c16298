extends "res://cases/docs/page.gd"

## On the enemy's side of the yard's wall.
const NEAR := Vector3(-4, 2, -2)

var _names := {}


func sample_1():
	var made = await run({mapper = await yard(), from = FROM, to = TO})
	check_detour(made.result)
	check_eq(World.first_contact(self, made.result.path, World.sphere(0.3)), -1)


func sample_2():
	var from = Vector3(-6, 0, -4)
	var to = Vector3(6, 0, -4)
	var made = await run({mapper = await yard(), from = from, to = to})
	check_detour(made.result, from, to)
	check(
		Array(made.result.path).all(func(point): return absf(point.y) < 0.06), "it is on the floor"
	)


func sample_3():
	var made = await run({mapper = await yard(), from = FROM, to = TO})
	check_detour(made.result)


func sample_4():
	await _scene(NEAR)
	await _take_place()
	check(_is_seen())
	check_near(_distance(), 7, 2)


## The player looks along -z, toward the enemy.
func sample_5():
	await _scene(Vector3(-5, 2, 1))
	await run(_names)
	await _names.navigator.target_reached
	check(_is_seen() and _names.enemy.position.z > 2.5, str(_names.enemy.position))


func sample_6():
	await _scene(NEAR)
	var query = NavPlaceQuery.new()
	query.count = 3
	var variables = await run(_names.merged({query = query}))
	check_eq(variables.places.size(), 3)
	check_eq(variables.places, _names.mapper.find_places(query, FROM, NEAR))


## The first pickup is nearer in a straight line, but behind the wall.
func sample_7():
	await _scene(NEAR)
	var pickups = [marker(Vector3(1, 2, -4)), marker(Vector3(-6, 2, 5))]
	await run(_names.merged({pickups = pickups}))
	check_eq(_names.navigator.target_node, pickups[1])


func sample_8():
	await _scene(TO)
	var variables = await run(_names)
	check(not variables.sees_player and variables.is_safe_to_fire)
	check_near(variables.hit.distance, 5.6, 0.02)
	check_near(variables.surface.position, Vector3(FROM.x, 0, FROM.z), 0.02)


## The enemy is at FROM.
func _scene(eyes):
	var mapper = await yard()
	var navigator = follower_at(FROM)
	_names = {mapper = mapper, navigator = navigator, enemy = navigator.get_parent()}
	_names.eyes = marker(eyes)


func _take_place():
	await run(_names)
	var navigator = _names.navigator
	check(await until(func(): return navigator.has_place() and navigator.is_target_reached()))


func _distance() -> float:
	return _names.enemy.position.distance_to(_names.eyes.position)


func _is_seen() -> bool:
	var ray = PhysicsRayQueryParameters3D.create(_names.eyes.position, _names.enemy.position)
	ray.exclude = [_names.enemy.get_rid()]
	return get_world_3d().direct_space_state.intersect_ray(ray).is_empty()
