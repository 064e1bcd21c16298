extends "res://cases/docs/page.gd"


func sample_1():
	var made = await run({mapper = await yard(), from = FROM, to = TO})
	check_detour(made.result)
	check_eq(World.first_contact(self, made.result.path, World.sphere(0.3)), -1)
