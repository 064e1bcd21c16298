extends "res://cases/docs/page.gd"

const AHEAD := Vector3(-6, 2, 6)


func sample_1():
	var wall_box = AABB(Vector3(-0.5, 0, -6), Vector3(1, 4, 4))
	var wall = World.box(self, wall_box.size, wall_box.get_center())
	var mapper = await World.baked(self)
	check(not mapper.has_line_of_sight(FROM, TO))
	await run({mapper = mapper, wall = wall, wall_box = wall_box})
	check(mapper.has_line_of_sight(FROM, TO))


## Mud lies across the straight way, and a road runs beside it.
func sample_2():
	var road = _area(Vector3(2, 20, 14), Vector3(-3.5, 0, 1))
	road.area_name = "road"
	var mud = _area(Vector3(3, 20, 8), Vector3(-6, 0, 1))
	var mapper = await yard()
	var navigator = follower_at(FROM)
	await run({road = road, mud = mud, navigator = navigator})
	await physics_frames(2)
	check(&"road" in mapper.find_path(FROM, AHEAD).areas)
	road.enabled = false
	await physics_frames(2)
	check(mapper.find_path(FROM, AHEAD).length > 10.5, "others go round the mud")
	check_near(mapper.find_path(FROM, AHEAD, navigator.settings).cost, 10, 0.01)


func sample_3():
	_area(Vector3(20, 20, 2), Vector3.ZERO).area_name = "mud"
	await yard()
	var body = follower_at(FROM).get_parent()
	remove_child(body)
	body.request_ready()
	attach(body)
	body.navigator.target_position = AHEAD
	check(await until(func(): return body.follower.speed == 2))
	check(body.position.z > -1.01, "not before the mud")
	check(await until(func(): return body.follower.speed == 5))
	check(body.position.z > 0.99, "not before its end")


## The gate fills the opening beside the yard's wall.
func sample_4():
	var gate = _area(Vector3(1, 20, 20), Vector3(0, 0, 10))
	var mapper = await yard()
	var navigator = follower_at(FROM)
	await run({gate = gate, navigator = navigator})
	await physics_frames(2)
	check_detour(mapper.find_path(FROM, TO, navigator.settings))
	check(not mapper.is_reachable(FROM, TO))


## The tornado comes to rest on an agent that has no target.
func sample_5():
	await yard()
	var tornado = marker(AHEAD)
	var danger = NavArea3D.new()
	danger.size = Vector3.ONE
	tornado.add_child(danger)
	var body = follower_at(FROM).get_parent()
	await run({tornado = tornado, danger = danger, destination = FROM})
	check(await until(func(): return tornado.position.is_equal_approx(FROM)))
	var is_out = func():
		return not AABB(FROM - danger.size / 2, danger.size).has_point(body.position)
	check(await until(is_out))


func sample_6():
	var mapper = await yard()
	var door = AABB(Vector3(-1, 0, 5), Vector3(2, 5, 5))
	var smoke = AABB(Vector3(-10, 0, -10), Vector3(8, 5, 8))
	await run({mapper = mapper, door = door, smoke = smoke})
	check(mapper.is_reachable(FROM, TO), "the door is open again")
	check_near(mapper.find_path(FROM, FROM + Vector3.FORWARD * 2).cost, 8.0, 0.01)


func _area(size, at) -> NavArea3D:
	var area = NavArea3D.new()
	area.size = size
	area.position = at
	add_child(area)
	return area
