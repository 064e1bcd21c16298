extends "res://common/tube.gd"
## Draws what is left of a navigator's path, from the agent onwards.

@export var navigator: Navigator3D


func _process(_delta: float) -> void:
	var points := PackedVector3Array([navigator.global_position])
	if not navigator.is_navigation_finished():
		var path := navigator.get_current_navigation_path()
		points.append_array(path.slice(navigator.get_current_navigation_path_index()))
	draw(points)
