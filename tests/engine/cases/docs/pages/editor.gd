extends "res://cases/docs/page.gd"


func sample_1():
	attach(Node.new())
	var key = InputEventKey.new()
	key.keycode = KEY_F3
	key.pressed = true
	for is_drawn in [true, false]:
		get_viewport().push_input(key)
		check_eq(NavigatorManager.get_singleton().debug_enabled, is_drawn)
