extends SceneTree
## Saves a picture of the chase in full flight, for `cargo xtask demo --screenshot FILE`.

const Chase := preload("res://drone_chase/drone_chase.gd")
const SCENE := preload("res://drone_chase/drone_chase.tscn")

## Early on, the drones are still spread over the building and their paths are long.
const FLIGHT_SECONDS := 1.3


func _initialize() -> void:
	# Drawing only the last frames keeps this quick on a software renderer.
	RenderingServer.render_loop_enabled = false
	var chase: Chase = SCENE.instantiate()
	root.add_child(chase)
	await chase.ready
	await chase.mapper.bake_finished
	await create_timer(FLIGHT_SECONDS).timeout

	RenderingServer.render_loop_enabled = true
	for _frame in 3:
		await RenderingServer.frame_post_draw
	var path := OS.get_cmdline_user_args()[0]
	var error := root.get_texture().get_image().save_png(path)
	if error == OK:
		print("Saved %s" % path)
	else:
		push_error("Cannot save %s: %s." % [path, error_string(error)])
	quit(0 if error == OK else 1)
