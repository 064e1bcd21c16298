extends "res://cases/docs/page.gd"


func sample_1():
	var mapper = await yard()
	var body = character(Vector3(-6, 0, -4))
	add_child(body)
	var camera = Camera3D.new()
	add_child(camera)
	# The mouse can't be moved with no window, so the camera is aimed to put the spot under it.
	var spot = Vector3(4, 0, 2)
	var ray = camera.project_ray_normal(get_viewport().get_mouse_position())
	camera.transform = Transform3D(Basis(Quaternion(ray, Vector3.DOWN)), spot + Vector3.UP * 10)
	var navigator = body.get_node("Navigator3D")
	await run({mapper = mapper, camera = camera, navigator = navigator}, body)
	check_near(navigator.target_position, spot, 0.2)
