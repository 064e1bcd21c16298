extends SceneTree
## Quits with all kinds of work under way. Its argument is a count of frames, or a signal's name.

const Stage := preload("stage.gd")


func _initialize():
	Engine.max_fps = 60
	await process_frame
	var stage = Stage.new()
	root.add_child(stage)
	await stage.build()
	NavigatorManager.get_singleton().use_threads = true
	var mapper = stage.cast.NavigationMapper3D
	mapper.data.size = Vector3(1000, 10, 1000)
	stage.stir()
	# These outlast the game: one with a lambda, and one that a script awaits.
	var slow = NavPathSettings.new()
	slow.batch_size = 1
	slow.grid_type = NavPathSettings.GRID_NORMAL
	var solvers = [NavPathSolver.new(), NavPathSolver.new()]
	for solver in solvers:
		solver.solve(mapper, Stage.FROM, Stage.TO, slow)
	solvers[0].path_ready.connect(func(_result): solvers.clear())
	stage.tell_answer(solvers[1])
	NavigatorManager.get_singleton().set_meta("kept", func(): pass)
	var moment = OS.get_cmdline_user_args()[0]
	if moment.is_valid_int():
		for _frame in int(moment):
			await process_frame
	else:
		await Signal(mapper if mapper.has_signal(moment) else stage.cast.NavPathSolver, moment)
	print("Quitting.")
	quit()
