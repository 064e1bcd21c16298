extends SceneTree
## Plays the scene whose path is the argument.
## It fails unless the screen shows a floor, a path and a velocity.

const COLORS := {
	floor = Color(0.2, 0.9, 0.35), path = Color(1, 0.9, 0.25), velocity = Color(1, 0.3, 0.9)
}
const PATIENCE_MSEC := 30000


func _initialize():
	var level = load(OS.get_cmdline_user_args()[0]).instantiate()
	var camera = Camera3D.new()
	var sun = DirectionalLight3D.new()
	sun.rotation = Vector3(-1.1, 0.4, 0)
	level.add_child(camera)
	level.add_child(sun)
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	root.add_child(level)
	await process_frame
	camera.fov = 55
	camera.look_at_from_position(Vector3(0, 12.5, 3), Vector3(0, 0, 0.3))
	# The floor is drawn in the background, so the agents wait for it.
	paused = true
	while not _shows(COLORS.floor) and Time.get_ticks_msec() < PATIENCE_MSEC:
		await process_frame
	paused = false
	for tick in 45:
		await process_frame
	var folder = OS.get_environment("VOXNAV_PICTURES")
	if folder:
		root.get_texture().get_image().save_png(folder.path_join("in_game.png"))
	var missing = COLORS.keys().filter(func(title): return not _shows(COLORS[title]))
	print("Missing: ", missing)
	quit(missing.size())


func _shows(color):
	var image = root.get_texture().get_image()
	for y in range(0, image.get_height(), 2):
		for x in range(0, image.get_width(), 2):
			var off = image.get_pixel(x, y) - color
			if Vector3(off.r, off.g, off.b).length() < 0.08:
				return true
	return false
