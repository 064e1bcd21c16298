extends "res://automation/check.gd"
## Saves a picture of a demo in full flight, for `cargo xtask demo NAME --screenshot FILE`.

## When each has the most to show.
const SECONDS: Dictionary[String, float] = {
	"drone_chase": 1.3,
	"flat": 22.0,
	"home": 7.0,
	"doors": 7.7,
	"swarm": 7.0,
	"horde": 8.0,
	"pack": 15.0,
	"tactics": 12.0,
	"house": 0.5,
	"platformer": 5.9,
	"dogfight": 9.0,
	"ship": 14.0,
	"birds": 6.0,
	"dungeon": 7.5,
	"endless": 14.0,
	"playground": 0.5,
	"menu": 1.3
}


func _initialize() -> void:
	var demo := OS.get_cmdline_user_args()[0]
	var path := OS.get_cmdline_user_args()[1]
	# Drawing only the last frames keeps this quick on a software renderer.
	RenderingServer.render_loop_enabled = false
	await open("res://%s/%s.tscn" % [demo, demo])
	await fly(SECONDS[demo])

	RenderingServer.render_loop_enabled = true
	for _frame in 3:
		await RenderingServer.frame_post_draw
	var error := root.get_texture().get_image().save_png(path)
	if error == OK:
		print("Saved %s" % path)
	else:
		push_error("Cannot save %s: %s." % [path, error_string(error)])
	quit(0 if error == OK else 1)
