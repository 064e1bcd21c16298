extends "res://cases/docs/page.gd"


func sample_1():
	var mapper = await yard()
	var door = AABB(Vector3(-1, 0, 5), Vector3(2, 5, 5))
	var smoke = AABB(Vector3(-10, 0, -10), Vector3(8, 5, 8))
	await run({mapper = mapper, door = door, smoke = smoke})
	check(mapper.is_reachable(FROM, TO), "the door is open again")
	check_near(mapper.find_path(FROM, FROM + Vector3.FORWARD * 2).cost, 8.0, 0.01)
