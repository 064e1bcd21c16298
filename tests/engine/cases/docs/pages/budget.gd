extends "res://cases/docs/page.gd"


func sample_1():
	var manager = NavigatorManager.get_singleton()
	var before = manager.max_frame_time_usec
	await run()
	check_eq(manager.max_frame_time_usec, 2000)
	manager.max_frame_time_usec = before
