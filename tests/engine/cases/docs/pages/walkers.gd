extends "res://cases/docs/page.gd"


func sample_1():
	var from = Vector3(-6, 0, -4)
	var to = Vector3(6, 0, -4)
	var made = await run({mapper = await yard(), from = from, to = to})
	check_detour(made.result, from, to)
	check(
		Array(made.result.path).all(func(point): return absf(point.y) < 0.06), "it is on the floor"
	)


func sample_2():
	await yard()
	var body = character(Vector3(-6, 1.5, -4), CapsuleShape3D.new())
	var navigator = body.get_node("Navigator3D")
	navigator.settings = World.walker()
	code = "func _physics_process(delta: float) -> void:\n" + code.indent("\t")
	attach(body, {navigator = navigator})
	navigator.target_position = Vector3(6, 0, -4)
	await check_arrival(body, Vector3(6, 1, -4))
	check(body.is_on_floor())
