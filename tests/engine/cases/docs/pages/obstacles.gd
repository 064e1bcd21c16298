extends "res://cases/docs/page.gd"


func sample_1():
	var wall_box = AABB(Vector3(-0.5, 0, -6), Vector3(1, 4, 4))
	var wall = World.box(self, wall_box.size, wall_box.get_center())
	var mapper = await World.baked(self)
	check(not mapper.has_line_of_sight(FROM, TO))
	await run({mapper = mapper, wall = wall, wall_box = wall_box})
	check(mapper.has_line_of_sight(FROM, TO))
