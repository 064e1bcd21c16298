extends "res://cases/docs/page.gd"

const Rooms := preload("res://support/rooms.gd")


class Plateau:
	func get_height(at: Vector3) -> float:
		return 30.0 if at.x > 500 and at.z < 500 else 5.0


func sample_1():
	var room_scene = await Rooms.saved(self, [Rooms.WIDE, 0.0, Rooms.WIDE, 0.0])
	var first = Rooms.place(self, room_scene, Vector2i.ZERO)
	var to = Rooms.corner((await run({room_scene = room_scene})).room)
	var result = Rooms.mapper_of(first).find_path(Rooms.corner(first), to, World.walker())
	check(result.path[-1].distance_to(to) < 0.1, str(result.path))


func sample_2():
	var mapper = NavHeightMapper3D.new()
	var level = Node3D.new()
	level.add_child(mapper)
	attach(level, {mapper = mapper, terrain = Plateau.new()})
	check(await until(mapper.is_baked))
	check_eq(mapper.get_cell_height(mapper.world_to_cell(Vector3(800, 0, 200))), 30.0)
	check_eq(mapper.get_cell_height(mapper.world_to_cell(Vector3(200, 0, 800))), 5.0)
