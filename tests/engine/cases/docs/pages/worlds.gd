extends "res://cases/docs/page.gd"

const Rooms := preload("res://support/rooms.gd")


func sample_1():
	var room_scene = await Rooms.saved(self, [Rooms.WIDE, 0.0, Rooms.WIDE, 0.0])
	var first = Rooms.place(self, room_scene, Vector2i.ZERO)
	var to = Rooms.corner((await run({room_scene = room_scene})).room)
	var result = Rooms.mapper_of(first).find_path(Rooms.corner(first), to, World.walker())
	check(result.path[-1].distance_to(to) < 0.1, str(result.path))
