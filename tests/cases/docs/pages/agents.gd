extends "res://cases/docs/page.gd"


func sample_1():
	var made = await run({mapper = await yard(), from = FROM, to = TO})
	check_detour(made.result)
