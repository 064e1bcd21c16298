extends "res://cases/docs/page.gd"


func sample_1():
	World.walled_yard(self)
	add_child(NavigationMapper3D.new())
	var enemy = character(FROM)
	attach(enemy, {player = marker(TO)})
	await check_arrival(enemy, TO)
