extends "res://cases/docs/page.gd"


func sample_1():
	World.walled_yard(self)
	add_child(NavigationMapper3D.new())
	var enemy = character(Vector3(-6, 1, -4), CapsuleShape3D.new())
	attach(enemy, {player = marker(Vector3(6, 0, -4))})
	await check_arrival(enemy, Vector3(6, 1, -4))
	check(enemy.is_on_floor())
