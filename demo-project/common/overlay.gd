extends PanelContainer
## The way back to the menu, and what navigation takes of a frame.

@onready var _load: Label = %Load


func _ready() -> void:
	_refresh()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		_leave()


func _refresh() -> void:
	var manager := NavigatorManager.get_singleton()
	var rate := Engine.get_frames_per_second()
	_load.text = (
		"%d\n%d µs\n%d" % [rate, manager.get_solver_time_usec(), manager.get_active_count()]
	)


func _leave() -> void:
	get_tree().change_scene_to_file("res://menu/menu.tscn")
