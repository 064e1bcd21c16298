extends SceneTree
## Quits with all kinds of work under way. Its argument is a count of frames, or a signal's name.

const Stage := preload("stage.gd")


func _initialize():
	await process_frame
	var stage = Stage.new()
	root.add_child(stage)
	await stage.build()
	NavigatorManager.get_singleton().use_threads = true
	var mapper = stage.cast.NavigationMapper3D
	mapper.data.size = Vector3(1000, 10, 1000)
	stage.stir()
	var moment = OS.get_cmdline_user_args()[0]
	if moment.is_valid_int():
		for _frame in int(moment):
			await process_frame
	else:
		await Signal(mapper if mapper.has_signal(moment) else stage.cast.NavPathSolver, moment)
	print("Quitting.")
	quit()
